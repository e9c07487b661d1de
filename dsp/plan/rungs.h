// What the live planner chooses among. A rung is a block size and a place: it says where a stage
// may begin, and what it would cost.
#pragma once

#include "dsp/plan/planners.h"

// Rungs are numbered by size, then by kind. A device has three kinds, each with twice the slack of
// the last: more slack takes less of its time.
enum {
    BF_RUNG_SIZES = 13, // from BF_MIN_BLOCK to BF_MAX_BLOCK
    BF_RUNG_KINDS = BF_PLACE_DEVICE + 3,
    BF_RUNGS = BF_RUNG_SIZES * BF_RUNG_KINDS,
};

typedef struct {
    const BfDimensions* dimensions;
    const BfPlanRequest* request;
    double price;     // as in BfRestraint
    bool spares_head; // the head is heavy: leave it as little as can be
    BfPlan plan;      // with no stages yet
} BfLadder;

static inline uint32_t bf_rung_block(int rung)
{
    return BF_MIN_BLOCK << (rung / BF_RUNG_KINDS);
}

static inline BfPlace bf_rung_place(int rung)
{
    const int kind = rung % BF_RUNG_KINDS;
    return kind < BF_PLACE_DEVICE ? (BfPlace)kind : BF_PLACE_DEVICE;
}

bool bf_rung_is_offered(const BfLadder* ladder, int rung);

// The least delay, which is the first tap plus the latency, at which the rung has its slack.
int64_t bf_rung_earliest(const BfLadder* ladder, int rung);

BfStage bf_rung_stage(const BfLadder* ladder, int rung, int64_t delay, uint32_t partitions);

// CPU seconds for each frame.
double bf_frame_time(const BfLadder* ladder, const BfStage* stage);

// What the search minimises, in the same unit. Infinite if the stage could not keep up.
double bf_stage_cost(const BfLadder* ladder, const BfStage* stage);
