// The filter that one instance plays: which file, how it is shaped, and what went wrong.
// Not for the audio thread, and one thread at a time: worker.h sees to both.
#pragma once

#include "dsp/player/builder.h"
#include "picture/data.h"
#include "plugin/logic/origin.h"
#include "plugin/logic/settings.h"
#include "plugin/logic/setup.h"
#include "plugin/parameters.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    BfSetup setup;
    BfBuilder* builder;
    BfLoaded* unshaped; // kept so that a control never reads the file again; null if none plays
    uint32_t serial;    // changes with the taps that play
    BfOrigin origin;    // what plays, or what a project names and cannot be played
    BfOrigin target;    // where the links of `origin` led when it was taken on
    bool is_refused;    // a state could not be understood, so `origin` must not play
    BfSettings played;  // what the taps that play were made with
    BfSettings wanted;  // the newest, which may have failed
    BfError error;      // empty unless the last change failed
} BfFilterState;

// Plays `origin`, if it is not null, with `settings`. What fails leaves the old filter playing,
// unless `is_opening`: what a project opens with has no old filter to fall back on.
// Returns true if the new origin plays.
bool bf_filter_change(BfFilterState* filter, const BfOrigin* origin, const BfSettings* settings,
                      bool is_opening);

// Takes on a saved state. If that cannot be played, the origin is kept and the wet path is silent.
void bf_filter_restore(BfFilterState* filter, const BfOrigin* origin, const BfSettings* settings,
                       BfHandOver how);

// For a saved state that is not understood. The wet path is silent until a filter is chosen or
// restored, and the origin is kept only to be saved again.
void bf_filter_refuse(BfFilterState* filter, const BfOrigin* origin, const BfError* error,
                      BfHandOver how);

// If the origin is a link that has gone, replaces it with that link's target.
void bf_filter_mend_origin(BfFilterState* filter);

// Frees old engines, and follows the device and changes to the setup.
void bf_filter_tend(BfFilterState* filter);

// If OpenCL was asked for and is still starting, waits until it plays or has failed.
void bf_filter_await_device(BfFilterState* filter);

// All zeros with no filter, or when memory runs out.
void bf_filter_draw(const BfFilterState* filter, BfPicture* picture);

// Frees what the state holds.
void bf_filter_clear(BfFilterState* filter);
