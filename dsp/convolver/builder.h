// Builds engines for a player whenever the filter, the period, the latency, the back end or the
// device changes.
//
// It has no thread of its own. Unless a function says otherwise, any thread but the audio thread
// may call it, one at a time, while the audio thread runs the player.
#pragma once

#include "dsp/base/realtime.h"
#include "dsp/base/status.h"
#include "dsp/convolver/filter.h"
#include "dsp/device/backend.h"
#include "dsp/player/player.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct BfBuilder BfBuilder;

// As in BfBuildRequest.
typedef struct {
    BfBackendKind backend;
    uint32_t block; // the nominal call length; not 0
    uint32_t latency;
    uint32_t threads;
    int worker_priority;
    uint32_t reach;
    // 0 while live, where engines start their blocks at different calls. Otherwise they all start
    // alike, so a move fades at the same frames each time. Another number takes a new engine.
    uint32_t export_number;
} BfBuilderSettings;

// The newest engine that was built, which the player may not have taken yet.
typedef struct {
    BfChoice choice;
    BfPlan plan;
    uint32_t latency; // the plan's and the response's
} BfBuilderState;

typedef struct {
    bool is_warning;
    char text[1200]; // no newline
} BfNews;

bool bf_are_same_settings(const BfBuilderSettings* a, const BfBuilderSettings* b);

// Light: starts no thread or process. `device` is as for bf_backend_new(). Null when out of memory.
BfBuilder* bf_builder_new(BfPlayer* player, int device);

// After the player and all spares. Accepts null.
void bf_builder_free(BfBuilder* builder);

// Builds an engine for `filter` and offers it to the player, whose rate and channels it must have.
// The builder takes a reference of its own. A failure changes nothing.
BfStatus bf_builder_play(BfBuilder* builder, BinfoldFilter* filter, BfTreatment treatment,
                         const BfBuilderSettings* settings, BfHandOver how, BfError* error);

// Whether bf_builder_move() can take `filter`: the engine is movable and reaches far enough, and
// the latency and what follows the ears stay.
bool bf_builder_can_move(const BfBuilder* builder, const BinfoldFilter* filter);

// See bf_engine_is_holding().
bool bf_builder_is_holding(const BfBuilder* builder);

// Switches the engine that plays to `filter`, which hears all past input: see bf_engine_move().
// A failure changes nothing.
BfStatus bf_builder_move(BfBuilder* builder, BinfoldFilter* filter, BfTreatment treatment,
                         BfError* error);

// Turns the head, for a filter that was loaded with `head_turns`, and for each that plays later.
// The head starts straight ahead.
BfStatus bf_builder_turn(BfBuilder* builder, BfHead head, BfError* error);

// An engine that is kept ready for a filter, on the CPU. All zeros is none.
typedef struct {
    BfEngine* engine;
    BfChoice choice;
    BfBuilderSettings settings; // that were last tried
} BfSpare;

// Builds the spare's engine, unless it has one for these settings.
BfStatus bf_builder_prepare(BfBuilder* builder, BfSpare* spare, const BinfoldFilter* filter,
                            const BfBuilderSettings* settings, BfError* error);

// Fades to the spare's filter, with nothing to build if it is prepared, and uses the spare up.
// bf_builder_service() then moves to a device, if one is wanted. A failure changes nothing that
// plays.
BfStatus bf_builder_switch(BfBuilder* builder, BfSpare* spare, BinfoldFilter* filter,
                           BfTreatment treatment, const BfBuilderSettings* settings,
                           BfError* error);

void bf_spare_clear(BfSpare* spare);

// Drops the filter: the wet path is silent until the next bf_builder_play().
BfStatus bf_builder_silence(BfBuilder* builder, BfHandOver how, BfError* error);

// Moves the filter to other settings, inaudibly unless the latency changes. It reads no file, and
// does nothing if they are the same or there is no filter. A failure changes nothing.
BfStatus bf_builder_replan(BfBuilder* builder, const BfBuilderSettings* settings, BfError* error);

// True when bf_builder_service() has work to do. Any thread, at any time.
BF_REALTIME bool bf_builder_wants_service(const BfBuilder* builder);

// Frees engines and spectra that are done with, and moves to a device that has become ready or is
// due another try. Returns true with something to tell the user, once: that the device took over,
// failed or cannot be had, or that the load is too much. Call it until it returns false.
bool bf_builder_service(BfBuilder* builder, BfNews* news);

// Null with no filter. It is updated in place.
const BfBuilderState* bf_builder_state(const BfBuilder* builder);
