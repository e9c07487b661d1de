// What live front ends share off the audio thread: keeps the loaded filter, and builds engines for
// a player whenever the filter, the period, the latency, the back end or the device changes.
//
// It has no thread of its own. Unless a function says otherwise, any thread but the audio thread
// may call it, one at a time, while the audio thread runs the player.
#pragma once

#include "dsp/base/realtime.h"
#include "dsp/base/status.h"
#include "dsp/device/backend.h"
#include "dsp/load/load.h"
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
    // 0 on stage, where engines start their blocks at different calls. Otherwise they all start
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

// Light: starts no thread or process. `device` is as for bf_backend_new(). Null when out of memory.
BfBuilder* bf_builder_new(uint32_t rate, uint32_t inputs, uint32_t outputs, int device);

// Frees the player too, so audio must have stopped. Accepts null.
void bf_builder_free(BfBuilder* builder);

// The same for the builder's whole life.
BF_REALTIME BfPlayer* bf_builder_player(const BfBuilder* builder);

// Builds an engine for what bf_load() gave and offers it to the player. The builder owns `loaded`
// from here on, even on failure, which changes nothing. The rate and the channels must be the
// builder's.
BfStatus bf_builder_play(BfBuilder* builder, BfLoaded* loaded, const BfBuilderSettings* settings,
                         BfHandOver how, BfError* error);

// Whether bf_builder_move() can take `response`: the engine is movable and reaches far enough, and
// the latency stays.
bool bf_builder_can_move(const BfBuilder* builder, const BfResponse* response);

// Switches the engine that plays to `loaded`, which hears all past input: see bf_engine_switch().
// The builder owns `loaded` from here on, even on failure, which changes nothing, unless only
// bf_player_follow() failed: then it plays, with the last filter's correction for the live cuts.
BfStatus bf_builder_move(BfBuilder* builder, BfLoaded* loaded, uint32_t fade_frames,
                         BfError* error);

// The same for other paths through the filters that are loaded. Nothing is transformed.
BfStatus bf_builder_route(BfBuilder* builder, const BfPath* paths, uint32_t path_count,
                          uint32_t fade_frames, BfError* error);

// Turns the head, for a filter that was loaded with `head_turns`, and for each that plays later.
// The head starts straight ahead.
BfStatus bf_builder_turn(BfBuilder* builder, BfHead head, BfError* error);

// A filter that is kept ready to play. Start with zeros and `loaded`, which it owns.
typedef struct {
    BfLoaded* loaded;
    BfEngine* engine; // on the CPU, or null. It must be dropped before its builder is freed
    BfChoice choice;
    BfBuilderSettings settings;
} BfSpare;

// Builds the spare's engine, unless it has one for these settings.
BfStatus bf_builder_prepare(BfBuilder* builder, BfSpare* spare, const BfBuilderSettings* settings,
                            BfError* error);

// Fades to the spare's filter, with nothing to build if it is prepared, and leaves the filter that
// played in `spare`, unprepared. bf_builder_service() then moves to a device, if one is wanted. A
// failure changes nothing that plays.
BfStatus bf_builder_switch(BfBuilder* builder, BfSpare* spare, const BfBuilderSettings* settings,
                           BfError* error);

void bf_spare_drop_engine(BfSpare* spare);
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

// Both are null with no filter. What is loaded lasts until the filter is replaced or dropped; the
// state is updated in place.
const BfLoaded* bf_builder_loaded(const BfBuilder* builder);
const BfBuilderState* bf_builder_state(const BfBuilder* builder);
