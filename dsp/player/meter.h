// The figures that the audio thread keeps for other threads to read: load, counts and peaks.
#pragma once

#include "dsp/base/limits.h"
#include "dsp/engine/engine.h"

#include <stdatomic.h>

// Reading the clock twice is a large part of a short callback, so only some calls are timed.
typedef struct {
    uint64_t nanoseconds;
    uint64_t frames;
} BfTimedCalls;

typedef struct {
    // The audio thread's own.
    BfEngineStats retired; // the counts of engines that no longer run, and the gaps
    uint64_t worker_time;  // when last published
    float average;
    float weight; // of the average, which starts from nothing: rises to 1
    bool was_playing;

    // A BinfoldState, word by word, so that neither side ever waits.
    _Atomic uint64_t state[sizeof(BinfoldState) / sizeof(uint64_t)];

    _Atomic float input_peaks[BF_MAX_CHANNELS];
    _Atomic float output_peaks[BF_MAX_CHANNELS];
    _Atomic uint64_t output_clips[BF_MAX_CHANNELS];
} BfPlayerMeter;

// Adds the counts in `more` to those in `sum`.
BF_REALTIME void bf_meter_count(BfEngineStats* sum, const BfEngineStats* more);

// Counts a gap if `engine`, which has the input or is null, is broken and the last one seen was
// not.
BF_REALTIME void bf_meter_watch(BfPlayerMeter* meter, const BfEngine* engine);

// Takes `frames` of audio into the load, of which `timed` is a sample. `worker_time` is the total.
BF_REALTIME void bf_meter_update_load(BfPlayerMeter* meter, BfTimedCalls timed, uint64_t frames,
                                      uint64_t worker_time, uint32_t rate);

// `state`, with the load and what `stats` say.
BF_REALTIME void bf_meter_publish(BfPlayerMeter* meter, BinfoldState state,
                                  const BfEngineStats* stats);

BF_REALTIME BinfoldState bf_meter_read(const BfPlayerMeter* meter);

// Raise the peaks, and count the outputs' clips. An input may be null.
BF_REALTIME void bf_meter_inputs(BfPlayerMeter* meter, const float* const* inputs, uint32_t count,
                                 uint32_t frames);
BF_REALTIME void bf_meter_outputs(BfPlayerMeter* meter, float* const* outputs, uint32_t count,
                                  uint32_t frames);
