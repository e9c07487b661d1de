// A running `binfold jack`: the client, its filters, and keeping the two in step.
//
//   main thread     signals, commands and answers. It waits for nothing but `state_lock`.
//   loading runner  reads files: the start, loads, `set`, --watch, and a new sample rate.
//   tending runner  switches, and follows the server's period, ports and life.
//
// `engine_lock` may be held for as long as an engine takes to build or the server to answer, and
// is taken first. `state_lock` is only ever held for a moment.
#pragma once

#include "cli/jack/client.h"
#include "cli/jack/runner.h"
#include "cli/jack/settings.h"
#include "cli/jack/source.h"

#define CLI_JACK_MOST_SLOTS 16
#define CLI_JACK_LONGEST_SLOT_NAME 63

// What joins a session to a server. All but the last is called under `engine_lock`.
typedef struct {
    // Never starts a server. Sets the client's rate and period, and the first time the session's
    // name.
    BfStatus (*open)(CliJackSession* session, BfError* error);
    // Once, when the ports have their names: settles the client's wires.
    BfStatus (*wire)(CliJackSession* session, const BinfoldFilterInfo* filter, BfError* error);
    // Makes the ports and starts audio.
    BfStatus (*start)(CliJackSession* session, BfError* error);
    // Keeps the connections up, and tells the server the convolver's latency.
    void (*tend)(CliJackSession* session, uint32_t latency);
    // Stops audio, if it runs. False if the library does not return: its threads may then still use
    // the session.
    bool (*close)(CliJackSession* session);
    int (*priority)(const CliJackSession* session); // of the audio thread, or 0
    void (*report)(const BfError* cause);           // of the session's failure; may be null
    // The rates at which a filter that follows the rate is kept ready; zeros for none.
    uint32_t spare_rates[CLI_JACK_MOST_SPARES];
} CliJackDriver;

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

// Start with cli_jack_session_start() on zeros, the settings and the driver.
struct CliJackSession {
    CliJackSettings settings;
    const CliJackDriver* driver;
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
    uint64_t next_join;                   // when to try the server again
    bool is_remembered;                   // it has written a crossover down
    uint64_t edition;                     // counts the changes of what plays
    bool has_tried[CLI_JACK_MOST_SPARES]; // to make that spare of this edition

    CliJackSlot slots[CLI_JACK_MOST_SLOTS];
    CliJackSlot* playing; // written under both locks

    pthread_mutex_t state_lock;
    CliJackDesk desk;
    CliJackHead head; // only the main thread writes these two
    CliJackOscCounts osc_counts;
    bool is_joined;
    BfError misfit; // why the driver connects no output; or empty
    BfStatus fate;  // not BF_OK once the session cannot go on
    BfError cause;
};
