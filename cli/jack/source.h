// Where a filter comes from, in a form that can be read again at any time.
#pragma once

#include "cli/filter.h"
#include "cli/jack/watch.h"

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

// For messages: its first file, or its preset.
const char* cli_jack_source_name(const CliJackSource* source);
