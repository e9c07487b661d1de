// A matrix whose filters have one tap needs no transform. Without one, a unit tap passes its input
// to the bit, which people test by nulling.
#pragma once

#include "dsp/base/arena.h"
#include "dsp/plan/executor.h"

typedef struct BfGains BfGains;

// True if the stage has nothing but the response's one tap, and always will.
bool bf_stage_is_gains(const BfResponse* response, const BfStage* stage);

// Null when out of memory.
BfGains* bf_gains_new(const BfResponse* response, BfArena* arena);

BF_REALTIME void bf_gains_run(const BfGains* gains, const BfSlots* slots, uint64_t job);
