#include "dsp/plan/runs.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define UNSEEN UINT32_MAX

// The part of a stretch of taps that lies inside a filter.
typedef struct {
    const float* taps;
    uint32_t offset; // into the stretch
    uint32_t count;
} Overlap;

static Overlap overlap_between(BfFir fir, int64_t start, int64_t end)
{
    const int64_t first = start > 0 ? start : 0;
    end = end < fir.length ? end : fir.length;
    if (first >= end) {
        return (Overlap){fir.taps, 0, 0};
    }
    return (Overlap){fir.taps + first, (uint32_t)(first - start), (uint32_t)(end - first)};
}

static Overlap overlap_of(const BfResponse* response, const BfStage* stage, BfPiece piece)
{
    const int64_t start = stage->first_tap + (int64_t)piece.partition * stage->block;
    return overlap_between(response->firs[piece.filter], start, start + stage->block);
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

static uint32_t partitions_reached(const BfStage* stage, BfFir fir)
{
    const int64_t taps = (int64_t)fir.length - stage->first_tap;
    const int64_t reached = taps > 0 ? (taps + stage->block - 1) / stage->block : 0;
    return reached < stage->partitions ? (uint32_t)reached : stage->partitions;
}

static void add_pieces(BfPieces* pieces, const BfResponse* response, const BfStage* stage,
                       uint32_t filter)
{
    if (pieces->first_piece[filter] != UNSEEN) {
        return;
    }
    pieces->first_piece[filter] = pieces->count;
    const uint32_t reached = partitions_reached(stage, response->firs[filter]);
    for (BfPiece piece = {filter, 0}; piece.partition < reached; ++piece.partition) {
        if (!is_silent(overlap_of(response, stage, piece))) {
            pieces->pieces[pieces->count++] = piece;
        }
    }
}

BfStatus bf_pieces_init(BfPieces* pieces, const BfResponse* response, const BfStage* stage,
                        BfError* error)
{
    size_t most = 1;
    for (uint32_t f = 0; f < response->fir_count; ++f) {
        most += partitions_reached(stage, response->firs[f]);
    }
    const size_t index_bytes = ((size_t)response->fir_count + 1) * sizeof(uint32_t);
    *pieces = (BfPieces){calloc(most, sizeof(BfPiece)), malloc(index_bytes), 0};
    if (!pieces->pieces || !pieces->first_piece) {
        bf_pieces_destroy(pieces);
        return BF_FAIL_MEMORY(error);
    }
    memset(pieces->first_piece, 0xff, index_bytes);
    for (uint32_t p = 0; p < response->path_count; ++p) {
        add_pieces(pieces, response, stage, response->paths[p].fir);
    }
    for (uint32_t f = 0; stage->is_movable && f < response->fir_count; ++f) {
        add_pieces(pieces, response, stage, f);
    }
    return BF_OK;
}

void bf_pieces_destroy(BfPieces* pieces)
{
    free(pieces->pieces);
    free(pieces->first_piece);
    *pieces = (BfPieces){0};
}

void bf_runs_add(BfRuns* runs, BfPath path, const BfPieces* pieces)
{
    BfRun run = {0};
    for (uint32_t s = pieces->first_piece[path.fir];
         s < pieces->count && pieces->pieces[s].filter == path.fir; ++s) {
        const uint32_t partition = pieces->pieces[s].partition;
        if (!run.count || run.count == BF_MAX_RUN || run.partition + run.count != partition) {
            run = (BfRun){path.input, partition, 0, s};
            ++runs->run_count;
        }
        ++run.count;
        ++runs->products;
        if (runs->runs) {
            runs->runs[runs->run_count - 1] = run;
        }
    }
}

BfStatus bf_runs_init(BfRuns* runs, const BfResponse* response, const BfPieces* pieces,
                      BfError* error)
{
    BfRuns counted = {0};
    for (uint32_t p = 0; p < response->path_count; ++p) {
        bf_runs_add(&counted, response->paths[p], pieces);
    }
    *runs = (BfRuns){
        .runs = malloc(((size_t)counted.run_count + 1) * sizeof(BfRun)),
        .first_run = calloc(response->outputs + 1, sizeof(uint32_t)),
    };
    if (!runs->runs || !runs->first_run) {
        bf_runs_destroy(runs);
        return BF_FAIL_MEMORY(error);
    }
    for (uint32_t o = 0; o < response->outputs; ++o) {
        for (uint32_t p = 0; p < response->path_count; ++p) {
            if (response->paths[p].output == o) {
                bf_runs_add(runs, response->paths[p], pieces);
            }
        }
        runs->first_run[o + 1] = runs->run_count;
    }
    return BF_OK;
}

void bf_runs_destroy(BfRuns* runs)
{
    free(runs->runs);
    free(runs->first_run);
    *runs = (BfRuns){0};
}

static bool have_same_taps(const BfStage* stage, BfFir a, BfFir b)
{
    const int64_t end = stage->first_tap + (int64_t)stage->partitions * stage->block;
    const Overlap in_a = overlap_between(a, stage->first_tap, end);
    const Overlap in_b = overlap_between(b, stage->first_tap, end);
    const Overlap longer = in_a.count > in_b.count ? in_a : in_b;
    const uint32_t common = in_a.count > in_b.count ? in_b.count : in_a.count;
    if (common && in_a.taps != in_b.taps &&
        memcmp(in_a.taps, in_b.taps, common * sizeof(float)) != 0) {
        return false;
    }
    return longer.count == common ||
           is_silent((Overlap){longer.taps + common, .count = longer.count - common});
}

BfChange bf_stage_change(const BfStage* stage, const BfResponse* before, const BfResponse* after)
{
    if (before->fir_count != after->fir_count) {
        return BF_CHANGE_TAPS;
    }
    for (uint32_t f = 0; before->firs != after->firs && f < after->fir_count; ++f) {
        if (!have_same_taps(stage, before->firs[f], after->firs[f])) {
            return BF_CHANGE_TAPS;
        }
    }
    const size_t bytes = after->path_count * sizeof(BfPath);
    const bool has_same_paths = before->path_count == after->path_count &&
                                (!bytes || memcmp(before->paths, after->paths, bytes) == 0);
    return has_same_paths ? BF_CHANGE_NONE : BF_CHANGE_PATHS;
}

static bool read_response(BfFeed* feed, uint32_t count, float* taps)
{
    for (size_t k = 0; k < count; ++k) {
        bf_piece_taps(&feed->response, &feed->stage, feed->pieces.pieces[feed->done++],
                      taps + k * feed->stage.block);
    }
    return true;
}

BfStatus bf_feed_init(BfFeed* feed, const BfResponse* response, const BfStage* stage, bool has_taps,
                      BfError* error)
{
    *feed = (BfFeed){.read = read_response, .response = *response, .stage = *stage};
    return has_taps ? bf_pieces_init(&feed->pieces, response, stage, error) : BF_OK;
}
