// The one interface between the engine and whatever computes a stage.
//
// For step s of a stage with block B, every executor does the same three things:
//
//  1. Transform each input's block, zero-padded, into the delay line:
//         X[m] = sum over t < B of x[t] * e^(-2 pi i (2m + 1/2) t / 2B),   m < B
//     These are bins half-way between those of the usual 2B-point transform. They take one complex
//     FFT of B points with no real-to-complex pass, and none is special as DC and Nyquist are.
//     The order in which bins are kept is the executor's own.
//  2. For each output, sum the products that dsp/plan/runs.h lists.
//  3. Transform back. The real part plus the overlap kept from step s - 1 is the output, and
//     minus the imaginary part is the overlap for step s + 1.
//
// A movable stage holds several sets of spectra, which share the delay line. During a fade, a job
// does 2 and 3 for two of them, and mixes their outputs.
#pragma once

#include "dsp/base/realtime.h"
#include "dsp/base/status.h"
#include "dsp/filter/response.h"
#include "dsp/plan/plan.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BF_MAX_SETS 8U // that a stage holds at once
#define BF_NO_SET UINT32_MAX

// A set of spectra, as one job uses it.
typedef struct {
    uint8_t set;
    uint8_t side; // 0 or 1: where its overlap is kept. The two sets of a fade differ in this
    // No overlap has been kept for it, so the step before the job's first is done again.
    bool is_fresh;
} BfSetUse;

// All that a job needs beside its input. With only `history` set, it uses set 0 as the last job
// did.
typedef struct {
    // How many steps before the job count, up to `partitions`. Older steps are silence, and with 0
    // so is the overlap: this is how a reset forgets without clearing.
    uint32_t history;
    uint32_t fade_frames; // the whole fade's; 0 if there is none, and then `from` means nothing
    int32_t faded;        // frames of the fade before the job's first; negative if it begins later
    BfSetUse to;
    BfSetUse from;
    // Jobs to go until every sum that a tier makes ahead is there again. Such sums are of one set,
    // so during a fade this is BF_MAX_BATCH and none is made.
    uint8_t unready;
} BfJobNote;

// The weight of `to` at a frame of a fading job; `from` has the rest. It is an S-curve, and exactly
// 1 from the fade's last frame on.
static inline float bf_fade_weight(const BfJobNote* note, uint32_t frame)
{
    const int32_t done = note->faded + (int32_t)frame + 1;
    const float x = done <= 0                           ? 0
                    : done < (int32_t)note->fade_frames ? (float)done / (float)note->fade_frames
                                                        : 1;
    return x * x * (3 - 2 * x);
}

// A stage's audio: rings of jobs, which the engine owns. Jobs are numbered from 0, and job j is
// steps j * steps onwards. A slot is its channels one after another, `span` frames each.
typedef struct {
    uint32_t inputs;
    uint32_t outputs;
    uint32_t span;         // steps * block
    uint32_t input_slots;  // more than `output_slots` where old input is kept for a take-over
    uint32_t output_slots; // also the most jobs that are submitted and not yet collected
    float* input;
    float* output;
    BfJobNote* notes; // for each input slot
} BfSlots;

static inline float* bf_slots_input(const BfSlots* slots, uint64_t job)
{
    return slots->input + (size_t)(job % slots->input_slots) * slots->inputs * slots->span;
}

static inline float* bf_slots_output(const BfSlots* slots, uint64_t job)
{
    return slots->output + (size_t)(job % slots->output_slots) * slots->outputs * slots->span;
}

static inline BfJobNote* bf_slots_note(const BfSlots* slots, uint64_t job)
{
    return slots->notes + job % slots->input_slots;
}

typedef enum {
    BF_JOB_PENDING,
    BF_JOB_DONE,
    BF_JOB_FAILED, // for good: this executor does no more
} BfJobState;

// An implementation starts its own struct with this one. One thread at a time calls it, but for
// `load` and `drop`, which one other thread may call meanwhile.
typedef struct BfExecutor BfExecutor;
struct BfExecutor {
    // The job's input and note are in the slots. Jobs come in order, with none left out.
    void (*submit)(BfExecutor* executor, uint64_t job);

    // Asks for the oldest job not yet collected, waiting until bf_now() reaches `deadline`; with 0
    // it only looks. On BF_JOB_DONE the output is in the slots. A device's executor may read a
    // job's input and write its output at any time until then, even after `abandon`.
    BfJobState (*collect)(BfExecutor* executor, uint64_t job, uint64_t deadline);

    // May be null. Tells a device, on the audio thread, that it will be asked for nothing more.
    void (*abandon)(BfExecutor* executor);

    // A movable device stage's. Makes a set at an index that has none, ready for any later job. If
    // `like` is not BF_NO_SET, that set has the same filters: its spectra are shared, and no tap is
    // read. A failure leaves the other sets as they are. Not on the audio thread.
    BfStatus (*load)(BfExecutor* executor, uint32_t set, const BfResponse* response, uint32_t like,
                     BfError* error);

    // Frees a set that no uncollected job names. It never waits. Not on the audio thread.
    void (*drop)(BfExecutor* executor, uint32_t set);

    // Jobs may still be pending. Not on the audio thread.
    void (*free)(BfExecutor* executor);

    float* input; // with `output`, the slots' audio, if the device `has_audio`
    float* output;
    BfError failure; // set before `collect` returns BF_JOB_FAILED
    uint64_t
        round_trip; // a device's: nanoseconds from submitting to finishing the last job collected
};

// Somewhere other than the CPU for stages to run. It outlives its executors.
typedef struct BfDevice BfDevice;
struct BfDevice {
    // Makes an executor that is warmed up and ready for job 0, with `response` as set 0. It keeps
    // `slots` but not `response`.
    BfStatus (*make_executor)(BfDevice* device, const BfResponse* response, const BfStage* stage,
                              const BfSlots* slots, BfExecutor** executor, BfError* error);

    char name[128];
    bool is_gpu;
    bool has_audio; // its executors bring the memory for the slots' input and output
    BfDeviceCosts costs;
};
