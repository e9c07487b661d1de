#include "plugin/editor/view.h"

#include "dsp/convolver/effects.h"
#include "dsp/filter/levels.h"
#include "picture/graph.h"
#include "picture/routing.h"
#include "plugin/editor/handles.h"
#include "plugin/editor/values.h"
#include "plugin/editor/view_parts.h"

#include <complex.h>
#include <math.h>

// The mean of a delay's turning phase over a band.
static double complex delay_gain(double seconds, double hertz, double octaves)
{
    const double spread = M_PI * seconds * hertz * (exp2(octaves / 2) - exp2(-octaves / 2));
    return cexp(-2 * M_PI * I * hertz * seconds) * (spread > 0 ? sin(spread) / spread : 1);
}

// Of the loudest output, for white noise.
static double energy_through(const BfPicture* picture, const BfSection* sections, size_t count)
{
    double energies[BF_PICTURE_TRACES] = {0};
    double most = 0;
    for (uint32_t column = 0; column < BF_PICTURE_COLUMNS; column++) {
        const double hertz = bf_picture_frequency(picture, column);
        const double weight =
            hertz * pow(cabs(bf_sections_gain(sections, count, bf_warp(hertz, picture->rate))), 2);
        for (const BfTrace* trace = picture->traces; trace < picture->traces + picture->trace_count;
             trace++) {
            double* energy = &energies[trace->output % BF_PICTURE_TRACES];
            *energy += weight * pow(10, trace->gain[column] / BF_PICTURE_STEPS_PER_DB / 10);
            most = fmax(most, *energy);
        }
    }
    return most;
}

// Linear-phase cuts are in the picture already.
static BfLiveSettings live_stage(const BfEditor* editor, uint32_t rate)
{
    BinfoldValues values;
    binfold_default_values(&values);
    for (BfParameter parameter = BF_FIRST_INPUT; parameter < BF_FIRST_OUTPUT; ++parameter) {
        values.of[bf_parameters[parameter].param] =
            bf_parameter_meaning(parameter, editor->values[parameter]);
    }
    BfLiveSettings live = bf_live_of(&values, false);
    live.cuts = bf_treatment_of(&values, false).has_cuts ? (BfCuts){0} : live.cuts;
    return bf_live_in_range(&live, rate);
}

static void add_mix(const BfEditor* editor, double dry_level, BfPicture* picture)
{
    const uint32_t rate = picture->rate;
    const BfLiveSettings live = live_stage(editor, rate);
    BfSection sections[BF_MAX_CUT_SECTIONS + 2];
    size_t count = bf_cut_sections(&live.cuts, rate, sections);
    double wet = bf_level_of(editor, BF_PARAM_WET);
    // The live stage gives back the energy that its cuts take from a normalized filter.
    if (!bf_is_idle(editor, BF_PARAM_NORMALIZE) && bf_is_idle(editor, BF_PARAM_MATCH)) {
        wet *=
            sqrt(energy_through(picture, sections, 0) / energy_through(picture, sections, count));
    }
    count += bf_shelf_sections(&live.tone, rate, sections + count);

    for (uint32_t column = 0; column < BF_PICTURE_COLUMNS; column++) {
        const double hertz = bf_picture_frequency(picture, column);
        const double complex stage = wet * bf_sections_gain(sections, count, bf_warp(hertz, rate));
        const double complex delayed =
            stage * delay_gain(live.predelay_ms / 1000, hertz, picture->smoothing);
        for (BfTrace* trace = picture->traces; trace < picture->traces + picture->trace_count;
             trace++) {
            const double dry =
                trace->input == trace->output || picture->inputs == 1 ? dry_level : 0;
            const double gain = pow(10, trace->gain[column] / BF_PICTURE_STEPS_PER_DB / 20);
            const double complex coherent = gain * trace->coherence[column] / UINT8_MAX *
                                            cexp(I * M_PI * trace->phase[column] / INT16_MAX);
            const double power =
                pow(gain * cabs(stage), 2) + dry * dry + 2 * dry * creal(coherent * delayed);
            trace->gain[column] = bf_picture_steps(bf_power_db(fmax(power, 0)));
        }
    }
}

