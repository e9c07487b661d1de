// A gain and a delay for each output, which other threads set and the audio thread follows.
#pragma once

#include "dsp/base/realtime.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct BfTrims BfTrims;

// They start at gain 1 and no delay. Null when out of memory.
BfTrims* bf_trims_new(uint32_t rate, uint32_t channels);

// Accepts null.
void bf_trims_free(BfTrims* trims);

// Any thread but the audio thread. `gain` is finite, and may be negative.
void bf_trims_request(BfTrims* trims, uint32_t channel, float gain, float delay_ms);

// --- The audio thread

// Starts the moves to what has been requested.
BF_REALTIME void bf_trims_take_requests(BfTrims* trims);

// Forgets all past input, and ends the moves at once.
BF_REALTIME void bf_trims_reset(BfTrims* trims);

// In place.
BF_REALTIME void bf_trims_run(BfTrims* trims, float* const* planes, uint32_t frames);

BF_REALTIME bool bf_trims_are_off(const BfTrims* trims);
