// The options of a live client.
#pragma once

#include "cli/filter.h"
#include "cli/jack/osc.h"

#define CLI_JACK_SYSTEM "system"

// The command line.
typedef struct {
    CliFilter filter;
    const char* name;
    const char* server;
    const char* card;
    const char* osc;
    CliJackAxes inverted;
    CliList connect_in;
    CliList connect_out;
    bool is_full_range;
    bool reconnect;
    bool watch;
    bool json;
    bool quiet;
} CliJackSettings;

extern const CliGroup cli_jack_groups[];

// Fills settings of zeros, which then point into `arguments`.
BfStatus cli_jack_read_settings(CliJackSettings* settings, CliArguments arguments, BfError* error);

// What a port is to be connected to.
typedef struct {
    char* name;      // null for nothing
    uint32_t number; // of the audio port of the client `name`, from 1; 0 if that is a port's name
} CliJackTarget;

// For each input or output: from the options, or else from the filter's config. The caller
// frees the names, after a failure too.
BfStatus cli_jack_choose_targets(const CliJackSettings* settings, bool are_outputs,
                                 const BinfoldFilterInfo* filter, CliJackTarget* targets,
                                 BfError* error);
