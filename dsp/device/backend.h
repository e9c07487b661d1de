// From a response to a running engine, on the CPU or a device: the --backend choice.
#pragma once

#include "dsp/base/realtime.h"
#include "dsp/base/status.h"
#include "dsp/device/pick.h"
#include "dsp/device/reasons.h"
#include "dsp/engine/engine.h"

#include <stdbool.h>
#include <stdint.h>

// The values of its parameter.
typedef enum {
    BF_BACKEND_AUTO, // a real GPU that passes its self-test, when the work repays it
    BF_BACKEND_CPU,
    BF_BACKEND_OPENCL, // any OpenCL device, a GPU first
} BfBackendKind;

typedef struct BfBackend BfBackend;

typedef struct {
    BfBackendKind kind;
    uint32_t block;   // as in BfPlanRequest: 0 is offline
    uint32_t latency; // as in BfPlanRequest
    uint64_t frames;  // as in BfPlanRequest
    uint32_t threads; // 0 for every core
    // Offline it waits for the device, and under BF_BACKEND_OPENCL fails without it. Otherwise it
    // uses the CPU until the device is ready, and keeps the CPU on standby after. Live, light
    // engines count together, and a filter that the CPU could never carry is silent with no device.
    BinfoldMode mode;
    // Not offline: the caller has the CPU's engine for this request. If that is chosen again, no
    // twin of it is built, and the engine is null.
    bool has_cpu_engine;
    int worker_priority;      // as in BfEngineOptions
    uint32_t stagger;         // as in BfEngineOptions
    atomic_bool* has_retired; // as in BfEngineOptions
    uint32_t reach;           // as for bf_dimensions_to_move()
    bool is_roomy;            // a plan for the CPU gets bf_plan_room()
} BfBuildRequest;

// Starts nothing. `device` is an index from `binfold devices`, or BF_ANY_DEVICE.
// Null when out of memory.
BfBackend* bf_backend_new(int device);

// Until its next build it has no filter: its load counts for nothing, and it keeps no helper.
void bf_backend_withdraw(BfBackend* backend);

// After the engines that it built. Accepts null.
void bf_backend_free(BfBackend* backend);

// Plans and builds. Not on the audio thread; one call at a time for each backend.
BfStatus bf_backend_build(BfBackend* backend, const BfResponse* response,
                          const BfBuildRequest* request, BfEngine** engine, BfChoice* choice,
                          BfError* error);

// Not offline: true when building again would now choose otherwise or have news for the
// user, because the device has become ready, has failed or was too slow, has more room, or is due
// another try; or because the process has come to have work for one. Any thread.
BF_REALTIME bool bf_backend_wants_rebuild(const BfBackend* backend);
