// A delay that can be changed under sound without a click. At rest it is whole frames, and exact.
//
// A small change glides, like tape, because a fade between two delays would comb a tone and dip a
// reverb. A jump would bend the pitch too far, so that does fade.
#pragma once

#include "dsp/base/arena.h"
#include "dsp/base/realtime.h"

#include <stdbool.h>
#include <stdint.h>

#define BF_MAX_DELAY_MS 1000.0

typedef struct BfDelay BfDelay;

// It starts off. Its memory is only reserved, under mlockall() too. Null when out of memory.
BfDelay* bf_delay_new(uint32_t rate, uint32_t channels, BfArena* arena);

// Frees what the arena does not own. Accepts null.
void bf_delay_free(BfDelay* delay);

// Makes the memory resident, while the delay may be running. Until then the audio thread takes a
// page fault for each page that it is the first to write.
void bf_delay_page_in(BfDelay* delay);

// To the nearest frame within 0 to BF_MAX_DELAY_MS. NaN is 0.
BF_REALTIME void bf_delay_set(BfDelay* delay, double ms);

// Forgets all past input, and takes the delay that was set at once.
BF_REALTIME void bf_delay_reset(BfDelay* delay);

// True while a jump back waits for there to be sound that far back.
BF_REALTIME bool bf_delay_waits(const BfDelay* delay);

// After a reset: goes to the delay that was set from where `other` is.
BF_REALTIME void bf_delay_start_as(BfDelay* delay, const BfDelay* other);

// Asks for the memory that such a call will wait for.
BF_REALTIME void bf_delay_expect(const BfDelay* delay, uint32_t frames);

// In place.
BF_REALTIME void bf_delay_run(BfDelay* delay, float* const* planes, uint32_t frames);

BF_REALTIME bool bf_delay_is_off(const BfDelay* delay);

// After this many frames of silence in, it has nothing more to give.
BF_REALTIME uint32_t bf_delay_reach(const BfDelay* delay);
