#include "plugin/editor/history.h"

#include "dsp/shape/parameters.h"
#include "plugin/editor/link.h"

#include <math.h>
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

void bf_history_note_value(BfEditor* editor, BfParameter parameter, float value)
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

void bf_history_note_file(BfEditor* editor, BfSlot slot, const BfChosen* chosen)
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
