// The audio thread's part of a convolver. It swaps engines, and takes the sound this way:
//
//   rotator -> engine -> live stage -> mix with the dry signal, or bypass -> trims -> ceiling
//   -> meters
//
// It has no thread of its own. dsp/convolver/builder.h builds its engines.
#pragma once

#include "dsp/base/head.h"
#include "dsp/player/state.h"

// Gains are linear. The dry signal of output o is input o modulo the number of inputs, delayed by
// the latency. Bypass is wet 0 and dry 1; the engine runs on, so coming back is exact.
typedef struct {
    float wet;
    float dry;
    bool bypass;
} BfMix;

// Light: a few small buffers. The wet path is silent until an engine is offered, and the mix is
// wet 1, dry 0. False when out of memory.
bool bf_player_init(BfPlayer* player, uint32_t rate, uint32_t inputs, uint32_t outputs);

// Frees its engines too. Accepts a zeroed or failed player.
void bf_player_clear(BfPlayer* player);

// --- The thread that processes, or any other while no process call can run

// `frames` is any number, 0 too, and any input may be the same buffer as any output. A null input
// is silence. Returns true when the status has changed: on the first call, at each swap or
// retirement, and about ten times a second. That is the time to read it, and to ask
// bf_builder_wants_service().
BF_REALTIME bool bf_player_process(BfPlayer* player, const float* const* inputs,
                                   float* const* outputs, size_t frames);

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

// As binfold_take_meter() and binfold_state().
BF_REALTIME BinfoldMeter bf_player_take_meter(BfPlayer* player, uint32_t channel);
BF_REALTIME BinfoldState bf_player_status(const BfPlayer* player);

// True when bf_player_collect() has something to do.
BF_REALTIME bool bf_player_wants_collecting(const BfPlayer* player);

// --- Any thread but the audio thread, at any time. A builder calls these for its player.

// Moves an output to `trim` without a click. Outputs start at gain 1. Fails, and changes nothing,
// on an output that is not there or a value out of range.
BfStatus bf_player_set_trim(BfPlayer* player, uint32_t output, BinfoldTrim trim, BfError* error);

// Hands over `engine`, which was built from `response`; with both null, the wet path falls silent.
// The newest offer wins. The player owns the engine from here on, even on failure, and frees it
// only after a newer one has been offered. It does not keep `response`.
BfStatus bf_player_offer(BfPlayer* player, BfEngine* engine, const BfResponse* response,
                         BfTreatment treatment, BfHandOver how, BfError* error);

// Says that the engine that was last offered, which is not null, now plays `response`.
BfStatus bf_player_follow(BfPlayer* player, const BfResponse* response, BfTreatment treatment,
                          BfError* error);

// Frees the engines that have rung out, and pages in the pre-delay's memory once it is used.
void bf_player_collect(BfPlayer* player);
