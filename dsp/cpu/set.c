#include "dsp/cpu/set.h"

#include "dsp/base/memory.h"
#include "dsp/base/thread.h"

#include <stdlib.h>

enum {
    PREFETCH = 8192, // bytes: enough to keep memory busy for as long as it takes to answer
    LARGEST_PREFETCHED_TILE = 1 << 18, // bytes of the delay lines
    // Floats in spectra that are worth giving back when a movable stage has left them.
    LARGE_SPECTRA = 1 << 19,
    GRAIN_FLOATS = 1 << 20, // of spectra, that a thread transforms at a time
};

struct BfSpectra {
    uint32_t users;
    BfPieces pieces[BF_MAX_TIERS];
    BfCells cells[BF_MAX_TIERS];
    float* filters[BF_MAX_TIERS];
    BfArena own;
};

typedef struct {
    const BfSetSetup* setup;
    const BfStage* part;
    const BfCells* cells;
    float* filters;
    float* scratch; // three blocks for each thread
} Transforms;

static void transform_pieces(void* context, uint32_t thread, size_t first, size_t end)
{
    const Transforms* all = context;
    const BfSetSetup* setup = all->setup;
    const BfCells* cells = all->cells;
    const size_t block = all->part->block;
    float* taps = all->scratch + 3 * block * thread;
    for (size_t s = first; s < end; ++s) {
        bf_piece_taps(setup->response, all->part, cells->pieces->pieces[s], taps);
        const size_t cell = bf_cell_of(cells, (uint32_t)s);
        setup->kernels->forward(setup->twiddles, taps, taps + block,
                                all->filters + cell * bf_cell_stride(cells->strides.line),
                                cells->strides);
    }
}

static bool transform(BfSpectra* spectra, uint32_t tier, uint32_t batch, const BfSetSetup* setup)
{
    const size_t block = setup->stage->block;
    BfStage part = *setup->stage;
    part.first_tap += (int32_t)((batch - 1) * block);
    part.partitions = bf_tier_partitions(setup->stage, batch);
    BfPieces* pieces = &spectra->pieces[tier];
    if (bf_pieces_init(pieces, setup->response, &part, NULL) != BF_OK) {
        return false;
    }
    BfCells* cells = &spectra->cells[tier];
    *cells = bf_cells_of(pieces, setup->response, setup->stage->block, setup->kernels);
    const size_t floats = cells->floats;
    const bool stays = setup->arena && !(part.is_movable && floats >= LARGE_SPECTRA);
    const size_t most = setup->arena && setup->arena->threads ? setup->arena->threads : 1;
    const size_t grains = floats / GRAIN_FLOATS + 1;
    const uint32_t threads = (uint32_t)(most < grains ? most : grains);
    spectra->own.threads = threads;
    Transforms all = {setup, &part, cells,
                      bf_arena_floats(stays ? setup->arena : &spectra->own, floats),
                      bf_floats_new(3 * block * threads)};
    const bool has_memory = all.filters && all.scratch;
    if (has_memory) {
        bf_parallel_for(threads, pieces->count, GRAIN_FLOATS / (2 * block), transform_pieces, &all);
    }
    free(all.scratch);
    spectra->filters[tier] = all.filters;
    return has_memory;
}

// What is asked for past the end of a job's tiles is wasted, so a short job looks less far ahead.
static void set_prefetch(BfTier* tier, const BfSetSetup* setup)
{
    const BfStage* stage = setup->stage;
    const size_t tiles = (size_t)1 << tier->band_bits;
    const size_t streams = tier->strides.line == BF_LINE_FLOATS ? 1 : BF_TILE_LINES;
    const size_t eighth = streams * tiles * tier->strides.tile * sizeof(float) / 8;
    const size_t lead = eighth < PREFETCH ? eighth : PREFETCH;
    tier->filter_prefetch = (uint32_t)(lead / streams / BF_CACHE_LINE * BF_CACHE_LINE);
    tier->is_brief = lead < PREFETCH / 2;

    const size_t tile_bytes = setup->delay_stride * sizeof(float);
    const size_t read = (size_t)setup->response->inputs * BF_TILE_FLOATS * sizeof(float) *
                        (bf_tier_partitions(stage, tier->batch) + tier->batch * stage->steps);
    const size_t tiles_ahead = lead / read < tiles / 2 ? lead / read + 1 : tiles / 2;
    if (tiles == 1) {
        tier->delay_prefetch = (uint32_t)(tier->filter_prefetch * streams);
    } else if (tile_bytes <= LARGEST_PREFETCHED_TILE) {
        tier->delay_prefetch = (uint32_t)(tiles_ahead * tile_bytes);
    }
}

