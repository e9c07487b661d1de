// Between the audio thread and the slow work: requests go one way and reports the other, and the
// newest of each wins.
//
// The work runs on the threads of threads.h. A host's own worker would not do: a host may lack
// one, or start it only after the call that has to wait for it.
#pragma once

#include "dsp/base/realtime.h"
#include "dsp/player/player.h"
#include "plugin/logic/exchange.h"
#include "plugin/logic/filter.h"
#include "plugin/logic/report.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct BfWorker BfWorker;

// Starts out playing no file with the initial settings. Null with no memory or no thread.
BfWorker* bf_worker_new(const BfSetup* setup);

// Accepts null.
void bf_worker_free(BfWorker* worker);

// These two last as long as the worker. The exchange is fresh when there is a new report.
BfPlayer* bf_worker_player(const BfWorker* worker);
const BfExchange* bf_worker_reports(const BfWorker* worker);

// --- The audio thread

// Requests, which are gathered until they are submitted.
BF_REALTIME void bf_worker_ask_settings(BfWorker* worker, const BfSettings* settings);
BF_REALTIME void bf_worker_ask_origin(BfWorker* worker, bool is_preset, const char* name);
BF_REALTIME void bf_worker_ask_plan(BfWorker* worker, uint32_t block, int worker_priority);
BF_REALTIME void bf_worker_ask_device(BfWorker* worker); // see bf_filter_await_device()

// Starts on the gathered requests. `is_opening` says that a project opens with them: see
// bf_filter_change(). Those must be waited for.
BF_REALTIME void bf_worker_submit(BfWorker* worker, bool is_opening);

// Busy until all that was submitted is done and reported.
BF_REALTIME bool bf_worker_is_busy(const BfWorker* worker);
BF_REALTIME void bf_worker_wait(BfWorker* worker);

// Chores, which start at once, do not change the sound, and are not waited for.
BF_REALTIME void bf_worker_set_watched(BfWorker* worker, bool is_watched); // for pictures
BF_REALTIME void bf_worker_tend(BfWorker* worker); // if the builder wants service

// The newest report, which lasts until the next call.
BF_REALTIME const BfReport* bf_worker_take_report(BfWorker* worker);

// A picture that is new since the last call, or null. It lasts until a call returns another.
BF_REALTIME const BfPicture* bf_worker_take_picture(BfWorker* worker);

// --- Any other thread

// What a project saves of an instance, beside its controls.
typedef struct {
    BfOrigin origin;
    BfSettings settings;
    bool is_lost; // a state was refused and left no origin, which is not the same as no filter
} BfSnapshot;

// Finishes what was submitted first, so that a file which was chosen a moment ago is not lost.
void bf_worker_save(BfWorker* worker, BfSnapshot* snapshot);

// Returns once the player has the filter. `is_live` fades it in, as when a preset is chosen on
// stage; otherwise the very next frame is filtered. With a `refusal`, see bf_filter_refuse().
void bf_worker_restore(BfWorker* worker, const BfSnapshot* snapshot, const BfError* refusal,
                       bool is_live);

// The values to keep for keys that a state lacks. Unlike saving, it builds nothing.
void bf_worker_peek(BfWorker* worker, BfSnapshot* snapshot);
