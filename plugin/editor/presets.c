#include "plugin/editor/presets.h"

#include "plugin/editor/link.h"

#include <string.h>

const BfPreset* bf_offered_preset(const BfEditor* editor, long index)
{
    size_t count = 0;
    for (const BfPreset* preset = bf_presets(&count); count > 0; preset++, count--) {
        if (bf_preset_suits(preset, editor->variant->inputs, editor->variant->outputs) &&
            index-- == 0) {
            return preset;
        }
    }
    return NULL;
}

long bf_offered_count(const BfEditor* editor)
{
    long count = 0;
    while (bf_offered_preset(editor, count)) {
        count++;
    }
    return count;
}

long bf_offered_current(const BfEditor* editor)
{
    long index = bf_offered_count(editor) - 1;
    while (index >= 0 &&
           strcmp(bf_offered_preset(editor, index)->name, editor->texts[BF_TEXT_PRESET]) != 0) {
        index--;
    }
    return index;
}

void bf_offered_load(BfEditor* editor, long index)
{
    const BfPreset* preset = bf_offered_preset(editor, index);
    const BfPreset* before = bf_preset_find(editor->texts[BF_TEXT_PRESET]);
    // From one reverb to the next the mix is the user's: on a send, dry must stay off.
    if (!preset->wants_dry) {
        bf_link_change(editor, BF_PARAM_DRY, bf_parameters[BF_PARAM_DRY].minimum);
    } else if (!before || !before->wants_dry) {
        bf_link_change(editor, BF_PARAM_DRY, 0);
    }
    bf_link_load(editor, BF_TEXT_PRESET, preset->name);
}
