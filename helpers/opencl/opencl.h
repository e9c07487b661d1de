// OpenCL devices, in this process. Calling any of these loads every installed driver, which may
// take over signal handlers, hang or abort: only the helper process and tests link this library.
#pragma once

#include "dsp/base/status.h"
#include "dsp/device/pick.h"
#include "dsp/plan/executor.h"
#include "dsp/plan/runs.h"

#include <stdint.h>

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
