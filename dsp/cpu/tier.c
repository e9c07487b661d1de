#include "dsp/cpu/tier.h"

#include "dsp/base/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    // Bytes ahead: past the products that are read again for each step, if there are several.
    NEAR_PREFETCH = 1024,
    FAR_PREFETCH = 8192,
};

static bool keep_runs(BfTier* tier, const BfRuns* runs, uint32_t outputs, BfArena* arena)
{
    tier->runs = bf_arena_take(arena, runs->run_count, sizeof *tier->runs);
    tier->first_run = bf_arena_take(arena, outputs + 1, sizeof *tier->first_run);
    if (!tier->runs || !tier->first_run) {
        return false;
    }
    memcpy(tier->first_run, runs->first_run, (outputs + 1) * sizeof *tier->first_run);
    for (uint32_t r = 0; r < runs->run_count; ++r) {
        tier->runs[r] = runs->runs[r];
        tier->runs[r].partition += tier->batch - 1;
    }
    return true;
}

bool bf_tier_init(BfTier* tier, const BfResponse* response, const BfStage* stage, uint32_t batch,
                  const BfKernels* kernels, const BfTwiddles* twiddles, BfArena* arena)
{
    BfStage part = *stage;
    part.first_tap += (int32_t)((batch - 1) * stage->block);
    part.partitions = bf_tier_partitions(stage, batch);
    BfRuns runs;
    if (bf_runs_init(&runs, response, &part, NULL) != BF_OK) {
        return false;
    }
    const size_t floats = 2 * (size_t)stage->block * runs.piece_count;
    const uint32_t reach = batch * stage->steps > 1 ? FAR_PREFETCH : NEAR_PREFETCH;
    *tier = (BfTier){
        .filters = bf_arena_floats(arena, floats),
        .tile_stride = (size_t)runs.piece_count * BF_TILE_FLOATS,
        .ahead_stride = 2 * (size_t)stage->block * response->outputs + BF_SKEW,
        .products = runs.products,
        .batch = batch,
        .prefetch = floats * sizeof(float) / batch > 4 * reach ? reach : 0,
    };
    tier->ahead = bf_arena_floats(arena, batch > 1 ? batch * tier->ahead_stride : 0);
    float* taps = bf_floats_new(3 * stage->block);
    const bool has_memory =
        tier->filters && tier->ahead && taps && keep_runs(tier, &runs, response->outputs, arena);
    for (size_t s = 0; has_memory && s < runs.piece_count; ++s) {
        bf_piece_taps(response, &part, runs.pieces[s], taps);
        kernels->forward(twiddles, taps, taps + stage->block, tier->filters + s * BF_TILE_FLOATS,
                         tier->tile_stride);
    }
    free(taps);
    bf_runs_destroy(&runs);
    return has_memory;
}
