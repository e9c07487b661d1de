// An open OpenCL device, as the rest of this folder sees it.
#pragma once

#include "dsp/opencl/opencl.h"
#include "dsp/opencl/queues.h"

#include <CL/cl.h>
#include <stdint.h>

typedef struct {
    BfDevice base;
    BfOpenclInfo info;
    cl_device_id id;
    cl_context context;
    cl_program program;
    cl_mem twiddles;
    uint32_t group_bits;     // every kernel runs in groups of 2^group_bits items
    uint64_t largest_buffer; // bytes
    BfQueuePool pool;
} BfClDevice;

static inline BfClDevice* bf_cl_device(BfDevice* device)
{
    return (BfClDevice*)device;
}

// Null when there is no device with that index.
cl_device_id bf_cl_find(uint32_t index, BfOpenclInfo* info);

BfStatus bf_cl_make_executor(BfDevice* device, const BfResponse* response, const BfStage* stage,
                             const BfSlots* slots, BfExecutor** executor, BfError* error);