// If the filter is reversed, so is the kept part of the waveform and the decay.
static void reverse_kept(const BfEditor* editor, BfPicture* picture)
{
    const double slices = bf_picture_slices(picture, 0);
    const long first = lround(slices * bf_handle_position(editor, BF_WIDGET_START_HANDLE));
    const long last = lround(slices * bf_handle_position(editor, BF_WIDGET_LENGTH_HANDLE)) - 1;
    for (uint32_t index = 0; index < picture->trace_count; index++) {
        const BfTrace* from = &editor->picture.traces[index];
        BfTrace* to = &picture->traces[index];
        for (long column = first; column <= last; column++) {
            const long mirrored = first + last - column;
            to->outlines[0].lowest[column] = from->outlines[0].lowest[mirrored];
            to->outlines[0].highest[column] = from->outlines[0].highest[mirrored];
            to->decay[column] = from->decay[mirrored];
        }
    }
}

void bf_spectrum_as_heard(const BfEditor* editor, bool with_dry, BfPicture* picture)
{
    *picture = editor->picture;
    if (picture->trace_count > 0) {
        add_mix(editor, with_dry ? bf_level_of(editor, BF_PARAM_DRY) : 0, picture);
    }
}

static void draw_header(const BfCanvas* canvas, const BfEditor* editor)
{
    (void)editor;
    static const double heights[] = {22, 15, 10, 6};
    for (int bar = 0; bar < 4; bar++) {
        const BfBox box = {20 + 6 * bar, 32 - heights[bar] / 2, 3.5, heights[bar]};
        bf_fill_rounded(canvas, box, 2, BF_COLOR_ACCENT);
    }
    const BfTextStyle style = {.size = 18, .color = BF_COLOR_TEXT, .bold = true};
    bf_draw_text(canvas, (BfBox){50, 14, 82, 36}, style, "binfold");
    BfBox sides = bf_widgets[BF_WIDGET_SIDE_A].box;
    sides.width = bf_box_right(bf_widgets[BF_WIDGET_SIDE_B].box) - sides.x;
    bf_fill_rounded(canvas, sides, BF_CORNER, BF_COLOR_CARD);
}

static void draw_notice(const BfCanvas* canvas, BfBox area, const char* first, const char* second)
{
    BfTextStyle style = {.size = 14, .color = BF_COLOR_TEXT, .align = BF_ALIGN_CENTER};
    const BfBox line = {area.x, bf_box_middle_y(area) - 22, area.width, 22};
    bf_draw_text(canvas, line, style, first);
    style.size = 11;
    style.color = BF_COLOR_LABEL;
    bf_draw_text(canvas, (BfBox){line.x, bf_box_bottom(line), line.width, 22}, style, second);
}

static void draw_impulse(const BfCanvas* canvas, const BfEditor* editor)
{
    if (bf_has_impulse(editor)) {
        BfPicture picture = editor->picture;
        if (!bf_is_idle(editor, BF_PARAM_REVERSE)) {
            reverse_kept(editor, &picture);
        }
        bf_draw_impulse(canvas, BF_BOX_IMPULSE, &picture, bf_shown_zoom(editor));
        bf_draw_fade_in(canvas, editor);
        bf_draw_handle(canvas, editor, BF_WIDGET_START_HANDLE);
        bf_draw_handle(canvas, editor, BF_WIDGET_LENGTH_HANDLE);
        return;
    }
    BfBox area = bf_box_inset(BF_BOX_IMPULSE, BF_CARD_PADDING, BF_CARD_PADDING);
    area.y += 24;
    area.height -= 24;
    bf_draw_card(canvas, BF_BOX_IMPULSE, "IMPULSE", NULL);
    bf_fill_rounded(canvas, area, 3, BF_COLOR_WELL);
    if (editor->values[BF_PARAM_STATUS] == BF_FILTER_MISSING) {
        draw_notice(canvas, area, "No filter is playing",
                    "The wet signal stays silent until one loads");
    } else if (!bf_has_source(editor)) {
        draw_notice(canvas, area, "Drop an impulse response here",
                    "or open a file, or try a preset");
    }
}

