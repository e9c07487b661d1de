// Plays a signal through a player, a stretch at a time, under the real-time guard.
#pragma once

#include "tests/support/player.h"
#include "tests/support/signals.h"

#define RATE 48000U
#define FADE (RATE * BF_FADE_MS / 1000)
#define GRACE (RATE * BF_GRACE_MS / 1000)

typedef struct {
    BfPlayer* player;
    Signal input;
    Signal output;
    size_t at;
    uint32_t call; // frames in each call; 0 for random lengths, with buffers in place
    Random random;
    BfTreatment treatment; // of what is offered
} Rig;

// Owns `input`, and makes a player unless `player` is given.
Rig rig_new(BfPlayer* player, Signal input, uint32_t outputs, uint32_t call);

// The player too, unless `rig->player` has been cleared.
void rig_free(Rig* rig);

// Fails the test if the player does anything that an audio thread must not.
void rig_run(Rig* rig, size_t frames);
void rig_finish(Rig* rig);

// Under the guard too.
void rig_set_live(const Rig* rig, BfLiveSettings settings);

BfEngine* engine_for(const BfResponse* response, uint32_t block, uint32_t latency);

// An engine for 64-frame calls, with no latency.
void rig_offer(const Rig* rig, const BfResponse* response, BfHandOver how);
void rig_offer_plan(const Rig* rig, const BfResponse* response, uint32_t block, uint32_t latency,
                    BfHandOver how);

// One channel that holds a single tap, `delay` frames in.
BfResponse* tap_response(float gain, uint32_t delay);

// One channel at 200 Hz, which starts smoothly.
Signal signal_sine(size_t frames);

// The sharpest bend in channel 0, as a multiple of that in signal_sine() at the same peak level.
// A smooth change of level or phase stays near 1, and a step of 1% of the peak gives 15.
double roughness(const Signal* signal);
#define SMOOTH 2.0

// The mean power of frames [from, to) on channel 0.
double level_db(const Signal* signal, size_t from, size_t to);

// The largest difference of frames [from, to) on channel 0 from the input, delayed and scaled.
float largest_deviation(const Rig* rig, size_t from, size_t to, float gain, uint32_t delay);
#define ROUNDING 1e-6F
