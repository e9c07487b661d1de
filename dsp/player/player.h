// The audio thread's part of a convolver. It swaps engines, and takes the sound this way:
//
//   rotator -> engine -> live stage -> mix with the dry signal, or bypass -> trims -> ceiling
//   -> meters
//
// It has no thread of its own. dsp/convolver/builder.h builds its engines.
#pragma once

#include "dsp/base/head.h"
#include "dsp/base/realtime.h"
#include "dsp/base/status.h"
#include "dsp/engine/engine.h"
#include "dsp/filter/response.h"
#include "dsp/player/gain.h"
#include "dsp/player/live.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BF_MAX_RINGING 4U // replaced engines that ring out at once; fewer if they are heavy
#define BF_GRACE_MS 250U  // past its latency, a replaced engine is heard for at least this long

typedef struct BfPlayer BfPlayer;

// How an engine takes over, from the least urgent to the most. An offer that replaces one which is
// still waiting takes on its urgency.
typedef enum {
    // The same filter under another plan. The input fades over and the old engine rings out, so
    // the sum stays exact. While too many ring, it waits for one to end.
    BF_HAND_OVER_SAME,
    // Another filter: the same fade, but while too many ring, the one with the least sound left is
    // faded out once it has had its grace. Neither kind fades if no frame has passed since a reset,
    // or after silence.
    BF_HAND_OVER_FADE,
    // The next frame is fully filtered and all tails are dropped. It clicks if sound is playing.
    BF_HAND_OVER_AT_ONCE,
} BfHandOver;

// Gains are linear. The dry signal of output o is input o modulo the number of inputs, delayed by
// the latency. Bypass is wet 0 and dry 1; the engine runs on, so coming back is exact.
typedef struct {
    float wet;
    float dry;
    bool bypass;
} BfMix;

typedef struct {
    uint32_t latency; // frames: the plan's and the response's, of the engine that takes the input
    uint32_t engines; // running now: 1 when settled, 0 with no filter
    uint64_t swaps;   // offers that have taken over
    float load;       // of one core, the callback and the workers together, over about a second
    // Samples that were not finite, and were sent as 0. A filter that overflows loses its tail.
    uint64_t overflows;
    uint64_t limited;  // frames that would have passed the ceiling
    float lowest_gain; // that the ceiling has applied; 1 if it never acted
    uint64_t clips;    // samples over full scale, on all outputs, while metering
    // Counts are over all engines since the player was made. The share, the round trip and the
    // slack are those of the engine that takes the input.
    BfEngineStats stats;
} BfPlayerStatus;

// Light: a few small buffers. The wet path is silent until an engine is offered, and the mix is
// wet 1, dry 0. False when out of memory. state.h has its size.
bool bf_player_init(BfPlayer* player, uint32_t rate, uint32_t inputs, uint32_t outputs);

// Frees its engines too. Accepts a zeroed or failed player.
void bf_player_clear(BfPlayer* player);

// The same for a player on its own. Null when out of memory, which the second accepts.
BfPlayer* bf_player_new(uint32_t rate, uint32_t inputs, uint32_t outputs);
void bf_player_free(BfPlayer* player);

// --- The thread that processes, or any other while no process call can run

// `frames` is any number, 0 too, and any input may be the same buffer as any output. A null input
// is silence. Returns true when the status has changed: on the first call, at each swap or
// retirement, and about ten times a second. That is the time to read it, and to ask
// bf_builder_wants_service().
BF_REALTIME bool bf_player_process(BfPlayer* player, const float* const* inputs,
                                   float* const* outputs, size_t frames);

// Says that a call is about to come, so that what it needs first can be on its way from memory.
BF_REALTIME void bf_player_expect(const BfPlayer* player);

// Moves the wet sound, tails included, to these settings, smoothly and with nothing to build. In
// silence they apply at once. Setting what is already set costs little.
BF_REALTIME void bf_player_set_live(BfPlayer* player, const BfLiveSettings* settings);

// Forgets all past input. What is set, and engines that are offered, before the next frame apply at
// once, with no fade.
BF_REALTIME void bf_player_reset(BfPlayer* player);

// --- Any thread, at any time. Setting a value that is already set costs almost nothing.

// Gains move to their new values over BF_FADE_MS and are then exact. One that is not finite is 0.
BF_REALTIME void bf_player_set_mix(BfPlayer* player, BfMix mix);

// No output passes `level`, which is linear: see ceiling.h. 0 is off, as at the start.
BF_REALTIME void bf_player_set_ceiling(BfPlayer* player, float level);

// Turns the inputs of a response that has `harmonics`. bf_builder_turn() calls it.
BF_REALTIME void bf_player_set_head(BfPlayer* player, BfHead head);

// See bf_engine_set_freewheel().
BF_REALTIME void bf_player_set_freewheel(BfPlayer* player, bool freewheel);

// Peaks and clips cost a pass over the audio, so they are measured only when asked for.
BF_REALTIME void bf_player_set_metering(BfPlayer* player, bool metering);

// The largest magnitude on a channel since this was last called for it.
BF_REALTIME float bf_player_take_input_peak(BfPlayer* player, uint32_t input);
BF_REALTIME float bf_player_take_output_peak(BfPlayer* player, uint32_t output);

// This output's part of BfPlayerStatus.clips.
BF_REALTIME uint64_t bf_player_output_clips(const BfPlayer* player, uint32_t output);

BF_REALTIME BfPlayerStatus bf_player_status(const BfPlayer* player);

// True when bf_player_collect() has something to do.
BF_REALTIME bool bf_player_wants_collecting(const BfPlayer* player);

// --- Any thread but the audio thread, at any time. A builder calls these for its player.

// Moves an output to `trim` without a click. Outputs start at gain 1. Fails, and changes nothing,
// on an output that is not there or a value out of range.
BfStatus bf_player_set_trim(BfPlayer* player, uint32_t output, BinfoldTrim trim, BfError* error);

// Says whether the responses that are offered or followed from now on were normalised without the
// live cuts. If so, the player makes up the energy that those take, for which it has to measure
// each response: see correction.h.
void bf_player_set_normalize(BfPlayer* player, bool is_normalized);

// Says likewise whether they have the cuts in their taps. The live cuts leave those alone, and go
// on acting on the tails of others.
void bf_player_set_has_cuts(BfPlayer* player, bool has_cuts);

// Hands over `engine`, which was built from `response`; with both null, the wet path falls silent.
// The newest offer wins. The player owns the engine from here on, even on failure, and frees it
// only after a newer one has been offered. It does not keep `response`.
BfStatus bf_player_offer(BfPlayer* player, BfEngine* engine, const BfResponse* response,
                         BfHandOver how, BfError* error);

// Says that the engine that was last offered, which is not null, now plays `response`.
BfStatus bf_player_follow(BfPlayer* player, const BfResponse* response, BfError* error);

// Frees the engines that have rung out, and pages in the pre-delay's memory once it is used.
void bf_player_collect(BfPlayer* player);
