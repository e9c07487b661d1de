// The files that a config names: where they are, and each one read once.
#pragma once

#include "dsp/load/sound.h"

typedef struct {
    BfLoader* loader;
    const char* homes[3]; // the folders that relative names start from, in order
    const char* folder;   // from /cd, or ""
    void* sounds;         // a tsearch() tree
} BfFinder;

// `config_path` is null for a preset.
BfStatus bf_finder_open(BfLoader* loader, const char* config_path, BfFinder* finder);
void bf_finder_close(BfFinder* finder);

// In both, `name` is as the config's language reads it. `written` is the same as it stands in the
// file, for a name with Windows' backslashes. An empty folder is the config's own.
BfStatus bf_finder_change_folder(BfFinder* finder, const char* name, const char* written);
BfStatus bf_finder_get(BfFinder* finder, const char* name, const char* written,
                       const BfSound** sound);
