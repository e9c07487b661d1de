// What the plugin has to say: the engine's figures, the meters, the message line and the details.
#include "picture/graph.h"
#include "plugin/editor/values.h"
#include "plugin/editor/view_parts.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define HEAVY_LOAD 80.0F
#define DETAIL_SPACING 14.0
#define HOT_DB (-6.0)
#define GROUP_WIDTH 14.0

static void draw_figure(const BfCanvas* canvas, BfBox line, const char* name, const char* value,
                        BfColor color)
{
    bf_draw_text(canvas, line, (BfTextStyle){.size = 11, .color = BF_COLOR_LABEL}, name);
    bf_draw_text(canvas, line, (BfTextStyle){.size = 11, .color = color, .align = BF_ALIGN_RIGHT},
                 value);
}

static void draw_load(const BfCanvas* canvas, BfBox line, float load)
{
    BfBox bar = {line.x + 40, bf_box_middle_y(line) - 2, 56, 4};
    draw_figure(canvas, line, "Load", bf_label(load < 9.95F ? "%.1f%%" : "%.0f%%", load).text,
                BF_COLOR_TEXT);
    bf_fill_rounded(canvas, bar, 2, BF_COLOR_HOVER);
    bar.width = bf_clamp(bar.width * load / 100, bar.height, bar.width);
    bf_fill_rounded(canvas, bar, 2, load > HEAVY_LOAD ? BF_COLOR_ERROR : BF_COLOR_GOOD);
}

void bf_draw_engine(const BfCanvas* canvas, const BfEditor* editor)
{
    const BfBox card = BF_BOX_ENGINE;
    const float* ports = editor->values;
    const BfFacts* facts = &editor->facts;
    bf_draw_card(canvas, card, "ENGINE", NULL);
    BfBox line = {card.x + BF_CARD_PADDING, card.y, card.width - 2 * BF_CARD_PADDING,
                  2 * BF_CARD_TITLE_Y};
    if (ports[BF_PARAM_FAILOVERS] > 0) {
        const int count = (int)ports[BF_PARAM_FAILOVERS];
        draw_figure(canvas, line, "",
                    bf_label("%d fail-over%s", count, bf_plural((size_t)count)).text,
                    BF_COLOR_ACCENT);
    } else if (ports[BF_PARAM_LATE] > 0) {
        draw_figure(canvas, line, "", bf_label("%.0f late", ports[BF_PARAM_LATE]).text,
                    BF_COLOR_ACCENT);
    }
    line = (BfBox){line.x, card.y + 33, line.width, 19};
    bf_draw_text(canvas, line, (BfTextStyle){.size = 11, .color = BF_COLOR_TEXT},
                 editor->texts[BF_TEXT_DEVICE]);
    line.y += line.height;
    draw_load(canvas, line, ports[BF_PARAM_LOAD]);
    line.y += line.height;
    draw_figure(canvas, line, "Latency",
                facts->rate ? bf_label_seconds((double)facts->latency / facts->rate).text : "",
                BF_COLOR_TEXT);
}

static BfColor level_color(double level_db)
{
    return level_db > 0 ? BF_COLOR_ERROR : level_db > HOT_DB ? BF_COLOR_ACCENT : BF_COLOR_GOOD;
}

static void draw_bar(const BfCanvas* canvas, BfBox bar, BfAxis levels, const BfMeter* meter)
{
    static const double zones[] = {BF_METER_FLOOR_DB, HOT_DB, 0, BF_METER_CEILING_DB};
    bf_fill_sharp(canvas, bar, BF_COLOR_WELL, 1);
    for (int zone = 0; zone < 3 && meter->level_db > zones[zone]; zone++) {
        const double top = round(bf_axis_position(levels, fmin(meter->level_db, zones[zone + 1])));
        const double bottom = round(bf_axis_position(levels, zones[zone]));
        bf_fill_sharp(canvas, (BfBox){bar.x, top, bar.width, bottom - top},
                      level_color(zones[zone + 1]), 0.9);
    }
    if (meter->held_db > BF_METER_FLOOR_DB) {
        const BfBox mark = {bar.x, bf_axis_position(levels, meter->held_db), bar.width, 2};
        bf_fill_sharp(canvas, mark, level_color(meter->held_db), 1);
    }
}