static void draw_spectrum(const BfCanvas* canvas, const BfEditor* editor)
{
    const bool is_muted = bf_is_idle(editor, BF_PARAM_WET);
    const bool is_bypassed = bf_is_idle(editor, BF_PARAM_ENABLED);
    BfPicture picture;
    // Under a loud Dry the sum is all but flat, and would hide what Tone does.
    const bool is_mixed = !is_muted && !bf_is_idle(editor, BF_PARAM_DRY);
    BfPicture wet;
    bf_spectrum_as_heard(editor, true, &picture);
    if (is_mixed) {
        bf_spectrum_as_heard(editor, false, &wet);
    }
    bf_draw_spectrum(canvas, BF_BOX_SPECTRUM, &picture, is_mixed ? &wet : NULL);
    if (is_muted || is_bypassed) {
        const BfBox area = bf_graph_area(BF_BOX_SPECTRUM);
        bf_fill_sharp(canvas, area, BF_COLOR_WELL, 0.8);
        draw_notice(canvas, area, is_bypassed ? "Bypassed" : "Wet is off",
                    "The filter is not heard");
    }
    bf_draw_handle(canvas, editor, BF_WIDGET_LOWCUT_HANDLE);
    bf_draw_handle(canvas, editor, BF_WIDGET_HIGHCUT_HANDLE);
}

static void draw_second(const BfCanvas* canvas, const BfEditor* editor)
{
    const BfBox card = BF_BOX_SECOND;
    bf_draw_card(canvas, card, editor->shows_settings ? "FILE" : "SECOND FILE", NULL);
    if (bf_is_shown(editor, BF_WIDGET_ALIGN) && !bf_is_idle(editor, BF_PARAM_ALIGN)) {
        const BfBox chip = bf_widgets[BF_WIDGET_ALIGN].box;
        const BfLabel found =
            bf_label("%s%s", bf_number_label(BF_PARAM_SECOND_DELAY, editor->facts.aligned_ms).text,
                     editor->facts.is_flipped ? ", inverted" : "");
        const BfTextStyle style = {.size = 11, .color = BF_COLOR_LABEL, .align = BF_ALIGN_RIGHT};
        bf_draw_text(canvas, (BfBox){chip.x - 188, chip.y, 180, chip.height}, style, found.text);
    }
}

static void draw_joins(const BfCanvas* canvas, const BfEditor* editor, BfBox area)
{
    const BfPicture unjoined = {.inputs = editor->variant->inputs,
                                .outputs = editor->variant->outputs};
    (bf_is_wide(editor->variant) ? bf_draw_routing_grid : bf_draw_routing)(
        canvas, area, editor->picture.inputs ? &editor->picture : &unjoined);
}

static void draw_routing(const BfCanvas* canvas, const BfEditor* editor)
{
    const BfBox card = BF_BOX_ROUTING;
    const BfBox area = {card.x + BF_CARD_PADDING, card.y + 32, 94, 62};
    const uint32_t paths = editor->picture.path_count;
    bf_draw_card(canvas, card, editor->shows_settings ? "BACK END" : "ROUTING", NULL);
    if (!editor->shows_settings && bf_is_wide(editor->variant)) {
        bf_draw_text(canvas, (BfBox){area.x, bf_widgets[BF_WIDGET_LAYOUT].box.y, area.width, 24},
                     (BfTextStyle){.size = 11, .color = BF_COLOR_TEXT},
                     bf_label("%u path%s", paths, bf_plural(paths)).text);
    } else if (!editor->shows_settings) {
        draw_joins(canvas, editor, area);
    }
}

