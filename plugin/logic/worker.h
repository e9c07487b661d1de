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
// `kind` is BF_TEXT_IR, BF_TEXT_PRESET, BF_TEXT_SECOND or BF_TEXT_INSPECT; others are ignored.
BF_REALTIME void bf_worker_ask_file(BfWorker* worker, BfText kind, const char* name);
BF_REALTIME void bf_worker_ask_plan(BfWorker* worker, uint32_t block, int worker_priority);
// A number that is not 0 also waits for a device: see bf_filter_await_device().
BF_REALTIME void bf_worker_ask_export(BfWorker* worker, uint32_t number);

// Unless it `is_awaited`, a turn starts at once, like a chore, and does not count as loading.
BF_REALTIME void bf_worker_ask_head(BfWorker* worker, BfHead head, bool is_awaited);

BF_REALTIME bool bf_worker_has_file(const BfWorker* worker); // among those gathered

// Starts on the gathered requests. Those of BF_MOMENT_OPENING must be waited for.
BF_REALTIME void bf_worker_submit(BfWorker* worker, BfMoment moment);

// For settings that differ from the last in the live stage alone. They are only kept to be saved.
BF_REALTIME void bf_worker_note_settings(BfWorker* worker, const BfSettings* settings);

// Busy until all that was submitted is done and reported.
BF_REALTIME bool bf_worker_is_busy(const BfWorker* worker);
BF_REALTIME void bf_worker_wait(BfWorker* worker);

// Chores, which start at once, do not change the sound, and are not waited for.
BF_REALTIME void bf_worker_set_watched(BfWorker* worker, bool is_watched); // for pictures
BF_REALTIME void bf_worker_tend(BfWorker* worker, bool has_overflown);     // if there is a need

// The CPU time that it has taken since the last call, in nanoseconds.
BF_REALTIME uint64_t bf_worker_take_time(BfWorker* worker);

// The newest report, which lasts until the next call.
BF_REALTIME const BfReport* bf_worker_take_report(BfWorker* worker);

// A picture that is new since the last call, or null. It lasts until a call returns another.
BF_REALTIME const BfPicture* bf_worker_take_picture(BfWorker* worker);

// --- Any other thread

// The project, with its files' places up to date. It stays as it is until the release.
// `finishes` first does what was submitted, so that a file chosen a moment ago is not lost.
const BfProject* bf_worker_hold(BfWorker* worker, bool finishes);
void bf_worker_release(BfWorker* worker);

// See bf_filter_restore(). Returns once the player has the filter. `is_live` fades it in, as when
// a preset is chosen on stage; otherwise the very next frame is filtered.
void bf_worker_restore(BfWorker* worker, BfProject* project, bool keeps_origins,
                       const BfError* refusal, bool is_live);
