// What an engine and its lanes are made with, beside the response and the plan.
#pragma once

#include "dsp/cpu/kernels.h"
#include "dsp/plan/executor.h"

#include <stdatomic.h>

// All zeros is a CPU engine with ordinary threads.
typedef struct {
    BfDevice* device; // needed if the plan has stages there; it must outlive the engine
    // Keep the CPU ready to take over a stage whose device fails or is overdue. Without that,
    // such a failure ends the engine: see bf_engine_process().
    bool standby;
    // With no standby, give up on a live job soon after it is due, and not after minutes.
    bool is_impatient;
    // From the start, for an engine with no stages that stands in until a device is to be had.
    bool is_broken;
    // SCHED_FIFO priority for the workers, or 0. Without the right to it they run as usual.
    int worker_priority;
    // Engines with different values do their large partitions in different calls.
    uint32_t stagger;
    const BfKernels* kernels; // null for the fastest that this processor has
    atomic_bool* has_retired; // raised when bf_engine_collect() has something to free; or null
    uint32_t build_threads;   // the most that transform a large filter, with the caller
} BfEngineOptions;