static void draw_group(const BfCanvas* canvas, BfBox group, BfAxis levels, const BfMeter* meters,
                       uint32_t count, const char* name)
{
    BfMeter loudest = meters[0];
    if (count > 2) {
        for (; count > 1; count--) {
            loudest.level_db = fmax(loudest.level_db, meters[count - 1].level_db);
            loudest.held_db = fmax(loudest.held_db, meters[count - 1].held_db);
        }
        meters = &loudest;
    }
    const double width = (group.width + 2) / count - 2;
    for (uint32_t channel = 0; channel < count; channel++) {
        draw_bar(canvas, (BfBox){group.x + channel * (width + 2), group.y, width, group.height},
                 levels, &meters[channel]);
    }
    bf_draw_text(canvas, (BfBox){group.x - 10, bf_box_bottom(group) + 4, group.width + 20, 18},
                 bf_centered(10, BF_COLOR_LABEL), name);
}

void bf_draw_meters(const BfCanvas* canvas, const BfEditor* editor)
{
    const BfBox card = BF_BOX_METERS;
    const BfBox area = bf_graph_area(card);
    const BfAxis levels = {.from = bf_box_bottom(area),
                           .to = area.y,
                           .low = BF_METER_FLOOR_DB,
                           .high = BF_METER_CEILING_DB};
    bf_draw_card(canvas, card, "LEVEL", NULL);
    BfBox group = {card.x + 12, area.y, GROUP_WIDTH, area.height};
    draw_group(canvas, group, levels, editor->meters, editor->variant->inputs, "In");
    group.x = bf_box_right(card) - 12 - GROUP_WIDTH;
    draw_group(canvas, group, levels, editor->meters + BF_VARIANT_MAX_CHANNELS,
               editor->variant->outputs, "Out");
    for (int level = 0; level > BF_METER_FLOOR_DB; level -= 12) {
        const BfBox line = {card.x, bf_axis_position(levels, level) - 8, card.width, 16};
        bf_draw_text(canvas, line, bf_centered(9, BF_COLOR_LABEL),
                     bf_label("%s%d", bf_sign_text(level), -level).text);
    }
}

static void draw_row(const BfCanvas* canvas, BfBox card, const char* title, const BfMeter* meters,
                     uint32_t count)
{
    const BfBox area = {card.x + BF_CARD_PADDING, card.y + 36, card.width - 2 * BF_CARD_PADDING,
                        card.height - 60};
    const BfAxis levels = {.from = bf_box_bottom(area),
                           .to = area.y,
                           .low = BF_METER_FLOOR_DB,
                           .high = BF_METER_CEILING_DB};
    const double spacing = floor(area.width / count);
    const double width = ceil(spacing * 0.6);
    bf_draw_card(canvas, card, title, NULL);
    for (uint32_t channel = 0; channel < count; channel++) {
        const double x = bf_box_middle_x(area) + (channel - (count - 1) / 2.0) * spacing;
        draw_bar(canvas, (BfBox){floor(x - width / 2), area.y, width, area.height}, levels,
                 &meters[channel]);
        if ((channel + 1) % bf_numbering_step(spacing) == 0) {
            bf_draw_text(canvas, (BfBox){x - 10, bf_box_bottom(area) + 3, 20, 16},
                         bf_centered(9, BF_COLOR_LABEL), bf_label("%u", channel + 1).text);
        }
    }
}

void bf_draw_channels(const BfCanvas* canvas, const BfEditor* editor)
{
    if (bf_has_head(editor)) {
        draw_row(canvas, BF_BOX_INPUTS, "INPUTS", editor->meters, editor->variant->inputs);
        return;
    }
    BfBox card = BF_BOX_CHANNELS;
    card.height = (card.height - 10) / 2;
    draw_row(canvas, card, "INPUTS", editor->meters, editor->variant->inputs);
    card.y += card.height + 10;
    draw_row(canvas, card, "OUTPUTS", editor->meters + BF_VARIANT_MAX_CHANNELS,
             editor->variant->outputs);
}

