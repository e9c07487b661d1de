// Where a filter comes from, in a form that can be read again at any time.
#pragma once

#include "cli/filter.h"
#include "cli/jack/osc.h"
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

typedef struct CliJackSource CliJackSource;

// `filter` is from the command line, whose strings last. Null when out of memory.
CliJackSource* cli_jack_source_new(const CliFilter* filter);

// What `load TEXT` means while `base` plays: a whole new filter if `text` is options, and else
// `base` with that file in place of its --ir files. Relative paths in `text` are taken from
// `folder`, unless that is null.
BfStatus cli_jack_source_derive(CliJackSource* base, const char* text, const char* folder,
                                CliJackSource** source, BfError* error);

// Accepts null.
void cli_jack_source_free(CliJackSource* source);

CliFilter* cli_jack_source_filter(CliJackSource* source);
CliJackWatch* cli_jack_source_watch(CliJackSource* source);
BinfoldKept* cli_jack_source_kept(CliJackSource* source); // two, as of when it last played

// The angles that its options give. They count once: it has none after it got the values that it
// plays with.
CliJackTurn cli_jack_source_turn(const CliJackSource* source);
void cli_jack_source_set_values(CliJackSource* source, const BinfoldValues* values);

// For messages: its first file, or its preset.
const char* cli_jack_source_name(const CliJackSource* source);
