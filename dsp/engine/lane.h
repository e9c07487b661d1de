// One stage in a running engine: its audio slots, its clock, and its executor's deadlines.
//
// The engine moves all lanes on together, a few frames at a time:
//   bf_lane_prepare(), write at bf_lane_input(), bf_lane_output(), bf_lane_advance().
#pragma once

#include "dsp/base/fetch.h"
#include "dsp/cpu/stage.h"
#include "dsp/cpu/workers.h"
#include "dsp/engine/bank.h"
#include "dsp/engine/options.h"
#include "dsp/plan/executor.h"

#include <stdatomic.h>

// What an engine's lanes have in common. Other threads read the atomic fields.
typedef struct {
    BfKernels kernels; // a copy, so that a call has one page less to wait for
    BfWorkers* workers;
    float* scratch; // the calling thread's
    bool freewheel;
    bool broken;                 // there is no device for it, and no standby
    _Atomic uint64_t fades_from; // the frame of the engine's output before which no fade begins
    _Atomic bool has_failure;
    _Atomic uint32_t failovers;
    _Atomic uint64_t late;
    _Atomic uint64_t device_jobs;
    atomic_bool* has_retired; // as in BfEngineOptions
    BfArena arena;            // owns the engine, and all of it that is on the CPU
    BfError failure;          // fixed once `has_failure` is set
} BfLaneContext;

typedef struct {
    float* input;        // the slot being filled
    const float* output; // the slot being played; null for silence
    uint32_t filled;     // frames in `input`
    uint32_t unplayed;   // frames until the next job's output is due
    uint32_t window;     // callback stages: frames over which a job's work is spread
    uint32_t first_due;  // the frame of the engine's output at which job 0's begins
    BfPlace place;       // now: a take-over changes it
    // The small records that its jobs read, if they are done in the callback.
    const char* records;
    const char* records_end;
    uint64_t submitted; // jobs
    uint64_t collected;
    uint64_t played;
    uint64_t first_job;    // since the last reset
    uint64_t first_on_cpu; // earlier jobs are the device's
    BfLaneContext* context;
    BfCpuStage* cpu_stage; // null on a device with no standby
    BfExecutor* cpu;       // which runs it, in any stage but a head that is not shared
    BfSlots slots;
    BfStage stage;
    BfBank bank;

    BfExecutor* device;
    // The same input. The CPU has its own output, which a device that was given up cannot spoil.
    BfSlots device_slots;
    uint64_t patience;      // nanoseconds that the device may take over a job
    uint64_t waiting_since; // for the device's oldest job
    uint64_t period;        // nanoseconds of sound in a job
    uint64_t late_since;    // when the first of `late_in_a_row` jobs was due
    uint32_t late_in_a_row;
    _Atomic bool on_device;
    _Atomic uint64_t round_trip;
    BfError* refusal; // why the device could not load a set; fixed once such a set is offered
    bool is_refused;  // for the thread that switches
} BfLane;

typedef struct {
    const BfResponse* response;
    const BfPlan* plan;
    const BfEngineOptions* options;
    uint32_t head_start; // frames of silence that the first job begins with
} BfLaneSetup;

// `lane` is zeroed, and stays where it is. Destroy it even if this fails.
BfStatus bf_lane_init(BfLane* lane, BfLaneContext* context, const BfStage* stage,
                      const BfLaneSetup* setup, BfError* error);

// Frees what the arena does not own.
void bf_lane_destroy(BfLane* lane);

// The earliest frame of output at which a fade can begin, once the engine has run for `frames`.
uint64_t bf_lane_next_fade(const BfLane* lane, uint32_t latency, uint64_t frames);

// Gets the job whose output is due now, waiting for it if it is late.
BF_REALTIME void bf_lane_collect_due(BfLane* lane);

// Asks at once for the records that a call would otherwise reach one through another.
BF_REALTIME static inline void bf_lane_expect(const BfLane* lane)
{
    bf_fetch(lane, offsetof(BfLane, bank.offers));
    bf_fetch(lane->records, (size_t)(lane->records_end - lane->records));
}

// Makes ready for more frames, and returns how many there is room for: at least 1.
BF_REALTIME static inline uint32_t bf_lane_prepare(BfLane* lane)
{
    if (lane->unplayed == 0) {
        bf_lane_collect_due(lane);
    }
    const uint32_t room = lane->slots.span - lane->filled;
    return room < lane->unplayed ? room : lane->unplayed;
}

// Where the next frames go. Channels are `slots.span` apart, here and in the output.
BF_REALTIME static inline float* bf_lane_input(const BfLane* lane)
{
    return lane->input + lane->filled;
}

// The output that goes with the `frames` just written, or null for silence.
BF_REALTIME const float* bf_lane_output(BfLane* lane, uint32_t frames);

// Moves the clock on, and submits the job if its input is now whole.
BF_REALTIME void bf_lane_advance(BfLane* lane, uint32_t frames);

// Once a call: does a callback stage's share of work, and looks after a device.
BF_REALTIME void bf_lane_tend(BfLane* lane, uint32_t nominal_block);

BF_REALTIME void bf_lane_reset(BfLane* lane);

// The same, where all the input that the lane holds is silence already.
BF_REALTIME void bf_lane_forget(BfLane* lane);
