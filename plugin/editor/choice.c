#include "plugin/editor/choice.h"

#include "dsp/filter/character.h"
#include "plugin/editor/link.h"
#include "plugin/editor/values.h"

#include <string.h>

#define GENTLE_SLOPE 12.0F
#define MOST_RISE_DB 6.0F // that the editor brings about by turning Match off

static void soften_slope(BfEditor* editor)
{
    if (bf_is_idle(editor, BF_PARAM_LOWCUT) && bf_is_idle(editor, BF_PARAM_HIGHCUT) &&
        editor->values[BF_PARAM_SLOPE] == bf_parameters[BF_PARAM_SLOPE].initial) {
        bf_link_change(editor, BF_PARAM_SLOPE, GENTLE_SLOPE);
    }
}

// Match must not outlast the reverb or cabinet that it was on for. But that one plays on if the
// next fails to load, so this waits for the facts.
static void plan_to_drop_match(BfEditor* editor)
{
    editor->files.drops_match |=
        editor->values[BF_PARAM_MATCH] > 0 && editor->facts.character != BF_CHARACTER_OTHER;
}

void bf_choice_follow(BfEditor* editor)
{
    if (editor->files.drops_match && editor->facts.character == BF_CHARACTER_OTHER &&
        editor->facts.match_db > -MOST_RISE_DB) {
        bf_link_change(editor, BF_PARAM_MATCH, 0);
    }
}

void bf_choose_file(BfEditor* editor, BfSlot slot, const char* path)
{
    if (slot == BF_SLOT_FIRST && path[0]) {
        bf_link_inspect(editor, path);
        return;
    }
    if (slot == BF_SLOT_FIRST && !editor->texts[BF_TEXT_SECOND][0]) {
        plan_to_drop_match(editor);
    }
    bf_link_load(editor, bf_slot_text(slot), path);
}

void bf_choice_inspected(BfEditor* editor, const char* path)
{
    BfCursor* cursor = &editor->files.cursors[BF_SLOT_FIRST];
    if (!cursor->awaits_inspection || strcmp(path, cursor->chosen.name) != 0) {
        return;
    }
    cursor->awaits_inspection = false;
    // The level of a set of directions is as much an accident as that of a reverb.
    if (editor->facts.inspected == BF_CHARACTER_OTHER && !bf_has_head(editor)) {
        plan_to_drop_match(editor);
    } else {
        editor->files.drops_match = false;
        bf_link_change(editor, BF_PARAM_MATCH, 1);
        soften_slope(editor);
    }
    bf_link_send(editor, BF_TEXT_IR, path);
}

void bf_choose_preset(BfEditor* editor, const BfPreset* preset)
{
    BfFiles* files = &editor->files;
    const BfChosen last = bf_wanted(editor, BF_SLOT_FIRST);
    const BfPreset* before = last.kind == BF_TEXT_PRESET ? bf_preset_find(last.name) : NULL;
    // Among reverbs the mix is the user's: on a send, Dry must stay off.
    if (before ? before->wants_dry : editor->facts.character == BF_CHARACTER_REVERB) {
        files->reverb_dry = editor->values[BF_PARAM_DRY];
    }
    bf_link_change(editor, BF_PARAM_DRY,
                   preset->wants_dry ? files->reverb_dry : bf_parameters[BF_PARAM_DRY].minimum);
    if (preset->wants_dry) {
        files->drops_match = false;
        soften_slope(editor);
    } else {
        plan_to_drop_match(editor);
    }
    bf_link_load(editor, BF_TEXT_PRESET, preset->name);
}
