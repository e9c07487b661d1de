// What live front ends share off the audio thread: keeps the loaded filter, and builds engines for
// a player whenever the filter, the period, the latency, the back end or the device changes.
//
// It has no thread of its own. Unless a function says otherwise, any thread but the audio thread
// may call it, one at a time, while the audio thread runs the player.
#pragma once

#include "dsp/backend/backend.h"
#include "dsp/base/realtime.h"
#include "dsp/base/status.h"
#include "dsp/player/player.h"
#include "dsp/response/load.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct BfDeck BfDeck;

// As in BfBuildRequest.
typedef struct {
    BfBackendKind backend;
    uint32_t block; // the nominal call length; not 0
    uint32_t latency;
    uint32_t threads;
    int worker_priority;
} BfDeckSettings;

// The newest engine that was built, which the player may not have taken yet.
typedef struct {
    BfChoice choice;
    BfPlan plan;
    uint32_t latency; // the plan's and the response's
} BfDeckState;

typedef struct {
    bool is_warning;
    char text[1200]; // no newline
} BfNews;

// Light: starts no thread or process. `device` is as for bf_backend_new(). Null when out of memory.
BfDeck* bf_deck_new(uint32_t rate, uint32_t inputs, uint32_t outputs, int device);

// Frees the player too, so audio must have stopped. Accepts null.
void bf_deck_free(BfDeck* deck);

// The same for the deck's whole life.
BF_REALTIME BfPlayer* bf_deck_player(const BfDeck* deck);

// Builds an engine for what bf_load() gave and offers it to the player. The deck owns `loaded` from
// here on, even on failure, which changes nothing. The rate and the channels must be the deck's.
BfStatus bf_deck_play(BfDeck* deck, BfLoaded* loaded, const BfDeckSettings* settings,
                      BfHandOver how, BfError* error);

// Drops the filter: the wet path is silent until the next bf_deck_play().
BfStatus bf_deck_silence(BfDeck* deck, BfHandOver how, BfError* error);

// Moves the filter to other settings, inaudibly unless the latency changes. It reads no file, and
// does nothing if they are the same or there is no filter. A failure changes nothing.
BfStatus bf_deck_replan(BfDeck* deck, const BfDeckSettings* settings, BfError* error);

// True when bf_deck_service() has work to do. Any thread, at any time.
BF_REALTIME bool bf_deck_wants_service(const BfDeck* deck);

// Frees engines that have rung out, and moves to a device that has become ready or is due another
// try. Returns true with something to tell the user, once: that the device took over, failed or
// cannot be had, or that the load is too much. Call it until it returns false.
bool bf_deck_service(BfDeck* deck, BfNews* news);

// Both are null with no filter. What is loaded lasts until the filter is replaced or dropped; the
// state is updated in place.
const BfLoaded* bf_deck_loaded(const BfDeck* deck);
const BfDeckState* bf_deck_state(const BfDeck* deck);
