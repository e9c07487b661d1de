#include "plugin/editor/receive.h"

#include "dsp/base/clock.h"
#include "plugin/editor/link.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define FALL_DB_PER_SECOND 26.0
#define HOLD_TIME (3 * BF_SECOND / 2)

void bf_editor_expect(BfEditor* editor)
{
    for (BfParameter parameter = 0; parameter < BF_CONTROL_COUNT; parameter++) {
        editor->values[parameter] = bf_parameters[parameter].initial;
    }
    editor->meters_time = bf_now();
    for (uint32_t index = 0; index < BF_METER_COUNT; index++) {
        editor->meters[index] =
            (BfMeter){BF_METER_FLOOR_DB, BF_METER_FLOOR_DB, editor->meters_time};
    }
}

void bf_tick_meters(BfEditor* editor, uint64_t now)
{
    const double fall = FALL_DB_PER_SECOND * (double)(now - editor->meters_time) / BF_SECOND;
    editor->meters_time = now;
    bool is_lit = false;
    for (uint32_t index = 0; index < BF_METER_COUNT; index++) {
        BfMeter* meter = &editor->meters[index];
        is_lit |= meter->held_db > BF_METER_FLOOR_DB;
        meter->level_db = fmax(meter->level_db - fall, BF_METER_FLOOR_DB);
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

static void raise_meter(BfMeter* meter, double peak, uint64_t now)
{
    const double level = bf_clamp(20 * log10(peak), BF_METER_FLOOR_DB, BF_METER_CEILING_DB);
    meter->level_db = fmax(meter->level_db, level);
    if (level >= meter->held_db) {
        meter->held_db = level;
        meter->held_until = now + HOLD_TIME;
    }
}

static void raise_meters(BfEditor* editor, const BfLevels* levels, uint64_t now)
{
    bf_tick_meters(editor, now);
    for (uint32_t channel = 0; channel < BF_VARIANT_MAX_CHANNELS; channel++) {
        raise_meter(&editor->meters[channel], levels->input[channel], now);
        raise_meter(&editor->meters[BF_VARIANT_MAX_CHANNELS + channel], levels->output[channel],
                    now);
    }
}

// The cursor follows the plugin's file, except on the way to one that the editor asked for.
static void follow_file(BfEditor* editor, BfSlot slot)
{
    BfCursor* cursor = &editor->files.cursors[slot];
    const BfChosen playing = bf_playing(editor, slot);
    if (strcmp(playing.name, cursor->chosen.name) == 0) {
        cursor->awaits_load = false;
    } else if (!cursor->awaits_load) {
        cursor->chosen = playing;
        cursor->is_ours = false;
    }
}

static void receive_text(BfEditor* editor, BfText text, const char* value)
{
    const BfSlot slot = text == BF_TEXT_SECOND ? BF_SLOT_SECOND : BF_SLOT_FIRST;
    BfCursor* cursors = editor->files.cursors;
    editor->link.has_answered = true;
    if (text == BF_TEXT_ERROR && value[0]) {
        cursors[BF_SLOT_FIRST].awaits_load = cursors[BF_SLOT_SECOND].awaits_load = false;
    }
    if (strcmp(value, editor->texts[text]) == 0) {
        return;
    }
    // The host's dialog gives its file to the plugin, and the editor learns of it only here.
    if (text == bf_slot_text(slot) && value[0] && cursors[slot].awaits_dialog) {
        bf_link_note_dialog(editor, slot, value);
    }
    snprintf(editor->texts[text], BF_TEXT_SIZE, "%s", value);
    if (text == bf_slot_text(slot) || text == BF_TEXT_PRESET) {
        bf_complain(editor, "");
        follow_file(editor, slot);
    }
    bf_damage(editor, BF_BOX_WINDOW);
}

static void receive_value(BfEditor* editor, BfParameter parameter, float value)
{
    // The host's echo of an earlier value would pull a control from under the pointer.
    if (parameter != bf_widgets[editor->pointer.dragged].parameter &&
        value != editor->values[parameter]) {
        bf_show_value(editor, parameter, value);
    }
}

static void receive_settings(BfEditor* editor, BfFileRole role, const LV2_Atom* atom)
{
    BfFileSettings settings;
    if (role < BF_FILE_COUNT && bf_read_settings(&editor->link.protocol, atom, &settings)) {
        editor->settings[role] = settings;
        receive_value(editor, role == BF_FILE_FIRST ? BF_PARAM_IR_GAIN : BF_PARAM_SECOND_GAIN,
                      settings.gain_db);
        bf_damage(editor, BF_BOX_WINDOW);
    }
}

static void receive_atom(BfEditor* editor, const LV2_Atom* atom)
{
    const BfProtocol* protocol = &editor->link.protocol;
    BfText text = BF_TEXT_IR;
    char value[BF_TEXT_SIZE];
    if (atom->type == protocol->picture) {
        if (bf_picture_read(&editor->picture, atom + 1, atom->size)) {
            bf_damage(editor, BF_BOX_WINDOW);
        }
    } else if (atom->type == protocol->levels && atom->size == sizeof(BfLevels)) {
        BfLevels levels;
        memcpy(&levels, atom + 1, sizeof levels);
        raise_meters(editor, &levels, bf_now());
    } else if (atom->type == protocol->facts && atom->size == sizeof(BfFacts)) {
        memcpy(&editor->facts, atom + 1, sizeof editor->facts);
        bf_damage(editor, BF_BOX_WINDOW);
    } else if (bf_read_text(protocol, atom, &text, value)) {
        receive_text(editor, text, value);
        receive_settings(editor, bf_role_of(text), atom);
    }
}

void bf_editor_receive(BfEditor* editor, uint32_t index, uint32_t size, uint32_t format,
                       const void* buffer)
{
    const LV2_Atom* atom = buffer;
    if (!buffer) {
        return;
    }
    const BfPort port = bf_variant_port(editor->variant, index);
    if (format == 0 && size == sizeof(float) && port.kind == BF_PORT_PARAMETER) {
        receive_value(editor, port.which, bf_parameter_clamp(port.which, *(const float*)buffer));
    } else if (format == editor->link.protocol.event_transfer && port.kind == BF_PORT_NOTIFY &&
               size >= sizeof *atom && atom->size <= size - sizeof *atom) {
        receive_atom(editor, atom);
    }
}
