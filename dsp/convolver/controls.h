// The parameters on the audio thread, and the pace at which the loading threads are asked for them.
// Time is counted in frames, so an export asks at the same places in every run.
#pragma once

#include "dsp/convolver/effects.h"

#define BF_UPDATES_A_SECOND 10U // at most, while a control moves
#define BF_REST_MS 200U         // a control that has not moved for this long rests

typedef struct {
    uint32_t rate;
    bool is_checked; // see effects.h
    bool is_held;    // as of the last take, something that is wanted was not due yet

    // Frames until the next request may be made, until the controls that wait for a rest have
    // rested, and until all that are not live have.
    uint32_t until_update;
    uint32_t until_slow_rest;
    uint32_t until_rest;

    BinfoldValues wanted; // what the controls say
    BinfoldValues asked;  // what was last requested
} BfControls;

// Starts over from values that need no request.
BF_REALTIME void bf_controls_reset(BfControls* controls, const BinfoldValues* values);

// `value` is clamped.
BF_REALTIME void bf_controls_set(BfControls* controls, BinfoldParam param, double value);

// Brings `asked` up to what is due. Returns the greatest effect among the values that changed.
BF_REALTIME BfEffect bf_controls_take_due(BfControls* controls);

// The same for all that is wanted. The time starts over, whatever came before.
BF_REALTIME BfEffect bf_controls_take_all(BfControls* controls);

BF_REALTIME void bf_controls_advance(BfControls* controls, uint32_t frames);

// True if time makes no difference to them.
BF_REALTIME static inline bool bf_controls_are_idle(const BfControls* controls)
{
    return controls->until_update == 0 && controls->until_rest == 0;
}
