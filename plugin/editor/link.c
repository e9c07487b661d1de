#include "plugin/editor/link.h"

#include "dsp/base/clock.h"
#include "dsp/shape/parameters.h"
#include "plugin/editor/values.h"

#include <math.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define GENTLE_SLOPE 12.0F
#define SETTLING_TIME (BF_SECOND / 4) // for a filter to fade out
#define SAFE_RISE_DB 6

static void forget_from(BfSide* side, uint32_t first)
{
    while (side->count > first) {
        free(side->edits[--side->count]);
    }
    side->done = side->count;
}

// The edit that a change joins. Null during an undo, and when out of memory.
static BfEdit* open_edit(BfHistory* history)
{
    BfSide* side = &history->sides[history->side];
    if (history->is_replaying) {
        return NULL;
    }
    if (history->is_open) {
        return side->edits[side->count - 1];
    }
    BfEdit* edit = calloc(1, sizeof *edit);
    if (!edit) {
        return NULL;
    }
    for (BfParameter parameter = 0; parameter < BF_FIRST_OUTPUT; parameter++) {
        edit->before.values[parameter] = edit->after.values[parameter] = NAN;
    }
    forget_from(side, side->done);
    if (side->count == BF_MAX_EDITS) {
        free(side->edits[0]);
        memmove(side->edits, side->edits + 1, sizeof side->edits - sizeof(BfEdit*));
        side->count--;
    }
    side->edits[side->count++] = edit;
    side->done = side->count;
    history->is_open = true;
    return edit;
}

// This and note_file() come before the change.
static void note_value(BfEditor* editor, BfParameter parameter, float value)
{
    // Bypass is a way to listen, and no part of the work.
    BfEdit* edit = parameter == BF_PARAM_ENABLED ? NULL : open_edit(&editor->history);
    if (edit) {
        if (isnan(edit->before.values[parameter])) {
            edit->before.values[parameter] = editor->values[parameter];
        }
        edit->after.values[parameter] = value;
    }
}

static void note_file(BfEditor* editor, BfSlot slot, const BfChosen* chosen)
{
    BfEdit* edit = open_edit(&editor->history);
    if (edit) {
        if (!edit->before.has_file[slot]) {
            edit->before.files[slot] = bf_wanted(editor, slot);
        }
        edit->after.files[slot] = *chosen;
        edit->before.has_file[slot] = edit->after.has_file[slot] = true;
    }
}

static void send_atom(const BfLink* link, const void* atom, uint32_t size)
{
    link->write(link->controller, BF_INDEX_CONTROL, size, link->protocol.event_transfer, atom);
}

static void send_choice(const BfLink* link, const BfChosen* chosen)
{
    alignas(8) uint8_t message[BF_MESSAGE_SIZE];
    send_atom(link, message,
              bf_write_text(&link->protocol, chosen->kind, chosen->name,
                            chosen->has_settings ? &chosen->settings : NULL, message,
                            sizeof message));
}

// The history has it with its file, so that no undo can give it to another.
static void set_gain(BfEditor* editor, BfParameter parameter, float value)
{
    const BfSlot slot = bf_gain_slot(parameter);
    const bool is_auto = value == bf_parameters[parameter].minimum;
    BfChosen chosen = bf_playing(editor, slot);
    chosen.settings.gain_kind = is_auto ? BF_GAIN_UNCHOSEN : BF_GAIN_FIXED;
    chosen.settings.gain_db = is_auto ? 0 : value;
    note_file(editor, slot, &chosen);
    editor->settings[slot] = chosen.settings;
    bf_show_value(editor, parameter, is_auto ? editor->values[parameter] : value);
    send_choice(&editor->link, &chosen);
}

