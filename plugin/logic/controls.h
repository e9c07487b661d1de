// The settings on the audio thread, and the pace at which the worker is asked for them. Time is
// counted in frames, so an export asks at the same places in every run.
#pragma once

#include "dsp/base/realtime.h"
#include "plugin/settings.h"

#include <stdbool.h>
#include <stdint.h>

#define BF_UPDATES_A_SECOND 10U // at most, while a control moves
#define BF_REST_MS 200U         // a control that has not moved for this long rests

typedef struct {
    uint32_t rate;
    BfSettings wanted; // what the controls say
    BfSettings asked;  // what the worker was last given

    // Frames until the worker may be asked again, until the controls that wait for a rest have
    // rested, and until all that are not live have.
    uint32_t until_update;
    uint32_t until_slow_rest;
    uint32_t until_rest;
} BfControls;

// Starts over from settings that the worker has.
BF_REALTIME void bf_controls_reset(BfControls* controls, const BfSettings* settings);

// `value` is clamped.
BF_REALTIME void bf_controls_set(BfControls* controls, BfParameter parameter, float value);

// Brings `asked` up to what is due. Returns the greatest effect among the settings that changed.
BF_REALTIME BfEffect bf_controls_take_due(BfControls* controls);

// The same for all that is wanted. The time starts over, whatever came before.
BF_REALTIME BfEffect bf_controls_take_all(BfControls* controls);

BF_REALTIME void bf_controls_advance(BfControls* controls, uint32_t frames);

// True while something that is wanted is not due yet.
BF_REALTIME bool bf_controls_are_held(const BfControls* controls);

// True if time makes no difference to them.
BF_REALTIME static inline bool bf_controls_are_idle(const BfControls* controls)
{
    return controls->until_update == 0 && controls->until_rest == 0;
}
