#include "tests/engine/fake_executor.h"

void fake_executor_run(BfExecutor* executor, uint64_t job)
{
    const FakeExecutor* self = (FakeExecutor*)executor;
    bf_convolver_run_job(self->convolver, job, self->scratch);
}

BfStatus fake_executor_load(BfExecutor* executor, uint32_t set, const BfResponse* response,
                            uint32_t like, BfError* error)
{
    return bf_convolver_load(((FakeExecutor*)executor)->convolver, set, response, like, error);
}

static void drop(BfExecutor* executor, uint32_t set)
{
    bf_convolver_drop(((FakeExecutor*)executor)->convolver, set);
}

void fake_executor_free(BfExecutor* executor)
{
    FakeExecutor* self = (FakeExecutor*)executor;
    bf_convolver_free(self->convolver);
    bf_arena_free(&self->arena);
}

BfExecutor* fake_executor_new(BfDevice* device, const BfResponse* response, const BfStage* stage,
                              const BfSlots* slots)
{
    BfArena arena = {0};
    FakeExecutor* self = bf_arena_take(&arena, 1, sizeof *self);
    if (!self) {
        return NULL;
    }
    *self = (FakeExecutor){
        {.load = fake_executor_load, .drop = drop, .free = fake_executor_free},
        device,
        .arena = arena,
    };
    self->scratch = bf_arena_floats(&self->arena, 2 * (size_t)stage->block);
    self->convolver = bf_convolver_new(
        &(BfCpuSetup){response, stage, slots, bf_kernels_best(), &self->arena, 0}, 1);
    if (!self->scratch || !self->convolver) {
        fake_executor_free(&self->executor);
        return NULL;
    }
    return &self->executor;
}
