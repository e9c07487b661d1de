// Runs a plan: streams audio through a response, in calls of any length.
#pragma once

#include "dsp/base/realtime.h"
#include "dsp/base/status.h"
#include "dsp/base/thread.h"
#include "dsp/engine/options.h"
#include "dsp/filter/response.h"
#include "dsp/plan/plan.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct BfEngine BfEngine;

// Counts are since the engine was made.
typedef struct {
    uint64_t late;        // jobs that were not ready when their output was due
    uint64_t bad_samples; // NaNs and infinities that were read as 0
    uint64_t worker_time; // nanoseconds that the workers were busy
    uint64_t device_jobs; // whose output came from the device
    uint32_t failovers;   // stages that the CPU took over
    float device_share;   // of the filter's length, now: 0 to 1
    float round_trip;     // seconds, lately, on the device stage with the least slack; or 0
    float slack;          // seconds, of that stage; or 0
} BfEngineStats;

// Precomputes all spectra and joins the pool of threads; keeps neither `response` nor `plan`.
// Refuses a plan that is over the memory budget. The response's `after` gets a plan of its own, on
// the CPU and with no latency, and no switch changes it.
BfStatus bf_engine_new(const BfResponse* response, const BfPlan* plan,
                       const BfEngineOptions* options, BfEngine** engine, BfError* error);

// Waits for the workers, so not on the audio thread. Accepts null.
void bf_engine_free(BfEngine* engine);

// Writes the convolution, delayed by the plan's latency, over `outputs`. `frames` is any number,
// and any input may be the same buffer as any output. A null input, or null for all of them, is
// silence. The caller's floating-point mode is kept. Returns false, and silence from then on, only
// when a device with no standby has failed.
BF_REALTIME bool bf_engine_process(BfEngine* engine, const float* const* inputs,
                                   float* const* outputs, size_t frames);

// Forgets all past input, without waiting for anything. Not at the same time as a process call.
// An offline plan starts its blocks anew too, and so gives the very samples of a new engine.
BF_REALTIME void bf_engine_reset(BfEngine* engine);

// Says that calls are not paced by a clock: waiting is not counted as lateness, and a device gets
// many seconds instead of its slack. Offline plans start so. Not at the same time as a process
// call.
BF_REALTIME void bf_engine_set_freewheel(BfEngine* engine, bool freewheel);

// True when the tail has rung out: silence in gives exact zeros out, at almost no cost.
// For the thread that processes.
BF_REALTIME bool bf_engine_is_silent(const BfEngine* engine);

// These three may be called from any thread.
BF_REALTIME const BfPlan* bf_engine_plan(const BfEngine* engine);
BF_REALTIME BfEngineStats bf_engine_stats(const BfEngine* engine);
// Why the device was first given up, or null.
BF_REALTIME const char* bf_engine_device_failure(const BfEngine* engine);

// --- A movable engine's bank. Any thread but the audio thread, one at a time, while that runs.

// Switches from `before`, which is the response that the engine was made with or last switched to,
// to `after`, which has the same channels and sounds for no longer than the plan's reach. Only
// stages whose taps differ are transformed, and neither response is kept. A failure changes
// nothing.
//
// Each stage that differs begins to fade with the next job that it submits, and the head with its
// next block. The fade takes `fade_frames` of its output, by bf_fade_weight(). A stage that is in a
// fade finishes it first, and one whose unplayed jobs hold four replaced sets plays one out; it
// then goes to the newest response. One that has had no sound since a reset, or since the engine
// fell silent, switches with no fade.
BfStatus bf_engine_switch(BfEngine* engine, const BfResponse* before, const BfResponse* after,
                          uint32_t fade_frames, BfError* error);

// The same for taps whose energy may lie elsewhere in time. If early new taps and late old ones
// would together be too loud or too faint, every stage holds its fade until the last can begin. The
// output then goes straight from one filter's to the other's.
BfStatus bf_engine_move(BfEngine* engine, const BfResponse* before, const BfResponse* after,
                        uint32_t fade_frames, BfError* error);

// True until such a fade has begun: a switch made meanwhile would reach only some stages in time.
// Also true while the engine sounds and has no room.
bool bf_engine_is_holding(BfEngine* engine);

// False while a stage on a device holds all the sets that its plan has room for. A switch to other
// taps must then wait for some to be played out. It collects first.
bool bf_engine_has_room(BfEngine* engine);

// Frees the spectra that no job needs any more.
void bf_engine_collect(BfEngine* engine);

// A new `worker_priority`, while the engine may be playing. Not on the audio thread.
void bf_engine_set_priority(BfEngine* engine, int priority);

// It is silent for want of a device. For the thread that processes.
BF_REALTIME bool bf_engine_is_broken(const BfEngine* engine);
