#include "plugin/editor/presets.h"

#include "dsp/base/number.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

// A room's description gives its decay time, as its first number.
static double size_of(const BfPreset* preset)
{
    char number[16] = "";
    double seconds = 0;
    sscanf(preset->description, "%*[^0-9]%15[0-9.]", number);
    return preset->wants_dry && bf_parse_number(number, &seconds) ? seconds : INFINITY;
}

static bool suits(const BfEditor* editor, const BfPreset* preset)
{
    return bf_preset_suits(preset, editor->variant->inputs, editor->variant->outputs);
}

// How many come before it; all of them for null.
static long rank_of(const BfEditor* editor, const BfPreset* preset)
{
    size_t count = 0;
    long rank = 0;
    for (const BfPreset* other = bf_presets(&count); count > 0; other++, count--) {
        rank += suits(editor, other) && (!preset || size_of(other) < size_of(preset) ||
                                         (size_of(other) == size_of(preset) && other < preset));
    }
    return rank;
}

long bf_offered_count(const BfEditor* editor)
{
    return rank_of(editor, NULL);
}

const BfPreset* bf_offered_preset(const BfEditor* editor, long index)
{
    size_t count = 0;
    for (const BfPreset* preset = bf_presets(&count); count > 0; preset++, count--) {
        if (suits(editor, preset) && rank_of(editor, preset) == index) {
            return preset;
        }
    }
    return NULL;
}

long bf_offered_index(const BfEditor* editor, const char* name)
{
    const BfPreset* preset = bf_preset_find(name);
    return preset && suits(editor, preset) ? rank_of(editor, preset) : -1;
}
