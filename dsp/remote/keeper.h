// The helper that all of a process's engines share. While anyone holds a keeper, its thread starts
// the helper, watches it, and after a failure starts another, with back-off.
// No call here is for the audio thread unless it says so; otherwise any thread may make them.
#pragma once

#include "dsp/base/realtime.h"
#include "dsp/base/status.h"
#include "dsp/remote/helper.h"
#include "dsp/remote/pick.h"

#include <stdbool.h>
#include <stdint.h>

// There is one for each device index and one for BF_ANY_DEVICE, for the life of the process.
typedef struct BfKeeper BfKeeper;

typedef enum {
    BF_KEEPER_STARTING, // for the first time
    BF_KEEPER_READY,
    BF_KEEPER_ABSENT, // there is no such device, and it is not looked for again
    BF_KEEPER_FAILED, // until a later try succeeds
} BfKeeperState;

// Changes whenever the state or the helper does.
typedef uint32_t BfKeeperNews;

typedef struct {
    BfKeeperNews news;
    BfKeeperState state;
    BfHelper* helper; // when ready: a reference for the caller to release
    BfStatus status;  // when absent or failed
    BfError error;
} BfKeeperView;

// Starts nothing. Null for an index that no device can have.
BF_REALTIME BfKeeper* bf_keeper_for(int index);

// Returns at once. A holder who asked for `gpu_only` can still be shown another kind of device,
// when another holder takes any.
BfStatus bf_keeper_hold(BfKeeper* keeper, bool gpu_only, BfError* error);

// One more hold, for someone who has one.
void bf_keeper_retain(BfKeeper* keeper);

// The last release ends the helper, joins the thread and forgets all failures.
void bf_keeper_release(BfKeeper* keeper);

// Cuts short the back-off after a helper that had been working.
void bf_keeper_hurry(BfKeeper* keeper);

// With `wait`, a try that is under way is awaited.
void bf_keeper_look(BfKeeper* keeper, bool wait, BfKeeperView* view);

// This needs no hold.
BF_REALTIME BfKeeperNews bf_keeper_news(const BfKeeper* keeper);