static void draw_matrix(const BfCanvas* canvas, const BfEditor* editor)
{
    const BfBox card = BF_BOX_MATRIX;
    const BfPicture* picture = &editor->picture;
    const BfLabel drawn = bf_label("curves for the first %u paths", picture->trace_count);
    bf_draw_card(canvas, card, "MATRIX",
                 picture->trace_count < picture->path_count ? drawn.text : NULL);
    draw_joins(canvas, editor, (BfBox){card.x + 8, card.y + 32, card.width - 22, card.height - 42});
}

static void draw_drop_target(const BfCanvas* canvas, const BfEditor* editor)
{
    const bool is_second = editor->drop_slot == BF_SLOT_SECOND;
    const BfBox window = {0, 0, bf_editor_width(editor->variant), BF_EDITOR_HEIGHT};
    const BfBox frame = is_second ? BF_BOX_SECOND : bf_box_inset(window, 8, 8);
    bf_fill_sharp(canvas, BF_BOX_WINDOW, BF_COLOR_BACKGROUND, 0.88);
    if (bf_has_source(editor)) {
        bf_fill_rounded(canvas, BF_BOX_SECOND, 10, BF_COLOR_CARD);
        draw_notice(canvas, BF_BOX_SECOND, "Drop here for a second file",
                    "It is blended with the first");
    }
    bf_path_rounded(canvas, frame, 10);
    bf_stroke(canvas, 2, BF_COLOR_ACCENT, 1);
    if (!is_second) {
        draw_notice(canvas, frame, "Drop to load", "A sound file, a text filter or a config");
    }
}

void bf_draw_editor(const BfCanvas* canvas, const BfEditor* editor, BfBox box)
{
    const bool has_head = bf_has_head(editor);
    const struct {
        BfBox box;
        void (*draw)(const BfCanvas*, const BfEditor*);
        const char* title; // of a card that holds only controls
    } parts[] = {
        {BF_BOX_HEADER, draw_header, NULL},
        {BF_BOX_IMPULSE, draw_impulse, NULL},
        {BF_BOX_SPECTRUM, draw_spectrum, NULL},
        {BF_BOX_METERS, bf_draw_meters, NULL},
        {BF_BOX_SHAPE, NULL, "SHAPE"},
        {BF_BOX_ROUTING, draw_routing, NULL},
        {BF_BOX_TONE, NULL, "TONE"},
        {BF_BOX_MIX, NULL, "MIX"},
        {BF_BOX_SECOND, draw_second, NULL},
        {BF_BOX_ENGINE, bf_draw_engine, NULL},
        {has_head ? BF_BOX_HEAD : BF_BOX_MATRIX, has_head ? NULL : draw_matrix, "HEAD"},
        {has_head ? BF_BOX_INPUTS : BF_BOX_CHANNELS, bf_draw_channels, NULL},
        {BF_BOX_FOOTER, bf_draw_footer, NULL},
    };
    // A little more than the box, whose edges need not fall on whole pixels.
    bf_canvas_clip(canvas, bf_box_inset(box, -2, -2));
    bf_set_color(canvas, BF_COLOR_BACKGROUND, 1);
    cairo_paint(canvas->cairo);
    for (size_t index = 0; index < sizeof parts / sizeof *parts; index++) {
        if (!bf_canvas_shows(canvas, parts[index].box) ||
            bf_box_right(parts[index].box) > bf_editor_width(editor->variant)) {
            continue;
        }
        if (parts[index].draw) {
            parts[index].draw(canvas, editor);
        } else {
            bf_draw_card(canvas, parts[index].box, parts[index].title, NULL);
        }
    }
    for (BfWidgetId id = BF_FIRST_HANDLE - 1; id > BF_WIDGET_NONE; id--) {
        if (bf_canvas_shows(canvas, bf_widgets[id].box) && bf_is_shown(editor, id)) {
            bf_draw_widget(canvas, editor, id);
        }
    }
    if (editor->popup.kind != BF_POPUP_NONE) {
        bf_draw_popup(canvas, editor);
    }
    if (editor->is_drop_target) {
        draw_drop_target(canvas, editor);
    }
    cairo_restore(canvas->cairo);
}
