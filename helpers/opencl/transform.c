#include "helpers/opencl/transform.h"

#include <math.h>
#include <stdlib.h>

// The fewest levels in either of two passes. It leaves columns 32 points wide, and whole rounds.
#define LEAST_LEVELS 6U

// Node n at depth d is the factor z^m - w^2 of kernels/fft.cl, where w is
// e^(-2 pi i (r + 1/4) / 2^(d + 1)) and r is n's low d bits in reverse.
cl_mem bf_twiddles_new(BfCommands* commands)
{
    cl_float2* table = calloc(BF_MAX_BLOCK, sizeof *table);
    if (!table) {
        bf_commands_check(commands, CL_OUT_OF_HOST_MEMORY, "starting");
        return NULL;
    }
    for (uint32_t first = 1; first < BF_MAX_BLOCK; first *= 2) {
        uint32_t reversed = 0;
        for (uint32_t node = first; node < 2 * first; ++node) {
            const double angle = -M_PI * (reversed + 0.25) / first;
            table[node] = (cl_float2){{(float)cos(angle), (float)sin(angle)}};
            uint32_t bit = first / 2;
            for (; reversed & bit; bit /= 2) {
                reversed ^= bit;
            }
            reversed |= bit;
        }
    }
    cl_mem twiddles = bf_commands_buffer(commands, BF_MAX_BLOCK * sizeof *table, table);
    free(table);
    return twiddles;
}

static uint32_t tile_bits(const BfCommands* commands)
{
    return commands->device->group_bits + (uint32_t)__builtin_ctz(BF_ITEM_POINTS);
}

BfBatch bf_batch_new(BfCommands* commands, uint32_t block, uint32_t count)
{
    BfBatch batch = {block, count, NULL};
    if (block > 1U << tile_bits(commands)) {
        batch.between =
            bf_commands_buffer(commands, (uint64_t)count * block * sizeof(cl_float2), NULL);
    }
    return batch;
}

static BfPass row_pass(const BfCommands* commands, BfBatch batch)
{
    const uint32_t bits = (uint32_t)__builtin_ctz(batch.block);
    const uint32_t tile = tile_bits(commands);
    uint32_t levels = bits;
    if (bits > tile) {
        levels = bits - LEAST_LEVELS;
        levels = levels < LEAST_LEVELS ? LEAST_LEVELS : levels > tile ? tile : levels;
    }
    return (BfPass){.count = batch.count, .bits = bits, .levels = levels};
}

static BfPass column_pass(const BfCommands* commands, BfBatch batch)
{
    BfPass pass = row_pass(commands, batch);
    pass.low = pass.levels;
    pass.levels = pass.bits - pass.low;
    pass.column_bits = tile_bits(commands) - pass.levels;
    return pass;
}

// `rings` is null for the inverse.
static void launch(BfCommands* commands, cl_mem source, cl_mem target, BfPass pass,
                   const BfRings* rings)
{
    const BfArgument arguments[] = {
        BF_BUFFER_ARGUMENT(source),
        BF_BUFFER_ARGUMENT(target),
        BF_BUFFER_ARGUMENT(commands->device->twiddles),
        BF_VALUE_ARGUMENT(pass),
        {rings ? sizeof *rings : 0, rings},
        {0},
    };
    bf_commands_launch(commands, rings ? BF_KERNEL_FORWARD : BF_KERNEL_INVERSE,
                       ((size_t)pass.count << pass.bits) / BF_ITEM_POINTS, 1, arguments);
}

void bf_forward_begin(BfCommands* commands, BfBatch batch, cl_mem samples)
{
    if (batch.between) {
        const BfRings unused = {0};
        launch(commands, samples, batch.between, column_pass(commands, batch), &unused);
    }
}

void bf_forward_finish(BfCommands* commands, BfBatch batch, cl_mem samples, cl_mem spectra,
                       BfRings rings)
{
    launch(commands, batch.between ? batch.between : samples, spectra, row_pass(commands, batch),
           &rings);
}

void bf_inverse(BfCommands* commands, BfBatch batch, cl_mem spectra, cl_mem samples)
{
    launch(commands, spectra, batch.between ? batch.between : samples, row_pass(commands, batch),
           NULL);
    if (batch.between) {
        launch(commands, batch.between, samples, column_pass(commands, batch), NULL);
    }
}
