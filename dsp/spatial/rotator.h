// Turns an ambisonic sound field against the head, so that it stays where it is in the room.
#pragma once

#include "dsp/base/head.h"
#include "dsp/filter/response.h"

#include <stddef.h>

typedef struct BfRotator BfRotator;

// For `harmonics` that make up an order. It starts as after a reset. Null when out of memory.
// Release it with free().
BfRotator* bf_rotator_new(uint32_t harmonics, uint32_t rate);

// The field fades there over bf_turn_frames(), once a fade that has begun is over.
BF_REALTIME void bf_rotator_aim(BfRotator* rotator, BfHead head);

// The next frame has the latest aim, with no fade.
BF_REALTIME void bf_rotator_reset(BfRotator* rotator);

// A null input is silence. An output may be the buffer of its own input, and of no other.
BF_REALTIME void bf_rotator_run(BfRotator* rotator, const float* const* inputs,
                                float* const* outputs, size_t frames);

// For a head that stays still: does the same to the filters. They are the left and the right ear's
// for each harmonic, all of one length.
BfStatus bf_rotate_filters(BfResponse* response, BfHead head, BfError* error);
