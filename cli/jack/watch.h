// Notices that a filter's files have changed, and whether they are whole.
//
// It looks at them a few times a second. Unlike inotify, that sees through every way of saving:
// in place, by renaming, by replacing a folder, by moving a symbolic link, or over a network.
#pragma once

#include "dsp/base/status.h"

// Start with zeros.
typedef struct {
    char** paths; // all that the last load opened or looked for, whether it failed or not
    size_t count;
    // Fingerprints of those files.
    uint64_t tried; // as each was just before the load opened it
    uint64_t seen;  // at the last look
    bool is_unread; // the load found them being written
} CliJackWatch;

void cli_jack_watch_clear(CliJackWatch* watch);

// binfold_filter_load(), which also refuses files that are cut short or were being written. From
// here on `watch` follows the files of this load.
BfStatus cli_jack_watch_load(CliJackWatch* watch, BinfoldRequest request, BinfoldFilter** filter,
                             BfError* error);

// True when the files have changed since the load, have kept still since the last call, and are
// not open for writing.
bool cli_jack_watch_poll(CliJackWatch* watch);
