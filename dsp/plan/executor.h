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
#pragma once

#include "dsp/base/realtime.h"
#include "dsp/base/status.h"
#include "dsp/filter/response.h"
#include "dsp/plan/plan.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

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
    // For each input slot, how many steps before its job count, up to `partitions`. Older steps
    // are silence, and with 0 so is the overlap: this is how a reset forgets without clearing.
    uint32_t* history;
} BfSlots;

static inline float* bf_slots_input(const BfSlots* slots, uint64_t job)
{
    return slots->input + (size_t)(job % slots->input_slots) * slots->inputs * slots->span;
}

static inline float* bf_slots_output(const BfSlots* slots, uint64_t job)
{
    return slots->output + (size_t)(job % slots->output_slots) * slots->outputs * slots->span;
}

static inline uint32_t* bf_slots_history(const BfSlots* slots, uint64_t job)
{
    return slots->history + job % slots->input_slots;
}

typedef enum {
    BF_JOB_PENDING,
    BF_JOB_DONE,
    BF_JOB_FAILED, // for good: this executor does no more
} BfJobState;

// An implementation starts its own struct with this one. One thread at a time calls it.
typedef struct BfExecutor BfExecutor;
struct BfExecutor {
    // The job's input and history are in the slots. Jobs come in order, with none left out.
    void (*submit)(BfExecutor* executor, uint64_t job);

    // Asks for the oldest job not yet collected, waiting until bf_now() reaches `deadline`; with 0
    // it only looks. On BF_JOB_DONE the output is in the slots. A device's executor touches the
    // slots only inside `submit` and `collect`, so another can take over at any moment.
    BfJobState (*collect)(BfExecutor* executor, uint64_t job, uint64_t deadline);

    // May be null. Tells a device, on the audio thread, that it will be asked for nothing more.
    void (*abandon)(BfExecutor* executor);

    // Jobs may still be pending. Not on the audio thread.
    void (*free)(BfExecutor* executor);

    BfError failure; // set before `collect` returns BF_JOB_FAILED
    uint64_t
        round_trip; // a device's: nanoseconds from submitting to finishing the last job collected
};

// Somewhere other than the CPU for stages to run. It outlives its executors.
typedef struct BfDevice BfDevice;
struct BfDevice {
    // Makes an executor that is warmed up and ready for job 0. It keeps `slots` but not `response`.
    BfStatus (*make_executor)(BfDevice* device, const BfResponse* response, const BfStage* stage,
                              const BfSlots* slots, BfExecutor** executor, BfError* error);

    char name[128];
    bool is_gpu;
    BfDeviceCosts costs;
};
