#include "plugin/editor/view.h"

#include "picture/impulse.h"
#include "picture/routing.h"
#include "picture/spectrum.h"
#include "picture/text.h"
#include "plugin/editor/handles.h"
#include "plugin/editor/meters.h"
#include "plugin/editor/values.h"

static void draw_wordmark(const BfCanvas* canvas, const BfEditor* editor)
{
    (void)editor;
    static const double heights[] = {22, 15, 10, 6};
    for (int bar = 0; bar < 4; bar++) {
        const BfBox box = {20 + 6 * bar, 32 - heights[bar] / 2, 3.5, heights[bar]};
        bf_fill_rounded(canvas, box, 2, BF_COLOR_ACCENT);
    }
    const BfTextStyle style = {.size = 18, .color = BF_COLOR_TEXT, .bold = true};
    bf_draw_text(canvas, (BfBox){50, 14, 88, 36}, style, "binfold");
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
        bf_draw_impulse(canvas, BF_BOX_IMPULSE, &editor->picture);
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
    bf_draw_spectrum(canvas, BF_BOX_SPECTRUM, &editor->picture,
                     is_muted ? 0 : editor->values[BF_PARAM_WET]);
    if (is_muted || is_bypassed) {
        const BfBox area = bf_graph_area(BF_BOX_SPECTRUM);
        bf_fill_sharp(canvas, area, BF_COLOR_WELL, 0.8);
        draw_notice(canvas, area, is_bypassed ? "Bypassed" : "Wet is off",
                    "The filter is not heard");
    }
    bf_draw_handle(canvas, editor, BF_WIDGET_LOWCUT_HANDLE);
    bf_draw_handle(canvas, editor, BF_WIDGET_HIGHCUT_HANDLE);
}

static void draw_routing(const BfCanvas* canvas, const BfEditor* editor)
{
    const BfBox card = BF_BOX_ROUTING;
    bf_draw_card(canvas, card, "ROUTING", NULL);
    const BfPicture unjoined = {.inputs = editor->variant->inputs,
                                .outputs = editor->variant->outputs};
    bf_draw_routing(canvas, (BfBox){card.x + 22, card.y + 32, card.width - 44, 64},
                    editor->picture.inputs ? &editor->picture : &unjoined);
}

static void draw_drop_target(const BfCanvas* canvas)
{
    const BfBox frame = bf_box_inset(BF_BOX_WINDOW, 8, 8);
    bf_fill_sharp(canvas, BF_BOX_WINDOW, BF_COLOR_BACKGROUND, 0.88);
    bf_path_rounded(canvas, frame, 10);
    bf_stroke(canvas, 2, BF_COLOR_ACCENT, 1);
    draw_notice(canvas, frame, "Drop to load", "A sound file, a text filter or a config");
}

void bf_draw_editor(const BfCanvas* canvas, const BfEditor* editor, BfBox box)
{
    const struct {
        BfBox box;
        void (*draw)(const BfCanvas*, const BfEditor*);
        const char* title; // of a card that holds only controls
    } parts[] = {
        {BF_BOX_HEADER, draw_wordmark, NULL},
        {BF_BOX_IMPULSE, draw_impulse, NULL},
        {BF_BOX_SPECTRUM, draw_spectrum, NULL},
        {BF_BOX_METERS, bf_draw_meters, NULL},
        {BF_BOX_TIME, NULL, "TIME"},
        {BF_BOX_ROUTING, draw_routing, NULL},
        {BF_BOX_TONE, NULL, "TONE"},
        {BF_BOX_MIX, NULL, "MIX"},
        {BF_BOX_FILE, NULL, "FILE"},
        {BF_BOX_ENGINE, bf_draw_engine, NULL},
        {BF_BOX_FOOTER, bf_draw_footer, NULL},
    };
    // A little more than the box, whose edges need not fall on whole pixels.
    bf_canvas_clip(canvas, bf_box_inset(box, -2, -2));
    bf_set_color(canvas, BF_COLOR_BACKGROUND, 1);
    cairo_paint(canvas->cairo);
    for (size_t index = 0; index < sizeof parts / sizeof *parts; index++) {
        if (!bf_canvas_shows(canvas, parts[index].box)) {
            continue;
        }
        if (parts[index].draw) {
            parts[index].draw(canvas, editor);
        } else {
            bf_draw_card(canvas, parts[index].box, parts[index].title, NULL);
        }
    }
    for (BfWidgetId id = BF_WIDGET_NONE + 1; id < BF_FIRST_HANDLE; id++) {
        // A field's label stands above its box.
        if (bf_canvas_shows(canvas, bf_box_inset(bf_widgets[id].box, 0, -24))) {
            bf_draw_widget(canvas, editor, id);
        }
    }
    if (editor->popup.kind != BF_POPUP_NONE) {
        bf_draw_popup(canvas, editor);
    }
    if (editor->is_drop_target) {
        draw_drop_target(canvas);
    }
    cairo_restore(canvas->cairo);
}
