#include "plugin/editor/link.h"

#include "dsp/base/clock.h"
#include "dsp/shape/parameters.h"

#include <math.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

void bf_link_set(BfEditor* editor, BfParameter parameter, float value)
{
    value = bf_parameter_clamp(parameter, value);
    if (value != editor->values[parameter]) {
        note_value(editor, parameter, value);
        editor->files.drops_match &= parameter != BF_PARAM_MATCH;
        bf_show_value(editor, parameter, value);
        editor->link.write(editor->link.controller, bf_variant_index(editor->variant, parameter),
                           sizeof value, 0, &value);
    }
}

void bf_link_touch(const BfEditor* editor, BfParameter parameter, bool is_held)
{
    const LV2UI_Touch* touch = editor->link.touch;
    if (touch && touch->touch) {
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

static void send_atom(const BfLink* link, const void* atom, uint32_t size)
{
    link->write(link->controller, BF_INDEX_CONTROL, size, link->protocol.event_transfer, atom);
}

static void send_bare(const BfLink* link, LV2_URID type)
{
    alignas(8) LV2_Atom_Object object;
    send_atom(link, &object, bf_write_bare(&link->protocol, type, &object, sizeof object));
}

void bf_link_send(const BfEditor* editor, BfText text, const char* value)
{
    alignas(8) uint8_t message[BF_MESSAGE_SIZE];
    send_atom(&editor->link, message,
              bf_write_text(&editor->link.protocol, text, value, message, sizeof message));
}

// Moves the slot's cursor to what is about to be asked for.
static bool aim(BfEditor* editor, BfText kind, const char* name)
{
    if (strlen(name) >= BF_TEXT_SIZE) {
        bf_complain(editor, "That file's path is too long");
        return false;
    }
    const BfSlot slot = kind == BF_TEXT_SECOND ? BF_SLOT_SECOND : BF_SLOT_FIRST;
    BfCursor cursor = {.chosen.kind = kind,
                       .is_ours = !editor->history.is_replaying,
                       .awaits_load = strcmp(name, bf_playing(editor, slot).name) != 0};
    snprintf(cursor.chosen.name, BF_TEXT_SIZE, "%s", name);
    note_file(editor, slot, &cursor.chosen);
    editor->files.cursors[slot] = cursor;
    bf_complain(editor, "");
    bf_damage(editor, BF_BOX_WINDOW);
    return true;
}

void bf_link_load(BfEditor* editor, BfText kind, const char* name)
{
    if (aim(editor, kind, name)) {
        bf_link_send(editor, kind, name);
    }
}

void bf_link_inspect(BfEditor* editor, const char* path)
{
    if (aim(editor, BF_TEXT_IR, path)) {
        editor->files.cursors[BF_SLOT_FIRST].awaits_inspection = true;
        bf_link_send(editor, BF_TEXT_INSPECT, path);
    }
}

void bf_link_tick(BfEditor* editor, uint64_t now)
{
    BfLink* link = &editor->link;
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

static void restore_value(BfEditor* editor, const BfSnapshot* snapshot, BfParameter parameter)
{
    if (!isnan(snapshot->values[parameter])) {
        bf_link_change(editor, parameter, snapshot->values[parameter]);
    }
}

static void restore(BfEditor* editor, const BfSnapshot* snapshot)
{
    bf_history_seal(editor);
    editor->history.is_replaying = true;
    editor->files.drops_match = false;
    // Match goes on before a file that needs it comes, and off after that file has gone.
    if (snapshot->values[BF_PARAM_MATCH] > 0) {
        restore_value(editor, snapshot, BF_PARAM_MATCH);
    }
    for (BfSlot slot = 0; slot < BF_SLOT_COUNT; slot++) {
        // A file that failed has left its cursor elsewhere, and its error on show.
        const BfChosen* file = &snapshot->files[slot];
        if (snapshot->has_file[slot] &&
            (strcmp(file->name, bf_wanted(editor, slot).name) != 0 ||
             strcmp(file->name, editor->files.cursors[slot].chosen.name) != 0)) {
            bf_link_load(editor, file->kind, file->name);
        }
    }
    for (BfParameter parameter = BF_FIRST_INPUT; parameter < BF_FIRST_OUTPUT; parameter++) {
        restore_value(editor, snapshot, parameter);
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
