// Host memory that the device can reach directly, or plain memory where the driver has none.
// Drivers pin it slowly and allow few such buffers, so all stages share a few slabs.
#pragma once

#include "helpers/opencl/enqueue.h"

typedef struct {
    float* data;
    size_t floats;
    BfSlab* slab;
} BfStaging;

// Zeros; or null, with the failure noted in `commands`. Any thread.
BfStaging bf_staging_new(BfCommands* commands, size_t floats);

// When the device has finished with it. Accepts a failed one.
void bf_staging_free(BfClDevice* device, BfStaging staging);

// Frees the slab that is kept for the next request, once all staging has been freed.
void bf_staging_close(BfClDevice* device);

// Copies samples, and returns true if any is NaN or has a magnitude over `limit`.
bool bf_copy_and_check(float* restrict to, const float* restrict from, size_t count, float limit);

// A sum cannot overflow while its input and its taps are all under this.
#define BF_HARMLESS_SAMPLE 1e10F