// The power of the two together stays.
static void set_mix(BfEditor* editor, float percent)
{
    const double level =
        hypot(bf_level_of(editor, BF_PARAM_WET), bf_level_of(editor, BF_PARAM_DRY));
    const double db = level > 0 ? 20 * log10(level) : 0;
    const double angles[] = {percent / 100 * M_PI_2, (100 - percent) / 100 * M_PI_2};
    for (int is_dry = 0; is_dry <= 1; ++is_dry) {
        bf_link_set(editor, is_dry ? BF_PARAM_DRY : BF_PARAM_WET,
                    (float)(round(100 * (db + 20 * log10(sin(angles[is_dry])))) / 100));
    }
}

// The port's default is steep, as a crossover needs. A cut that is turned on by hand is for tone.
static void soften_first_cut(BfEditor* editor, BfParameter parameter, float value)
{
    const float steepest = bf_parameters[BF_PARAM_SLOPE].initial;
    const bool is_cut = parameter == BF_PARAM_LOWCUT || parameter == BF_PARAM_HIGHCUT;
    if (is_cut && !editor->has_slope && !editor->history.is_replaying &&
        bf_is_idle(editor, BF_PARAM_LOWCUT) && bf_is_idle(editor, BF_PARAM_HIGHCUT) &&
        editor->values[BF_PARAM_SLOPE] == steepest) {
        bf_link_change(editor, BF_PARAM_SLOPE, GENTLE_SLOPE);
    }
    if ((is_cut || parameter == BF_PARAM_SLOPE) && !editor->history.is_replaying) {
        editor->has_slope = (is_cut ? editor->values[BF_PARAM_SLOPE] : value) == steepest;
    }
}

void bf_link_set(BfEditor* editor, BfParameter parameter, float value)
{
    value = bf_parameter_clamp(parameter, value);
    if (value == editor->values[parameter]) {
        return;
    }
    if (parameter == BF_PARAM_MIX) {
        set_mix(editor, value);
    } else if (parameter >= BF_PARAM_COUNT) {
        set_gain(editor, parameter, value);
    } else {
        soften_first_cut(editor, parameter, value);
        if (parameter == BF_PARAM_WET || parameter == BF_PARAM_DRY) {
            *(parameter == BF_PARAM_WET ? &editor->history.late_wet : &editor->history.late_dry) =
                value;
        }
        note_value(editor, parameter, value);
        bf_show_value(editor, parameter, value);
        value = value == bf_parameters[parameter].initial ? bf_parameters[parameter].host_initial
                                                          : value;
        editor->link.write(editor->link.controller, bf_variant_index(editor->variant, parameter),
                           sizeof value, 0, &value);
    }
}

void bf_link_touch(const BfEditor* editor, BfParameter parameter, bool is_held)
{
    const LV2UI_Touch* touch = editor->link.touch;
    if (parameter == BF_PARAM_MIX) {
        bf_link_touch(editor, BF_PARAM_WET, is_held);
        bf_link_touch(editor, BF_PARAM_DRY, is_held);
    } else if (touch && touch->touch && parameter < BF_PARAM_COUNT) {
        touch->touch(touch->handle, bf_variant_index(editor->variant, parameter), is_held);
    }
}

void bf_link_change(BfEditor* editor, BfParameter parameter, float value)
{
    if (bf_parameter_clamp(parameter, value) != editor->values[parameter] &&
        bf_has_parameter(editor, parameter)) {
        bf_link_touch(editor, parameter, true);
        bf_link_set(editor, parameter, value);
        bf_link_touch(editor, parameter, false);
    }
}

static void send_bare(const BfLink* link, LV2_URID type)
{
    alignas(8) LV2_Atom_Object object;
    send_atom(link, &object, bf_write_bare(&link->protocol, type, &object, sizeof object));
}