// Copies the next line of `*lines` and moves past it. False at the end.
static bool next_line(const char** lines, char line[BF_TEXT_SIZE])
{
    *lines += strspn(*lines, "\n");
    const size_t length = strcspn(*lines, "\n");
    snprintf(line, BF_TEXT_SIZE, "%.*s", (int)length, *lines);
    *lines += length;
    return length > 0;
}

static bool is_warning(const char* note)
{
    return strncmp(note, BF_WARNING_PREFIX, strlen(BF_WARNING_PREFIX)) == 0;
}

static BfLabel hint_of(const BfEditor* editor)
{
    const BfWidget* widget =
        &bf_widgets[editor->typing.widget ? editor->typing.widget : editor->pointer.hovered];
    const BfParameterInfo* info = &bf_parameters[widget->parameter];
    if (editor->typing.widget) {
        return bf_label("%s: type a value from %s to %s, then Enter", info->name,
                        bf_number_label(widget->parameter, info->minimum).text,
                        bf_number_label(widget->parameter, info->maximum).text);
    }
    if (!widget->parameter) {
        return bf_label("%s", widget->hint ? widget->hint : "");
    }
    return bf_label("%s: %s", info->name, info->about);
}

// The most urgent thing to say. Returns its colour.
static BfColor choose_message(const BfEditor* editor, char message[BF_TEXT_SIZE])
{
    const BfParameter blamed = bf_widgets[bf_culprit(editor)].parameter;
    const BfLabel hint = hint_of(editor);
    if (editor->complaint.text[0]) {
        snprintf(message, BF_TEXT_SIZE, "%s", editor->complaint.text);
        return BF_COLOR_ERROR;
    }
    if (editor->texts[BF_TEXT_ERROR][0]) {
        snprintf(message, BF_TEXT_SIZE, "%.40s%s%.4000s", blamed ? bf_parameters[blamed].name : "",
                 blamed ? ": " : "", editor->texts[BF_TEXT_ERROR]);
        return BF_COLOR_ERROR;
    }
    if (hint.text[0]) {
        const bool drags =
            !editor->typing.widget && bf_widgets[editor->pointer.hovered].kind >= BF_KIND_KNOB;
        snprintf(message, BF_TEXT_SIZE, "%s%s", hint.text,
                 drags ? "  Shift for fine steps, double-click to reset." : "");
        return BF_COLOR_LABEL;
    }
    if (editor->values[BF_PARAM_STATUS] == BF_FILTER_LOADING) {
        snprintf(message, BF_TEXT_SIZE, "Loading…");
        return BF_COLOR_LABEL;
    }
    for (const char* notes = editor->texts[BF_TEXT_NOTES]; next_line(&notes, message);) {
        if (is_warning(message)) {
            return BF_COLOR_ACCENT;
        }
    }
    if (editor->values[BF_PARAM_STATUS] == BF_FILTER_WARNING) {
        snprintf(message, BF_TEXT_SIZE, "%s", editor->texts[BF_TEXT_REASON]);
        return BF_COLOR_ACCENT;
    }
    if (bf_offer(editor) == BF_OFFER_SET) {
        snprintf(message, BF_TEXT_SIZE, "By its name, this file is one of a %s set of %u",
                 bf_set_size(editor) == 2 ? "left/right" : "true-stereo", bf_set_size(editor));
        return BF_COLOR_COOL;
    }
    const BfPreset* preset = bf_preset_find(editor->texts[BF_TEXT_PRESET]);
    const char* notes = preset ? preset->description : editor->texts[BF_TEXT_NOTES];
    next_line(&notes, message);
    return BF_COLOR_LABEL;
}

