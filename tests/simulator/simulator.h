// A simulated GPU, as a driver for the OpenCL loader. It runs all commands in one order, each for
// as long as its bytes would take, and has PoCL do the arithmetic. Its figures are modelled: they
// show how binfold schedules, and are no GPU's. The environment describes it:
//
//   SIMULATED_GPU_GBPS       its memory's bandwidth; 280
//   SIMULATED_GPU_MEGABYTES  its memory; 8192
//   SIMULATED_GPU_LAUNCH_US  what each command costs it, and again the calling thread; 5
//   SIMULATED_GPU_HOLLOW     if 1, it stops computing at the first large buffer, which comes after
//                            the self-test. It then takes no memory and keeps its modelled times on
//                            any machine, and its output is silence.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS

#include "tests/simulator/counts.h"

#include <CL/cl_icd.h>
#include <pthread.h>
#include <stdbool.h>

enum {
    MOST_ARGUMENTS = 12,
    ARGUMENT_BYTES = 64,
};

// Every kind of OpenCL object is one of these.
typedef struct Object Object;
struct Object {
    const cl_icd_dispatch* dispatch; // first, for the loader
    void* real;                      // PoCL's; null for what is hollow or only modelled

    size_t size;    // a buffer's
    bool is_pinned; // and then `data` is all there is of it
    void* data;     // what was last written to the whole of it at once
    double reads;   // that the multiply makes for the terms in `data`, or 0 if not yet counted

    char name[32]; // a kernel's
    _Alignas(void*) unsigned char arguments[MOST_ARGUMENTS][ARGUMENT_BYTES];
    size_t sizes[MOST_ARGUMENTS];

    uint64_t done; // an event's bf_now()
};

typedef struct {
    double bandwidth; // bytes a second
    uint64_t memory;
    double launch; // seconds
    bool may_be_hollow;
    SimulatorCounts* counts;

    pthread_mutex_t lock; // for the rest, and for PoCL's kernels
    bool is_hollow;
    uint64_t busy_until;

    const cl_icd_dispatch* pocl;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
} Simulator;

extern Simulator simulator;

// Aborts when out of memory.
void* object_new(void* real);

// commands.c's part of the table.
void add_commands(cl_icd_dispatch* table);

// Seconds, without the launch.
double kernel_seconds(const Object* kernel, size_t items, size_t rows);
double transfer_seconds(size_t bytes);
