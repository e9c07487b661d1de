#include "helpers/opencl/staging.h"

#include "dsp/base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SLAB_FLOATS ((size_t)2 << 20)
#define LINE_FLOATS (BF_CACHE_LINE / sizeof(float))

// It is filled from the bottom, and lasts until all that was taken from it is given back.
struct BfSlab {
    cl_mem pinned; // null for plain memory
    float* data;
    size_t floats;
    size_t used;
    uint32_t users; // and one more while it is the device's open slab
};

static BfSlab* slab_new(const BfClDevice* device, size_t floats)
{
    BfSlab* slab = calloc(1, sizeof *slab);
    if (!slab) {
        return NULL;
    }
    const size_t bytes = floats * sizeof(float);
    *slab = (BfSlab){.floats = floats, .users = 1};
    slab->pinned = clCreateBuffer(device->context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes,
                                  NULL, NULL);
    if (slab->pinned) {
        slab->data = clEnqueueMapBuffer(device->dispatcher.setup, slab->pinned, CL_TRUE,
                                        CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, NULL);
    }
    if (!slab->data) {
        bf_buffer_free(slab->pinned);
        slab->pinned = NULL;
        slab->data = bf_floats_new(floats);
    }
    if (!slab->data) {
        free(slab);
        return NULL;
    }
    return slab;
}

static void release(const BfClDevice* device, BfSlab* slab)
{
    if (!slab || --slab->users) {
        return;
    }
    if (slab->pinned) {
        clEnqueueUnmapMemObject(device->dispatcher.setup, slab->pinned, slab->data, 0, NULL, NULL);
        clFinish(device->dispatcher.setup);
        clReleaseMemObject(slab->pinned);
    } else {
        free(slab->data);
    }
    free(slab);
}

BfStaging bf_staging_new(BfCommands* commands, size_t floats)
{
    BfClDevice* device = commands->device;
    BfStaging staging = {.floats = (floats + LINE_FLOATS - 1) / LINE_FLOATS * LINE_FLOATS};
    if (commands->code != CL_SUCCESS) {
        return staging;
    }
    pthread_mutex_lock(&device->slab_lock);
    BfSlab* slab = device->slab;
    if (staging.floats > SLAB_FLOATS / 2) {
        slab = slab_new(device, staging.floats);
    } else {
        if (!slab || slab->used + staging.floats > slab->floats) {
            release(device, slab);
            slab = device->slab = slab_new(device, SLAB_FLOATS);
        }
        if (slab) {
            ++slab->users;
        }
    }
    if (slab) {
        staging.slab = slab;
        staging.data = memset(slab->data + slab->used, 0, staging.floats * sizeof(float));
        slab->used += staging.floats;
    }
    pthread_mutex_unlock(&device->slab_lock);
    bf_commands_check(commands, slab ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, "allocating memory");
    return staging;
}

void bf_staging_free(BfClDevice* device, BfStaging staging)
{
    BfSlab* slab = staging.slab;
    pthread_mutex_lock(&device->slab_lock);
    if (slab && staging.data + staging.floats == slab->data + slab->used) {
        slab->used -= staging.floats;
    }
    release(device, slab);
    pthread_mutex_unlock(&device->slab_lock);
}

void bf_staging_close(BfClDevice* device)
{
    release(device, device->slab);
}

bool bf_copy_and_check(float* restrict to, const float* restrict from, size_t count, float limit)
{
    int is_within = 1;
    for (size_t s = 0; s < count; ++s) {
        to[s] = from[s];
        is_within &= fabsf(from[s]) <= limit;
    }
    return !is_within;
}
