// The engine's insides, shared by engine.c and switch.c.
#pragma once

#include "dsp/engine/lane.h"

#define BF_STOPPED UINT64_MAX

struct BfEngine {
    uint32_t inputs;
    uint32_t outputs;
    uint32_t lane_count;
    uint32_t nominal_block;
    struct BfEngine* after; // for the response's `after`, or null
    // Once `quiet` frames reach `ring_out`, every buffer holds zeros and the clocks may stop.
    uint64_t quiet;
    uint64_t ring_out;
    // Frames that the stopped clocks must make up, for blocks to start where calls start.
    uint32_t owed;
    uint32_t length;
    uint64_t frames;        // that the lanes have run for
    _Atomic uint64_t clock; // the same for other threads, or BF_STOPPED while they are silent
    _Atomic uint64_t bad_samples;
    BfLaneContext context;
    BfLane lanes[BF_MAX_STAGES];
    BfPlan plan;
};
