// What must hold of the engine wherever its stages run. Each fails the running test if it does not.
#pragma once

#include "dsp/engine/engine.h"
#include "tests/support/signals.h"

typedef struct {
    BfDevice* device;         // null for the CPU
    const BfKernels* kernels; // null for the best
    bool standby;             // as in BfEngineOptions
} Subject;

typedef enum {
    CALLS_NOMINAL,
    CALLS_SINGLE, // one frame each for a while, then nominal
    CALLS_ODD,
    CALLS_RANDOM, // from 0 to far more than the nominal block
    CALLS_IN_PLACE,
    CALL_PATTERNS,
} Calls;

// The plan for `block` (0 is offline) that gives the subject's device all that it can take.
BfPlan plan_for(const Subject* subject, const BfResponse* response, uint32_t block,
                uint32_t latency);

// The same with a reach, as for bf_dimensions_to_move().
BfPlan movable_plan_for(const Subject* subject, const BfResponse* response, uint32_t block,
                        uint32_t latency, uint32_t reach);

BfEngine* engine_for(const Subject* subject, const BfResponse* response, const BfPlan* plan);

// `frames` of output for `input` and the silence after it.
Signal play(BfEngine* engine, const BfResponse* response, const Signal* input, size_t frames,
            Calls calls, Random* random);

// Plays noise through a new engine, tail and all, and compares it with the direct sum.
void check_plan(const Subject* subject, const BfResponse* response, const BfPlan* plan,
                size_t frames, Calls calls, Random* random);

// The same, on an engine that has played other noise and been reset.
void check_plan_after_resets(const Subject* subject, const BfResponse* response, const BfPlan* plan,
                             Random* random);

// Each takes a loop test's index, from 0 up to its count.
enum {
    LENGTH_CASES = 24,
    SEAM_CASES = 4,
    MATRIX_CASES = 16,
    RESET_CASES = 4,
};
void check_length(const Subject* subject, int index); // from 1 tap to 10 s, live and offline
void check_seams(const Subject* subject, int index);  // a lone tap on each side of every seam
void check_matrix(const Subject* subject, int index); // sparse, with gaps and shared filters
void check_reset(const Subject* subject, int index);  // nothing from before a reset is heard
