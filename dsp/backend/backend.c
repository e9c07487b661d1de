#include "dsp/backend/backend.h"

#include <stdlib.h>

struct BfBackend {
    int device;
};

BfBackend* bf_backend_new(int device)
{
    BfBackend* backend = calloc(1, sizeof *backend);
    if (backend) {
        backend->device = device;
    }
    return backend;
}

void bf_backend_free(BfBackend* backend)
{
    free(backend);
}

BfStatus bf_backend_build(BfBackend* backend, const BfResponse* response,
                          const BfBuildRequest* request, BfEngine** engine, BfChoice* choice,
                          BfError* error)
{
    (void)backend;
    if (request->kind == BF_BACKEND_OPENCL && !request->on_stage) {
        return BF_FAIL(error, BF_NO_DEVICE, "no OpenCL device was found");
    }
    const BfShape shape = bf_shape_of(response);
    const BfPlanRequest plan_request = {
        .block = request->block,
        .latency = request->latency,
        .frames = request->frames,
        .threads = request->threads ? request->threads : bf_core_count(),
    };
    const BfPlan plan = bf_plan(&shape, &plan_request);
    const BfEngineOptions options = {
        .worker_priority = request->worker_priority,
        .stagger = request->stagger,
    };
    *choice = (BfChoice){.device = "CPU", .reason = "the CPU was asked for"};
    return bf_engine_new(response, &plan, &options, engine, error);
}

bool bf_backend_wants_rebuild(const BfBackend* backend)
{
    (void)backend;
    return false;
}
