// What the simulated GPU has been asked for. It keeps these in the file that the variable names.
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#define SIMULATOR_COUNTS_VARIABLE "SIMULATED_GPU_COUNTS"

typedef struct {
    _Atomic uint64_t bytes; // of the device's memory, now
    _Atomic uint64_t peak_bytes;
    _Atomic uint64_t refusals; // of buffers, for want of memory
    _Atomic uint64_t queues;   // now
    _Atomic uint64_t pinned;   // buffers, now
    _Atomic uint64_t commands;
    _Atomic uint64_t longest_command; // nanoseconds, modelled
} SimulatorCounts;
