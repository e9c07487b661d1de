// From a file's name to the file: "{rate}", the front end's say, and configs that read configs.
#pragma once

#include "dsp/load/loader.h"

// In the loader's memory.
typedef struct {
    const char* path;
    const char* name; // as BinfoldLocate gets it
    uint32_t rate;    // what "{rate}" stands for in the path, or 0
} BfLocation;

// Whether there is something at `path`, at any rate if it has "{rate}".
bool bf_exists_at_some_rate(const char* path);

// Settles which file is read for `name`, which was found or first looked for at `path`. A file that
// is missing is no failure yet: opening it gives the system's own reason.
BfStatus bf_locate(BfLoader* loader, const char* name, const char* path, BfLocation* location);

// Makes `nesting` the loader's, until bf_leave_config(). Fails on a config that is already being
// read, and on too many.
BfStatus bf_enter_config(BfLoader* loader, const BfLocation* location, BfNesting* nesting);
void bf_leave_config(BfLoader* loader);
