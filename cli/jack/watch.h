// Notices that a filter's files have changed.
//
// It looks at them a few times a second. Unlike inotify, that sees through every way of saving:
// in place, by renaming, by replacing a folder, by moving a symbolic link, or over a network.
#pragma once

#include "dsp/load/load.h"

// Start with zeros. Each field is a fingerprint.
typedef struct {
    uint64_t tried; // the files as they were when last read, well or not
    uint64_t seen;  // at the last look
} CliJackWatch;

// Changes when any file that `loaded` came from does. Accepts null.
uint64_t cli_jack_fingerprint(const BfLoaded* loaded);

// True, once, when the files have changed and have then kept still from one call to the next.
bool cli_jack_watch_poll(CliJackWatch* watch, const BfLoaded* loaded);