void bf_draw_footer(const BfCanvas* canvas, const BfEditor* editor)
{
    char message[BF_TEXT_SIZE];
    const BfColor color = choose_message(editor, message);
    BfBox box = bf_box_inset(BF_BOX_FOOTER, BF_CARD_PADDING, 2);
    const BfWidgetId beside =
        bf_is_shown(editor, BF_WIDGET_OFFER) ? BF_WIDGET_OFFER : BF_WIDGET_SETTINGS;
    box.width = bf_widgets[beside].box.x - BF_CARD_PADDING - box.x;
    if (color != BF_COLOR_LABEL) {
        bf_fill_circle(canvas, box.x + 4, bf_box_middle_y(box), 4, color);
        box.x += 16;
        box.width -= 16;
    }
    bf_canvas_clip(canvas, BF_BOX_FOOTER);
    bf_draw_paragraph(canvas, box, (BfTextStyle){.size = 11, .color = color}, message);
    cairo_restore(canvas->cairo);
}

// Draws at the top of `rest`, and takes what it used from it.
static void draw_detail(const BfCanvas* canvas, BfBox* rest, const char* title, const char* lines,
                        BfColor color)
{
    const double indent = 84;
    char line[BF_TEXT_SIZE];
    for (bool is_first = true; rest->height >= 16 && next_line(&lines, line); is_first = false) {
        if (is_first) {
            bf_draw_text(canvas, (BfBox){rest->x, rest->y, indent, 16}, BF_STYLE_TITLE, title);
        }
        const BfTextStyle style = {
            .size = 12, .color = is_warning(line) ? BF_COLOR_ACCENT : color, .hangs = true};
        const BfBox box = {rest->x + indent, rest->y, rest->width - indent, rest->height};
        const double used =
            bf_draw_paragraph(canvas, box, style, line) + (*lines ? 4 : DETAIL_SPACING);
        rest->y += used;
        rest->height -= used;
    }
}

double bf_draw_details(const BfCanvas* canvas, const BfEditor* editor, BfBox box)
{
    const float* ports = editor->values;
    const double top = box.y;
    draw_detail(canvas, &box, "ERROR", editor->texts[BF_TEXT_ERROR], BF_COLOR_ERROR);
    draw_detail(canvas, &box, "FILE", editor->texts[BF_TEXT_IR_LOCATION], BF_COLOR_TEXT);
    draw_detail(canvas, &box, "SET", editor->texts[BF_TEXT_SET], BF_COLOR_TEXT);
    draw_detail(canvas, &box, "SECOND", editor->texts[BF_TEXT_SECOND_LOCATION], BF_COLOR_TEXT);
    draw_detail(canvas, &box, "PRESET", editor->texts[BF_TEXT_PRESET], BF_COLOR_TEXT);
    draw_detail(canvas, &box, "NOTES", editor->texts[BF_TEXT_NOTES], BF_COLOR_TEXT);
    draw_detail(canvas, &box, "DEVICE", editor->texts[BF_TEXT_DEVICE], BF_COLOR_TEXT);
    draw_detail(canvas, &box, "WHY", editor->texts[BF_TEXT_REASON], BF_COLOR_TEXT);
    if (ports[BF_PARAM_DEVICE] != BF_DEVICE_KIND_CPU || ports[BF_PARAM_FAILOVERS] > 0) {
        const BfLabel work =
            bf_label("%.0f%% of the taps; round trip %.2f ms of %.2f ms; %.0f fail-overs",
                     ports[BF_PARAM_DEVICE_SHARE], ports[BF_PARAM_ROUND_TRIP],
                     ports[BF_PARAM_SLACK], ports[BF_PARAM_FAILOVERS]);
        draw_detail(canvas, &box, "OPENCL", work.text, BF_COLOR_TEXT);
    }
    draw_detail(canvas, &box, "LATENCY", bf_label("%u frames", editor->facts.latency).text,
                BF_COLOR_TEXT);
    draw_detail(canvas, &box, "LATE", bf_label("%.0f times", ports[BF_PARAM_LATE]).text,
                BF_COLOR_TEXT);
    draw_detail(canvas, &box, "VERSION", "binfold " BF_VERSION, BF_COLOR_TEXT);
    return box.y - top - DETAIL_SPACING;
}
