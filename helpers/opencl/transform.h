// Batches of the FFTs in kernels/fft.cl. A transform that fits one work-group's tile takes one
// launch. A larger one takes two: columns, then rows.
#pragma once

#include "helpers/opencl/enqueue.h"
#include "kernels/arguments.h"

#define BF_ITEM_POINTS 8U // that a work-item holds

typedef struct {
    uint32_t block;
    uint32_t count;
    cl_mem between; // the points between two passes; null where there is one
} BfBatch;

// The table for every size, computed in double precision.
cl_mem bf_twiddles_new(BfCommands* commands);

// Room for up to `count` transforms. Release `between` with bf_buffer_free().
BfBatch bf_batch_new(BfCommands* commands, uint32_t block, uint32_t count);

// The forward transform of blocks of samples that lie one after another. It is begun once, and
// finished into each buffer that holds some of the spectra's strips.
void bf_forward_begin(BfCommands* commands, BfBatch batch, cl_mem samples);
void bf_forward_finish(BfCommands* commands, BfBatch batch, cl_mem samples, cl_mem spectra,
                       BfRings rings);

// From whole spectra that lie one after another to the real parts of their blocks, unscaled.
void bf_inverse(BfCommands* commands, BfBatch batch, cl_mem spectra, cl_mem samples);
