#include "dsp/load/presets.h"

#include <stdio.h>
#include <string.h>

static const BfPreset presets[] = {
#include "presets.inc"
};

const BfPreset* bf_presets(size_t* count)
{
    *count = sizeof presets / sizeof *presets;
    return presets;
}

const BfPreset* bf_preset_find(const char* name)
{
    for (size_t p = 0; p < sizeof presets / sizeof *presets; ++p) {
        if (strcmp(presets[p].name, name) == 0) {
            return &presets[p];
        }
    }
    return NULL;
}

bool bf_preset_suits(const BfPreset* preset, uint32_t inputs, uint32_t outputs)
{
    char word[32];
    snprintf(word, sizeof word, " %ux%u ", inputs, outputs);
    return strstr(preset->channels, word) != NULL;
}
