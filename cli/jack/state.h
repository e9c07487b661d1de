// A running `binfold jack`: the client, its filters, and keeping the two in step.
//
//   main thread     signals, commands and answers. It waits for nothing but `state_lock`.
//   loading runner  reads files: the start, loads, `set`, --watch, and a new sample rate.
//   tending runner  switches, and follows the server's period, ports and life.
//
// `engine_lock` may be held for as long as an engine takes to build or the server to answer, and
// is taken first. `state_lock` is only ever held for a moment.
#pragma once

#include "cli/filter.h"
#include "cli/jack/client.h"
#include "cli/jack/desk.h"
#include "cli/jack/links.h"
#include "cli/jack/osc.h"
#include "cli/jack/runner.h"
#include "cli/jack/source.h"

#define CLI_JACK_MOST_SLOTS 16
#define CLI_JACK_LONGEST_SLOT_NAME 63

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

// What is known of a filter that has been read.
typedef struct {
    uint32_t rate;
    uint32_t taps;
    double headroom_db; // that was taken off it
    double gain_db[2];  // of its files
    BinfoldKept kept[2];
    bool turns; // with the head
    BinfoldBand bands[BF_MAX_CHANNELS];
} CliJackFacts;

// A place for a filter, which plays or is ready to.
typedef struct {
    // Written by the loading runner under both locks.
    char name[CLI_JACK_LONGEST_SLOT_NAME + 1]; // empty while the place is free
    CliJackSource* source;
    CliJackFacts facts;

    // The loading runner's own.
    CliJackSource* failed; // another that was asked for since, which --watch follows too
    uint32_t tried_rate;
} CliJackSlot;

// The filter that the loading runner is putting into a slot.
typedef struct {
    CliJackSource* source;
    bool is_new;      // it has just been read
    bool is_measured; // it has been shaped, and these are its facts
    CliJackFacts facts;
} CliJackArrival;

// Start with cli_jack_session_start() on zeros and the settings.
struct CliJackSession {
    CliJackSettings settings;
    int wake; // an eventfd for the main thread
    CliJackRunner loading;
    CliJackRunner tending;
    atomic_bool has_started; // nothing below may be used by others before the start has set this
    atomic_bool is_loading;
    char* name;        // as the server first gave it
    char* wanted_name; // from the command line or the config; may be null
    char* server;      // likewise
    uint64_t next_watch;
    CliJackArrival arrival;

    pthread_mutex_t engine_lock;
    CliJackClient client;
    CliJackLinks links_in;
    CliJackLinks links_out;
    uint64_t next_link; // when to try the missing connections again
    uint64_t next_join; // and the server

    CliJackSlot slots[CLI_JACK_MOST_SLOTS];
    CliJackSlot* playing; // written under both locks

    pthread_mutex_t state_lock;
    CliJackDesk desk;
    CliJackHead head; // only the main thread writes these two
    CliJackOscCounts osc_counts;
    bool is_joined;
    BfStatus fate; // not BF_OK once the session cannot go on
    BfError cause;
};
