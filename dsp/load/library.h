// The files that a config names: where they are, and each one read once.
#pragma once

#include "dsp/load/sound.h"

typedef struct {
    BfLoader* loader;
    const char* homes[3]; // the folders that relative names start from, in order
    const char* folder;   // from /cd, or ""
    void* sounds;         // a tsearch() tree
} BfLibrary;

// `config_path` is null for a preset.
BfStatus bf_library_open(BfLoader* loader, const char* config_path, BfLibrary* library);
void bf_library_close(BfLibrary* library);

// In both, `name` is as the config's language reads it. `written` is the same as it stands in the
// file, for a name with Windows' backslashes. An empty folder is the config's own.
BfStatus bf_library_change_folder(BfLibrary* library, const char* name, const char* written);
BfStatus bf_library_get(BfLibrary* library, const char* name, const char* written,
                        const BfSound** sound);
