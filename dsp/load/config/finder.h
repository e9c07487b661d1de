// The files that a config names: where they are, and each sound read once.
#pragma once

#include "dsp/load/sound.h"
#include "dsp/load/text/words.h"

typedef struct {
    BfLoader* loader;
    const char* homes[3]; // the folders that relative names start from, in order
    const char* folder;   // from /cd, or ""
    void* sounds;         // a tsearch() tree
} BfFinder;

// `config_path` is null for a preset.
BfStatus bf_finder_open(BfLoader* loader, const char* config_path, BfFinder* finder);
void bf_finder_close(BfFinder* finder);

// An empty folder is the config's own.
BfStatus bf_finder_change_folder(BfFinder* finder, const BfName* name);

// A name that leads nowhere is also tried as Windows would mean it, without its folders if it
// starts from a drive, and without the words at its end.
BfStatus bf_finder_locate(BfFinder* finder, const BfName* name, BfLocation* location);

// The channels of the file, which must not be a config.
BfStatus bf_finder_get(BfFinder* finder, const BfName* name, const BfSound** sound);