// Moves the slot's cursor to what is about to play.
static void aim(BfEditor* editor, const BfChosen* chosen)
{
    const BfSlot slot = chosen->kind == BF_TEXT_SECOND ? BF_SLOT_SECOND : BF_SLOT_FIRST;
    // The second file's auto follows the first, and an undo must bring back what it was.
    BfChosen second = bf_wanted(editor, BF_SLOT_SECOND);
    if (slot == BF_SLOT_FIRST && second.has_settings && second.settings.gain_kind == BF_GAIN_AUTO) {
        second.settings.gain_kind = BF_GAIN_UNCHOSEN;
        note_file(editor, BF_SLOT_SECOND, &second);
    }
    note_file(editor, slot, chosen);
    editor->files.cursors[slot] =
        (BfCursor){*chosen, .is_ours = !editor->history.is_replaying,
                   .awaits_load = strcmp(chosen->name, bf_playing(editor, slot).name) != 0};
    bf_complain(editor, "");
    bf_damage(editor, BF_BOX_WINDOW);
}

static BfChosen new_choice(BfText kind, const char* name)
{
    BfChosen chosen = {.kind = kind};
    snprintf(chosen.name, BF_TEXT_SIZE, "%s", name);
    return chosen;
}

static void load(BfEditor* editor, const BfChosen* chosen)
{
    aim(editor, chosen);
    send_choice(&editor->link, chosen);
}

void bf_choose_file(BfEditor* editor, BfSlot slot, const char* path)
{
    const BfChosen chosen = new_choice(bf_slot_text(slot), path);
    if (strlen(path) < BF_TEXT_SIZE) {
        load(editor, &chosen);
    } else {
        bf_complain(editor, "That file's path is too long");
    }
}

void bf_choose_preset(BfEditor* editor, const BfPreset* preset)
{
    const BfChosen chosen = new_choice(BF_TEXT_PRESET, preset->name);
    load(editor, &chosen);
}

void bf_link_note_dialog(BfEditor* editor, BfSlot slot, const char* path)
{
    const BfChosen chosen = new_choice(bf_slot_text(slot), path);
    aim(editor, &chosen);
}

static void set_late_levels(BfEditor* editor)
{
    BfHistory* history = &editor->history;
    history->late_time = 0;
    history->is_replaying = true;
    bf_link_change(editor, BF_PARAM_WET, history->late_wet);
    bf_link_change(editor, BF_PARAM_DRY, history->late_dry);
    history->is_replaying = false;
}

void bf_link_tick(BfEditor* editor, uint64_t now)
{
    BfLink* link = &editor->link;
    const BfCursor* cursors = editor->files.cursors;
    if (editor->history.late_time) {
        if (cursors[BF_SLOT_FIRST].awaits_load || cursors[BF_SLOT_SECOND].awaits_load) {
            editor->history.late_time = now + SETTLING_TIME;
        } else if (now >= editor->history.late_time) {
            set_late_levels(editor);
        }
    }
    if (now < link->next_watch) {
        return;
    }
    // After a long pause the watch has lapsed, and a picture may have been missed.
    if (now - link->next_watch > BF_SECOND) {
        link->has_answered = false;
    }
    link->next_watch = now + BF_SECOND;
    send_bare(link, link->protocol.watch);
    if (!link->has_answered) {
        send_bare(link, link->protocol.patch_get);
    }
}

void bf_history_seal(BfEditor* editor)
{
    editor->history.is_open = false;
}

// Returns true if any had to be asked for.
static bool restore_files(BfEditor* editor, const BfSnapshot* snapshot)
{
    bool has_loaded = false; // a first file, which has the second's auto choose again
    for (BfSlot slot = 0; slot < BF_SLOT_COUNT; slot++) {
        // A file that failed has left its cursor elsewhere, and its error on show.
        const BfChosen* file = &snapshot->files[slot];
        const BfChosen wanted = bf_wanted(editor, slot);
        if (snapshot->has_file[slot] &&
            (strcmp(file->name, wanted.name) != 0 ||
             strcmp(file->name, editor->files.cursors[slot].chosen.name) != 0 ||
             (file->name[0] && file->has_settings &&
              (has_loaded || !bf_are_same_file_settings(&file->settings, &wanted.settings))))) {
            load(editor, file);
            has_loaded = true;
        }
    }
    return has_loaded;
}

static float or_else(float value, float other)
{
    return isnan(value) ? other : value;
}

