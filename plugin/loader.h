// Between the audio thread and the slow work: requests go one way and reports the other, and the
// newest of each wins.
//
// The host's worker does that work. The loader has a thread of its own as well, for a host with no
// worker and for an audio thread that waits, since a host may not start its worker before run()
// returns. Engines reach the player atomically, so nothing passes through work_response().
#pragma once

#include "dsp/base/realtime.h"
#include "dsp/player/player.h"
#include "plugin/exchange.h"
#include "plugin/filter.h"
#include "plugin/report.h"

#include <lv2/log/logger.h>
#include <lv2/worker/worker.h>

#include <stdbool.h>
#include <stdint.h>

typedef struct BfWorker BfWorker;

// What the host has told instantiate().
typedef struct {
    const BfVariant* variant;
    uint32_t rate;
    uint32_t block;
    int worker_priority;
    LV2_Log_Logger logger;
    const LV2_Worker_Schedule* schedule; // or null
} BfLoaderSetup;

// Starts out playing no file with the initial settings. Null with no memory or no thread.
BfWorker* bf_loader_new(const BfLoaderSetup* setup);

// Accepts null.
void bf_loader_free(BfWorker* loader);

// These two last as long as the loader. The exchange is fresh when there is a new report.
BfPlayer* bf_loader_player(const BfWorker* loader);
const BfExchange* bf_loader_reports(const BfWorker* loader);

// --- The audio thread. Nothing that it asks for starts before the next wake or wait.

// Says whether the requests that follow are those that a project opens with: see
// bf_filter_change(). Those must be waited for.
BF_REALTIME void bf_loader_set_opening(BfWorker* loader, bool is_opening);

BF_REALTIME void bf_loader_ask_settings(BfWorker* loader, const BfSettings* settings);
BF_REALTIME void bf_loader_ask_origin(BfWorker* loader, bool is_preset, const char* name);
BF_REALTIME void bf_loader_ask_device(BfWorker* loader); // see bf_filter_await_device()

// True until all that was asked for above is done and reported.
BF_REALTIME bool bf_loader_is_busy(const BfWorker* loader);

// Chores, which do not change the sound and are not waited for.
BF_REALTIME void bf_loader_ask_plan(BfWorker* loader, uint32_t block, int worker_priority);
BF_REALTIME void bf_loader_ask_pictures(BfWorker* loader, bool is_watched);
BF_REALTIME bool bf_loader_wants_tending(const BfWorker* loader);

// Only from run(). Waiting ends when the loader is no longer busy.
BF_REALTIME void bf_loader_wake(BfWorker* loader);
BF_REALTIME void bf_loader_wait(BfWorker* loader);

// The newest report, which lasts until the next call.
BF_REALTIME const BfReport* bf_loader_take_report(BfWorker* loader);

// A picture that is new since the last call, or null. It lasts until a call returns another.
BF_REALTIME const BfPicture* bf_loader_take_picture(BfWorker* loader);

// --- Any other thread

// Does all that was asked for.
void bf_loader_serve(BfWorker* loader);

// What a project saves of an instance, beside its ports.
typedef struct {
    BfOrigin origin;
    BfSettings settings;
    bool is_lost; // a state was refused and left no origin, which is not the same as no filter
} BfSnapshot;

// Serves first, so that a file which was chosen a moment ago is not lost.
void bf_loader_save(BfWorker* loader, BfSnapshot* snapshot);

// Returns once the player has the filter. `is_live` fades it in, as when a preset is chosen on
// stage; otherwise the very next frame is filtered. With a `refusal`, see bf_filter_refuse().
void bf_loader_restore(BfWorker* loader, const BfSnapshot* snapshot, const BfError* refusal,
                       bool is_live);

// What a state falls back on where it is silent. Unlike saving, it builds nothing.
void bf_loader_peek(BfWorker* loader, BfSnapshot* snapshot);
