#include "plugin/editor/meters.h"

#include "dsp/base/clock.h"
#include "picture/graph.h"
#include "picture/text.h"

#include <math.h>

#define FLOOR_DB (-60.0)
#define CEILING_DB 6.0
#define HOT_DB (-6.0)
#define FALL_DB_PER_SECOND 26.0
#define HOLD_TIME (3 * BF_SECOND / 2)
#define GROUP_WIDTH 14.0

void bf_meters_init(BfEditor* editor, uint64_t now)
{
    for (uint32_t index = 0; index < BF_METER_COUNT; index++) {
        editor->meters[index] = (BfMeter){FLOOR_DB, FLOOR_DB, now};
    }
    editor->meters_time = now;
}

static void raise_meter(BfMeter* meter, double peak, uint64_t now)
{
    const double level = bf_clamp(20 * log10(peak), FLOOR_DB, CEILING_DB);
    meter->level_db = fmax(meter->level_db, level);
    if (level >= meter->held_db) {
        meter->held_db = level;
        meter->held_until = now + HOLD_TIME;
    }
}

void bf_meters_raise(BfEditor* editor, const BfLevels* levels, uint64_t now)
{
    bf_meters_tick(editor, now);
    for (uint32_t channel = 0; channel < BF_VARIANT_MAX_CHANNELS; channel++) {
        raise_meter(&editor->meters[channel], levels->input[channel], now);
        raise_meter(&editor->meters[BF_VARIANT_MAX_CHANNELS + channel], levels->output[channel],
                    now);
    }
}

void bf_meters_tick(BfEditor* editor, uint64_t now)
{
    const double fall = FALL_DB_PER_SECOND * (double)(now - editor->meters_time) / BF_SECOND;
    editor->meters_time = now;
    bool is_lit = false;
    for (uint32_t index = 0; index < BF_METER_COUNT; index++) {
        BfMeter* meter = &editor->meters[index];
        is_lit |= meter->held_db > FLOOR_DB;
        meter->level_db = fmax(meter->level_db - fall, FLOOR_DB);
        if (now > meter->held_until) {
            meter->held_db = meter->level_db;
        }
    }
    if (is_lit) {
        bf_damage(editor, BF_BOX_METERS);
    }
    if (is_lit && bf_has_head(editor)) {
        bf_damage(editor, bf_widgets[BF_WIDGET_HEAD].box);
        bf_damage(editor, BF_BOX_INPUTS);
    } else if (is_lit && bf_is_wide(editor->variant)) {
        bf_damage(editor, BF_BOX_CHANNELS);
    }
}

double bf_meter_share(const BfMeter* meter)
{
    return (meter->level_db - FLOOR_DB) / (CEILING_DB - FLOOR_DB);
}

static BfColor level_color(double level_db)
{
    return level_db > 0 ? BF_COLOR_ERROR : level_db > HOT_DB ? BF_COLOR_ACCENT : BF_COLOR_GOOD;
}

static void draw_bar(const BfCanvas* canvas, BfBox bar, BfAxis levels, const BfMeter* meter)
{
    static const double zones[] = {FLOOR_DB, HOT_DB, 0, CEILING_DB};
    bf_fill_sharp(canvas, bar, BF_COLOR_WELL, 1);
    for (int zone = 0; zone < 3 && meter->level_db > zones[zone]; zone++) {
        const double top = round(bf_axis_position(levels, fmin(meter->level_db, zones[zone + 1])));
        const double bottom = round(bf_axis_position(levels, zones[zone]));
        bf_fill_sharp(canvas, (BfBox){bar.x, top, bar.width, bottom - top},
                      level_color(zones[zone + 1]), 0.9);
    }
    if (meter->held_db > FLOOR_DB) {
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
    const BfTextStyle style = {.size = 10, .color = BF_COLOR_LABEL, .align = BF_ALIGN_CENTER};
    bf_draw_text(canvas, (BfBox){group.x - 10, bf_box_bottom(group) + 4, group.width + 20, 18},
                 style, name);
}

void bf_draw_meters(const BfCanvas* canvas, const BfEditor* editor)
{
    const BfBox card = BF_BOX_METERS;
    const BfBox area = bf_graph_area(card);
    const BfAxis levels = {
        .from = bf_box_bottom(area), .to = area.y, .low = FLOOR_DB, .high = CEILING_DB};
    bf_draw_card(canvas, card, "LEVEL", NULL);
    BfBox group = {card.x + 12, area.y, GROUP_WIDTH, area.height};
    draw_group(canvas, group, levels, editor->meters, editor->variant->inputs, "In");
    group.x = bf_box_right(card) - 12 - GROUP_WIDTH;
    draw_group(canvas, group, levels, editor->meters + BF_VARIANT_MAX_CHANNELS,
               editor->variant->outputs, "Out");
    const BfTextStyle style = {.size = 9, .color = BF_COLOR_LABEL, .align = BF_ALIGN_CENTER};
    for (int level = 0; level > FLOOR_DB; level -= 12) {
        const BfBox line = {card.x, bf_axis_position(levels, level) - 8, card.width, 16};
        bf_draw_text(canvas, line, style, bf_label("%s%d", bf_sign_text(level), -level).text);
    }
}

static void draw_row(const BfCanvas* canvas, BfBox card, const char* title, const BfMeter* meters,
                     uint32_t count)
{
    const BfBox area = {card.x + BF_CARD_PADDING, card.y + 36, card.width - 2 * BF_CARD_PADDING,
                        card.height - 60};
    const BfAxis levels = {
        .from = bf_box_bottom(area), .to = area.y, .low = FLOOR_DB, .high = CEILING_DB};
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
