// OpenCL devices, in this process. Calling any of these loads every installed driver, which may
// take over signal handlers, hang or abort: only the helper process and tests link this library.
#pragma once

#include "dsp/base/status.h"
#include "dsp/plan/executor.h"
#include "dsp/plan/feed.h"

#include <stdbool.h>
#include <stdint.h>

#define BF_OPENCL_MAX_DEVICES 32U

typedef enum {
    BF_OPENCL_GPU,
    BF_OPENCL_CPU,
    BF_OPENCL_OTHER, // an accelerator, or a simulator that claims to be every type at once
} BfOpenclType;

// Plain data: it may be copied to another process.
typedef struct {
    uint32_t index;
    BfOpenclType type;
    bool integrated; // it shares the computer's memory
    uint32_t compute_units;
    uint64_t memory; // bytes
    char name[128];
    char platform[128];
    char driver[128]; // its version
} BfOpenclInfo;

typedef struct {
    uint32_t count;
    BfOpenclInfo devices[BF_OPENCL_MAX_DEVICES];
} BfOpenclList;

// The devices of every platform, in the loader's order. With no driver the list is empty, and a
// platform that does not answer is passed over.
void bf_opencl_list(BfOpenclList* list);

// Makes the context and builds the kernels, which can take seconds. The times in `costs` are zero
// until bf_opencl_measure(). Fails with BF_NO_DEVICE when there is no such index.
//
// The device's `make_executor` and its executors' `free` may be called on any thread while other
// executors run. `collect` sleeps between polls, and never waits in the driver for unfinished work.
BfStatus bf_opencl_open(uint32_t index, BfDevice** device, BfError* error);

// After its executors. Accepts null.
void bf_opencl_close(BfDevice* device);

// As the device's `make_executor` and an executor's `load`, with the filters from a feed.
BfStatus bf_opencl_make_executor(BfDevice* device, BfFeed* feed, const BfSlots* slots,
                                 BfExecutor** executor, BfError* error);
BfStatus bf_opencl_load(BfExecutor* executor, uint32_t set, BfFeed* feed, uint32_t like,
                        BfError* error);

// Moves all executors' jobs on, without waiting: takes what the device has finished, and gives it
// what is most urgent. Returns the bf_now() at which to call again, or BF_FOREVER. Nothing else
// moves them, but a `collect` that waits.
uint64_t bf_opencl_tend(BfDevice* device);

// For the one thread that tends, after the self-test. Four times a second, while the device has
// other work, it submits a job whose answer is known; it fails when that has come back wrong.
BfStatus bf_opencl_spot_check(BfDevice* device, BfError* error);

// Runs every kernel on a small matrix and compares with the direct sum. Fails with
// BF_DEVICE_FAILED above -125 dB. `residual_db` is set whenever the device gave an answer.
BfStatus bf_opencl_self_test(BfDevice* device, double* residual_db, BfError* error);

// Fills `device->costs`, in a few tenths of a second. `bandwidth` is how many bytes a second a
// plain copy reads and writes in the device's memory.
BfStatus bf_opencl_measure(BfDevice* device, double* bandwidth, BfError* error);
