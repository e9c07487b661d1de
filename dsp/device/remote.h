// OpenCL devices, reached through the helper process: no driver is ever loaded into this one.
#pragma once

#include "dsp/base/status.h"
#include "dsp/device/pick.h"
#include "dsp/device/supervisor.h"
#include "dsp/plan/executor.h"

#include <stdatomic.h>

// A device that has passed its self-test. Its executors' `submit`, `collect` and `abandon` are
// real-time safe. They fail when the helper ends, and a helper that hangs is ended.
typedef struct {
    BfDevice device;    // its costs include the way to the helper and back
    pid_t process;      // the helper's
    double residual_db; // of the self-test
    double bandwidth;   // bytes a second that a plain copy reads and writes on the device
    int priority;       // of the engine's workers, which the helper's pump is to match
} BfRemote;

// Asks a helper of its own, so a driver that aborts or hangs gives only a failure.
BfStatus bf_remote_list(BfOpenclList* list, BfError* error);

// Waits until the device with that index, or BF_ANY_DEVICE, is ready. That can take seconds.
BfStatus bf_remote_open(int index, BfRemote** remote, BfError* error);

// The same from a supervisor that the caller holds, and the helper that it showed. `overdue` is
// raised when an engine gives up on a helper that still runs; it outlives the executors, or is
// null. Null when out of memory.
BfRemote* bf_remote_new(BfSupervisor* supervisor, BfHelper* helper, _Atomic bool* overdue);

// Plans one engine with what other engines have left of the device, which is `*taken` short of all
// of it. The plan's share is held for as long as `remote` lasts.
BfPlan bf_remote_plan(BfRemote* remote, const BfDimensions* dimensions, BfPlanRequest request,
                      BfDeviceShare* taken);

// The device lasts until its executors are freed too. Accepts null.
void bf_remote_close(BfRemote* remote);
