// The options of `binfold render`.
#pragma once

#include "cli/audio/container.h"
#include "cli/audio/pass.h"

typedef struct {
    CliPassOptions pass;
    CliSampleFormat format;
    const char* list;       // --batch, or null
    const char* folder;     // --out-dir, or null
    const char* track_file; // or null
    uint32_t cache_mebibytes;
    bool keeps_folders;
    bool skips_existing;
    bool is_gapless;
    bool keeps_loudness;
} CliRenderOptions;
