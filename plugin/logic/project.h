// An instance's files, and what it has to say of them. This is the convolver's hooks: files are
// chosen on the audio thread and read on a loading thread, and reports and pictures come back. The
// newest of each wins.
//
// A host's own worker would not do for that: a host may lack one, or start it only after the call
// that has to wait for it.
#pragma once

#include "dsp/base/exchange.h"
#include "picture/data.h"
#include "plugin/logic/report.h"
#include "plugin/logic/requests.h"

typedef struct BfProject BfProject;

// Starts out playing no file with the ports' defaults. Null with no memory or no thread.
BfProject* bf_project_new(const BfSetup* setup);

// It does not wait for a load, and logs nothing once it has returned.
void bf_project_free(BfProject* project);

// These three last as long as the project. The exchange is fresh when there is a new report.
Binfold* bf_project_convolver(const BfProject* project);
const BfExchange* bf_project_reports(const BfProject* project);
BF_REALTIME BfRequests* bf_project_requests(BfProject* project);

// --- The audio thread

BF_REALTIME void bf_project_set_watched(BfProject* project, bool is_watched); // for pictures

// The newest report, which lasts until the next call.
BF_REALTIME const BfReport* bf_project_take_report(BfProject* project);

// A picture that is new since the last call, or null. It lasts until a call returns another.
BF_REALTIME const BfPicture* bf_project_take_picture(BfProject* project);

// --- Any other thread

// The files, with their places up to date, and the values that are heard. Both stay as they are
// until binfold_unlock(). `finishes` first serves what was asked for, so that a file chosen a
// moment ago is not lost.
const BfProjectFiles* bf_project_lock(BfProject* project, bool finishes,
                                      const BinfoldValues** values);

typedef struct {
    BfOrigin* origins; // which are taken over; null keeps those that the project has
    const BinfoldValues* values;
    uint32_t version;       // 0 if it has none
    const BfError* refusal; // or null
    bool is_live;           // it fades, as when a preset is chosen live
} BfSavedState;

// Takes on a saved state, and returns once it plays. If it cannot, or is refused, the wet path is
// silent, and the origins are kept to be saved again.
void bf_project_restore(BfProject* project, const BfSavedState* state);