// `setup` has the paths in turn.
static bool fill_tier(BfSet* set, uint32_t batch, const BfSetSetup* setup)
{
    const uint32_t index = set->tier_count++;
    const BfCells* cells = &set->spectra->cells[index];
    BfTier* tier = &set->tiers[index];
    if ((!setup->like && !transform(set->spectra, index, batch, setup)) ||
        !bf_stints_init(&tier->stints, setup->response, cells, batch - 1,
                        setup->arena ? setup->arena : &set->own)) {
        return false;
    }
    tier->filters = set->spectra->filters[index];
    tier->strides = cells->strides;
    tier->batch = batch;
    const int spare_bits = __builtin_ctz(setup->stage->block / BF_TILE_BINS) - __builtin_ctz(batch);
    tier->band_bits = (uint8_t)(spare_bits > 0 ? spare_bits : 0);
    tier->spacing_bits = (uint8_t)(spare_bits < 0 ? -spare_bits : 0);
    set_prefetch(tier, setup);
    for (uint32_t p = 0; p < setup->response->path_count; ++p) {
        const BfPath path = setup->response->paths[p];
        BfRuns counted = {0};
        bf_runs_add(&counted, path, cells->pieces);
        if (counted.products) {
            set->feeders[path.output].words[path.input / 64] |= UINT64_C(1) << path.input % 64;
        }
    }
    return true;
}

static bool add_tier(BfSet* set, uint32_t batch, BfSetSetup setup)
{
    const uint32_t partitions = bf_tier_partitions(setup.stage, batch);
    BfResponse in_turn = *setup.response;
    in_turn.paths = bf_paths_in_turn(setup.response, partitions ? partitions : 1);
    setup.response = &in_turn;
    const bool has_memory = in_turn.paths && fill_tier(set, batch, &setup);
    free(in_turn.paths);
    return has_memory;
}

BfSet* bf_set_new(const BfSetSetup* setup)
{
    BfArena own = {.is_tight = true};
    BfSet* set = bf_arena_take(setup->arena ? setup->arena : &own, 1, sizeof *set);
    if (!set) {
        return NULL;
    }
    set->own = own;
    set->spectra = setup->like ? setup->like->spectra : calloc(1, sizeof *set->spectra);
    set->feeders = bf_arena_take(setup->arena ? setup->arena : &set->own, setup->response->outputs,
                                 sizeof *set->feeders);
    bool has_memory = set->spectra && set->feeders;
    if (set->spectra) {
        ++set->spectra->users;
        set->spectra->own.is_tight = true;
    }
    for (uint32_t batch = 1; has_memory && batch <= BF_MAX_BATCH; batch *= 2) {
        has_memory = !((setup->stage->tiers | 1) & batch) || add_tier(set, batch, *setup);
    }
    if (!has_memory) {
        bf_set_free(set);
        return NULL;
    }
    return set;
}

void bf_set_free(BfSet* set)
{
    if (!set) {
        return;
    }
    BfSpectra* spectra = set->spectra;
    if (spectra && --spectra->users == 0) {
        for (uint32_t t = 0; t < BF_MAX_TIERS; ++t) {
            bf_pieces_destroy(&spectra->pieces[t]);
        }
        bf_arena_free(&spectra->own);
        free(spectra);
    }
    bf_arena_free(&set->own);
}