// A file whose gain is fixed may be very loud, and the controls may make up for that. So those that
// do are set before it comes, and stay until it has gone.
static void restore(BfEditor* editor, const BfSnapshot* snapshot)
{
    const float* values = snapshot->values;
    bf_history_seal(editor);
    editor->history.is_replaying = true;
    for (BfParameter parameter = BF_FIRST_INPUT; parameter < BF_FIRST_OUTPUT; parameter++) {
        const bool sets_level = parameter == BF_PARAM_MATCH || parameter == BF_PARAM_NORMALIZE;
        if (parameter == BF_PARAM_WET ? values[parameter] < editor->values[parameter]
                                      : sets_level && values[parameter] > 0) {
            bf_link_change(editor, parameter, values[parameter]);
        }
    }
    BfHistory* history = &editor->history;
    const bool was_late = history->late_time;
    const float wet =
        or_else(values[BF_PARAM_WET], was_late ? history->late_wet : editor->values[BF_PARAM_WET]);
    const float dry =
        or_else(values[BF_PARAM_DRY], was_late ? history->late_dry : editor->values[BF_PARAM_DRY]);
    const bool is_late = (restore_files(editor, snapshot) || was_late) &&
                         wet > editor->values[BF_PARAM_WET] + SAFE_RISE_DB;
    for (BfParameter parameter = BF_FIRST_INPUT; parameter < BF_FIRST_OUTPUT; parameter++) {
        if (parameter != BF_PARAM_WET && parameter != BF_PARAM_DRY && !isnan(values[parameter])) {
            bf_link_change(editor, parameter, values[parameter]);
        }
    }
    history->late_wet = wet;
    history->late_dry = dry;
    history->late_time = bf_now() + SETTLING_TIME;
    if (!is_late) {
        set_late_levels(editor);
    }
    editor->history.is_replaying = false;
    bf_damage(editor, BF_BOX_WINDOW);
}

void bf_history_undo(BfEditor* editor)
{
    BfSide* side = &editor->history.sides[editor->history.side];
    restore(editor, &side->edits[--side->done]->before);
}

void bf_history_redo(BfEditor* editor)
{
    BfSide* side = &editor->history.sides[editor->history.side];
    restore(editor, &side->edits[side->done++]->after);
}

// Both sides share the bypass, the head and the engine's settings.
static void take_snapshot(const BfEditor* editor, BfSnapshot* snapshot)
{
    for (BfParameter parameter = 0; parameter < BF_FIRST_OUTPUT; parameter++) {
        const bool is_shared =
            parameter == BF_PARAM_ENABLED || parameter == BF_PARAM_FREEWHEEL ||
            bf_parameters[parameter].unit == BF_UNIT_DEGREE ||
            bf_param_rows[bf_parameters[parameter].param].effect == BF_EFFECT_ENGINE;
        snapshot->values[parameter] = is_shared ? NAN : editor->values[parameter];
    }
    if (editor->history.late_time) {
        snapshot->values[BF_PARAM_WET] = editor->history.late_wet;
        snapshot->values[BF_PARAM_DRY] = editor->history.late_dry;
    }
    for (BfSlot slot = 0; slot < BF_SLOT_COUNT; slot++) {
        snapshot->has_file[slot] = true;
        snapshot->files[slot] = bf_wanted(editor, slot);
    }
}

void bf_history_copy(BfEditor* editor)
{
    BfSide* other = &editor->history.sides[!editor->history.side];
    take_snapshot(editor, &other->parked);
    forget_from(other, 0);
    editor->history.has_other = true;
}

void bf_history_switch(BfEditor* editor, uint32_t side)
{
    BfHistory* history = &editor->history;
    if (side == history->side) {
        return;
    }
    if (!history->has_other) {
        bf_history_copy(editor);
    }
    take_snapshot(editor, &history->sides[history->side].parked);
    history->side = side;
    restore(editor, &history->sides[side].parked);
}

void bf_history_free(BfEditor* editor)
{
    forget_from(&editor->history.sides[0], 0);
    forget_from(&editor->history.sides[1], 0);
}
