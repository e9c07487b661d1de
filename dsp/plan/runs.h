// The products that one stage must sum, with all-zero partitions left out. Every executor
// lays its spectra out from this list.
#pragma once

#include "dsp/base/status.h"
#include "dsp/filter/response.h"
#include "dsp/plan/stages.h"

#include <stdint.h>

// Runs are cut at this many partitions. Summing a few runs apart, then adding the sums, keeps
// the rounding error of thousands of products near that of dozens.
#define BF_MAX_RUN 32U

// For k below `count`: the spectrum of `input` from `partition + k` steps ago,
// times filter spectrum `spectrum + k`.
typedef struct {
    uint32_t input;
    uint32_t partition;
    uint32_t count;
    uint32_t spectrum;
} BfRun;

// Where a filter spectrum's taps come from.
typedef struct {
    uint32_t filter;
    uint32_t partition;
} BfPiece;

// The spectra that a stage holds. Each filter's lie together, in the order that the paths first use
// them; a movable stage also has those that no path uses.
typedef struct {
    BfPiece* pieces;
    uint32_t* first_piece; // for each filter
    uint32_t count;
} BfPieces;

typedef struct {
    BfRun* runs;         // ordered by output
    uint32_t* first_run; // output o has runs first_run[o] up to first_run[o + 1]
    uint32_t run_count;
    uint64_t products; // the sum of all runs' counts
} BfRuns;

BfStatus bf_pieces_init(BfPieces* pieces, const BfResponse* response, const BfStage* stage,
                        BfError* error);

// Reads the paths of `response`, and no taps. `pieces` are those of its filters.
BfStatus bf_runs_init(BfRuns* runs, const BfResponse* response, const BfPieces* pieces,
                      BfError* error);

// Appends one path's runs, or only counts them if `runs->runs` is null.
void bf_runs_add(BfRuns* runs, BfPath path, const BfPieces* pieces);

// Both accept one that is zeroed or has failed.
void bf_pieces_destroy(BfPieces* pieces);
void bf_runs_destroy(BfRuns* runs);

typedef enum {
    BF_CHANGE_NONE,
    BF_CHANGE_PATHS, // the same spectra serve
    BF_CHANGE_TAPS,
} BfChange;

// What differs between two responses, as far as `stage` can tell.
BfChange bf_stage_change(const BfStage* stage, const BfResponse* before, const BfResponse* after);

// Writes the piece's `stage->block` taps, divided by the block: the inverse transform's scale.
void bf_piece_taps(const BfResponse* response, const BfStage* stage, BfPiece piece, float* taps);

// A stage's filters as a device takes them: the paths, the list of pieces, and then the pieces'
// taps a few at a time. So the taps may come from another process, and are never all there at once.
typedef struct BfFeed BfFeed;
struct BfFeed {
    // Writes the taps of the next `count` pieces, as bf_piece_taps() does. False if they are lost.
    bool (*read)(BfFeed* feed, uint32_t count, float* taps);
    BfResponse response; // only `read` may look at its filters
    BfStage stage;
    BfPieces pieces; // whoever takes these over leaves zeros
    uint32_t done;   // pieces that have been read
};

// Without `has_taps` it has only the paths, for a set that shares another's spectra. `response`
// outlives it. Release `pieces` with bf_pieces_destroy().
BfStatus bf_feed_init(BfFeed* feed, const BfResponse* response, const BfStage* stage, bool has_taps,
                      BfError* error);
