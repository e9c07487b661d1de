// An open OpenCL device, as the rest of this folder sees it.
#pragma once

#include "helpers/opencl/dispatcher.h"
#include "helpers/opencl/opencl.h"

#include <CL/cl.h>
#include <stdint.h>

typedef struct BfSlab BfSlab;
typedef struct BfSpotCheck BfSpotCheck;

typedef struct {
    BfDevice base;
    BfOpenclInfo info;
    cl_device_id id;
    cl_context context;
    cl_program program;
    cl_mem twiddles;
    uint32_t group_bits; // every kernel runs in groups of 2^group_bits items
    BfDispatcher dispatcher;
    pthread_mutex_t slab_lock;
    BfSlab* slab; // that small staging comes from
    BfSpotCheck* spot_check;
} BfClDevice;

static inline BfClDevice* bf_cl_device(BfDevice* device)
{
    return (BfClDevice*)device;
}

void bf_spot_check_stop(BfClDevice* device);
