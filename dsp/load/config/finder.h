// The files that a config names: where they are, and each sound read once.
#pragma once

#include "dsp/load/sound.h"
#include "dsp/load/text/words.h"

#define BF_SOUND_LISTS 251U

typedef struct BfKnownSound BfKnownSound;

typedef struct {
    BfLoader* loader;
    const char* homes[3];                 // the folders that relative names start from, in order
    const char* folder;                   // from /cd, or ""
    BfKnownSound* sounds[BF_SOUND_LISTS]; // by inode, in the loader's memory
} BfFinder;

// Reports the config as a source. With no `format` it is a preset, and else `name` is its path.
BfStatus bf_finder_open(BfLoader* loader, const char* name, const char* format, BfFinder* finder);

// An empty folder is the config's own.
BfStatus bf_finder_change_folder(BfFinder* finder, const BfName* name);

// A name that leads nowhere is also tried as Windows would mean it, without its first folders if
// it is from another machine, and without the words at its end.
BfStatus bf_finder_locate(BfFinder* finder, const BfName* name, BfLocation* location);

// The channels of the file, which must not be a config. After a failure the finder is spent.
BfStatus bf_finder_get(BfFinder* finder, const BfName* name, const BfSound** sound);
