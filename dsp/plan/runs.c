#include "dsp/plan/runs.h"

#include <stdlib.h>
#include <string.h>

#define UNSEEN UINT32_MAX

// The part of a partition that lies inside its filter.
typedef struct {
    const float* taps;
    uint32_t offset; // into the partition
    uint32_t count;
} Overlap;

static Overlap overlap_of(const BfResponse* response, const BfStage* stage, BfPiece piece)
{
    const BfFilter filter = response->filters[piece.filter];
    const int64_t start = stage->first_tap + (int64_t)piece.partition * stage->block;
    const int64_t first = start > 0 ? start : 0;
    const int64_t end = start + stage->block < filter.length ? start + stage->block : filter.length;
    if (first >= end) {
        return (Overlap){filter.taps, 0, 0};
    }
    return (Overlap){filter.taps + first, (uint32_t)(first - start), (uint32_t)(end - first)};
}

void bf_piece_taps(const BfResponse* response, const BfStage* stage, BfPiece piece, float* taps)
{
    const Overlap overlap = overlap_of(response, stage, piece);
    const float scale = 1.0F / (float)stage->block;
    const uint32_t end = overlap.offset + overlap.count;
    memset(taps, 0, overlap.offset * sizeof *taps);
    for (size_t t = 0; t < overlap.count; ++t) {
        taps[overlap.offset + t] = overlap.taps[t] * scale;
    }
    memset(taps + end, 0, (stage->block - end) * sizeof *taps);
}

static bool is_silent(Overlap overlap)
{
    for (uint32_t t = 0; t < overlap.count; ++t) {
        if (overlap.taps[t] != 0.0F) {
            return false;
        }
    }
    return true;
}

static uint32_t partitions_reached(const BfStage* stage, BfFilter filter)
{
    const int64_t taps = (int64_t)filter.length - stage->first_tap;
    const int64_t reached = taps > 0 ? (taps + stage->block - 1) / stage->block : 0;
    return reached < stage->partitions ? (uint32_t)reached : stage->partitions;
}

static void add_pieces(BfRuns* runs, const BfResponse* response, const BfStage* stage,
                       uint32_t filter)
{
    const uint32_t reached = partitions_reached(stage, response->filters[filter]);
    for (BfPiece piece = {filter, 0}; piece.partition < reached; ++piece.partition) {
        if (!is_silent(overlap_of(response, stage, piece))) {
            runs->pieces[runs->piece_count++] = piece;
        }
    }
}

static void add_runs(BfRuns* runs, BfPath path, uint32_t first_piece)
{
    BfRun* run = NULL;
    for (uint32_t s = first_piece; s < runs->piece_count && runs->pieces[s].filter == path.filter;
         ++s) {
        const uint32_t partition = runs->pieces[s].partition;
        if (!run || run->count == BF_MAX_RUN || run->partition + run->count != partition) {
            run = &runs->runs[runs->run_count++];
            *run = (BfRun){path.input, partition, 0, s};
        }
        ++run->count;
        ++runs->products;
    }
}

BfStatus bf_runs_init(BfRuns* runs, const BfResponse* response, const BfStage* stage,
                      BfError* error)
{
    size_t most = 1;
    for (uint32_t p = 0; p < response->path_count; ++p) {
        most += partitions_reached(stage, response->filters[response->paths[p].filter]);
    }
    *runs = (BfRuns){
        .runs = malloc(most * sizeof(BfRun)),
        .first_run = calloc(response->outputs + 1, sizeof(uint32_t)),
        .pieces = calloc(most, sizeof(BfPiece)),
    };
    uint32_t* first_piece = malloc((response->filter_count + 1) * sizeof *first_piece);
    if (!runs->runs || !runs->first_run || !runs->pieces || !first_piece) {
        free(first_piece);
        bf_runs_destroy(runs);
        return BF_FAIL_MEMORY(error);
    }
    memset(first_piece, 0xff, (response->filter_count + 1) * sizeof *first_piece);

    for (uint32_t o = 0; o < response->outputs; ++o) {
        for (uint32_t p = 0; p < response->path_count; ++p) {
            const BfPath path = response->paths[p];
            if (path.output != o) {
                continue;
            }
            if (first_piece[path.filter] == UNSEEN) {
                first_piece[path.filter] = runs->piece_count;
                add_pieces(runs, response, stage, path.filter);
            }
            add_runs(runs, path, first_piece[path.filter]);
        }
        runs->first_run[o + 1] = runs->run_count;
    }
    free(first_piece);
    return BF_OK;
}

void bf_runs_destroy(BfRuns* runs)
{
    free(runs->runs);
    free(runs->first_run);
    free(runs->pieces);
    *runs = (BfRuns){0};
}
