// A running `binfold jack`: the client, its filter, and keeping the two in step.
// Everything here is for the main thread.
#pragma once

#include "cli/groups.h"
#include "cli/jack/client.h"
#include "cli/jack/links.h"
#include "cli/jack/watch.h"
#include "dsp/player/builder.h"

typedef struct {
    CliFilter filter; // the one that plays
    CliBackend backend;
    CliMix mix;
    bool bypass;
    const char* name;
    const char* server;
    CliList connect_in;
    CliList connect_out;
    bool watch;
    bool json;
    bool quiet;
} CliJackSettings;

// Start with zeros and the settings.
typedef struct {
    CliJackSettings settings;
    char* filter_text; // what `settings.filter` points into, unless that is the command line
    CliJackClient client;
    BfBuilder* builder;
    BfBuilder*
        old_builder; // from before a change of sample rate, until the audio thread has left it
    uint32_t rate;   // the builder's
    uint32_t period; // the last that was planned for
    CliJackLinks links_in;
    CliJackLinks links_out;
    uint64_t next_link; // when to try the missing connections again
    CliJackWatch watch;
    uint64_t next_watch;
} CliJackSession;

// Loads the filter, joins the server, starts audio and connects the ports.
BfStatus cli_jack_session_start(CliJackSession* session, BfError* error);

// Once the client is closed; also after a failed start.
void cli_jack_session_end(CliJackSession* session);

// Fades to `filter`, and makes it the one in the settings. A failure changes nothing.
BfStatus cli_jack_session_load(CliJackSession* session, const CliFilter* filter, BfError* error);

// Reads the filter again, and warns if that fails.
void cli_jack_session_reload(CliJackSession* session);

// Applies the gains and the bypass in the settings.
void cli_jack_session_mix(const CliJackSession* session);

// Follows the server, the device and the files. To be called about ten times a second, and when
// the client wakes. Fails when the session cannot go on.
BfStatus cli_jack_session_follow(CliJackSession* session, BfError* error);
