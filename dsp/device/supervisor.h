// The helper that all of a process's engines share. While anyone holds a supervisor, its thread
// starts the helper, watches it, and after a failure starts another, with back-off. No call here is
// for the audio thread unless it says so; otherwise any thread may make them.
#pragma once

#include "dsp/base/realtime.h"
#include "dsp/base/status.h"
#include "dsp/device/helper.h"
#include "dsp/device/pick.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

// There is one for each device index and one for BF_ANY_DEVICE, for the life of the process.
typedef struct BfSupervisor BfSupervisor;

typedef enum {
    BF_SUPERVISOR_STARTING, // for the first time
    BF_SUPERVISOR_READY,
    BF_SUPERVISOR_ABSENT, // there is no such device, and it is not looked for again
    BF_SUPERVISOR_FAILED, // until a later try succeeds
} BfSupervisorState;

// Changes whenever the state or the helper does.
typedef uint32_t BfSupervisorNews;

typedef struct {
    BfSupervisorNews news;
    BfSupervisorState state;
    BfHelper* helper; // when ready: a reference for the caller to release
    bool is_resting;  // when ready: it gets no new engines for now
    BfStatus status;  // when absent or failed
    BfError error;    // then, and when resting
} BfSupervisorView;

#define BF_LEDGER_UNITS 1e6 // in all of a device's time

// How much of a device the engines of this process have taken. Each plans with what is left.
typedef struct {
    _Atomic uint32_t load; // in those units
    _Atomic uint64_t memory;
} BfLedger;

// Starts nothing. Null for an index that no device can have.
BF_REALTIME BfSupervisor* bf_supervisor_for(int index);

// Returns at once. A holder who asked for `gpu_only` can still be shown another kind of device,
// when another holder takes any.
BfStatus bf_supervisor_hold(BfSupervisor* supervisor, bool gpu_only, BfError* error);

// One more hold, for someone who has one.
void bf_supervisor_retain(BfSupervisor* supervisor);

// The last release ends the helper, joins the thread and forgets all failures.
void bf_supervisor_release(BfSupervisor* supervisor);

// A helper that runs has refused a stage, or has been late: `started` is that of the one that was.
// It rests, on the same back-off as when one ends. What comes during a rest is the same setback.
void bf_supervisor_set_back(BfSupervisor* supervisor, const BfError* cause);
void bf_supervisor_note_lateness(BfSupervisor* supervisor, uint64_t started);

// Cuts short the back-off after a helper that had been working.
void bf_supervisor_hurry(BfSupervisor* supervisor);

// With `wait`, a try that is under way is awaited.
void bf_supervisor_look(BfSupervisor* supervisor, bool wait, BfSupervisorView* view);

// These need no hold. A usable one is ready and not resting.
BF_REALTIME bool bf_supervisor_is_usable(const BfSupervisor* supervisor);
BF_REALTIME BfLedger* bf_supervisor_ledger(BfSupervisor* supervisor);
BF_REALTIME BfSupervisorNews bf_supervisor_news(const BfSupervisor* supervisor);

BF_REALTIME BfDeviceShare bf_ledger_taken(const BfLedger* ledger);
