// The filter that one instance plays: which files, how they are shaped, and what went wrong.
// Not for the audio thread, and one thread at a time: worker.h sees to both.
#pragma once

#include "dsp/player/builder.h"
#include "picture/data.h"
#include "plugin/logic/origin.h"
#include "plugin/logic/reading.h"
#include "plugin/logic/setup.h"
#include "plugin/parameters.h"
#include "plugin/settings.h"

#include <stdbool.h>
#include <stdint.h>

#define BF_OVERFLOW_WARNING                                                                        \
    "the sound grew too large for a number, and silence was sent in its place; lower the input "   \
    "or Wet, or turn on Match"

// What a project saves of an instance, beside its controls.
typedef struct {
    BfOrigin origins[BF_FILE_COUNT]; // what plays, or what is named and cannot be played
    BfSettings settings;             // the newest, which may have failed
    bool is_refused;                 // a state was not understood, so the origins must not play
} BfProject;

// When a change comes.
typedef enum {
    BF_MOMENT_RESTING, // a failure leaves the old filter playing
    BF_MOMENT_MOVING,  // likewise, and a change of latency is put off
    BF_MOMENT_OPENING, // before a project's first frame, so a failure leaves silence
} BfMoment;

typedef struct {
    BfSetup setup;
    BfBuilder* builder;
    BfProject project;
    BfReading reading;  // kept so that a control never reads the files again; empty if none plays
    BfSettings played;  // what the taps that play were made with
    bool is_put_off;    // the project's settings wait for BF_MOMENT_RESTING
    uint32_t reach;     // of the engine
    uint32_t serial;    // changes with the taps that play
    uint64_t overflows; // the player's count when last seen
    bool has_overflown; // since the taps last changed
    BfFailure failure;  // of the last change
} BfFilterState;

// Plays `settings`, with each of `choices` that is not null in place of the origin of its role.
// Those are cleared. Returns true if they were taken on.
bool bf_filter_change(BfFilterState* filter, BfOrigin* const* choices, const BfSettings* settings,
                      BfMoment moment);

// Takes on a saved state. If that cannot be played, or is refused for `refusal`, the wet path is
// silent, and the origins are kept to be saved again. It clears those of `project`, unless
// `keeps_origins` says that the state names none.
void bf_filter_restore(BfFilterState* filter, BfProject* project, bool keeps_origins,
                       const BfError* refusal, BfHandOver how);

// Frees old engines, and follows the device, overflows and changes to the setup.
void bf_filter_tend(BfFilterState* filter);

// The next engine reaches as far as the settings that play need, whatever they were before.
void bf_filter_forget_reach(BfFilterState* filter);

// If OpenCL was asked for and is still starting, waits until it plays or has failed.
void bf_filter_await_device(BfFilterState* filter);

// All zeros with no filter, or when memory runs out.
void bf_filter_draw(const BfFilterState* filter, BfPicture* picture);

// Frees what the state holds.
void bf_filter_clear(BfFilterState* filter);
