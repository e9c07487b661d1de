#include "tests/engine/fake_executor.h"

void fake_executor_run(BfExecutor* executor, uint64_t job)
{
    const FakeExecutor* self = (FakeExecutor*)executor;
    bf_cpu_stage_run_job(self->cpu_stage, job, self->scratch);
}

BfStatus fake_executor_load(BfExecutor* executor, uint32_t set, const BfResponse* response,
                            uint32_t like, BfError* error)
{
    return bf_cpu_stage_load(((FakeExecutor*)executor)->cpu_stage, set, response, like, error);
}

static void drop(BfExecutor* executor, uint32_t set)
{
    bf_cpu_stage_drop(((FakeExecutor*)executor)->cpu_stage, set);
}

void fake_executor_free(BfExecutor* executor)
{
    FakeExecutor* self = (FakeExecutor*)executor;
    bf_cpu_stage_free(self->cpu_stage);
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
    self->cpu_stage = bf_cpu_stage_new(
        &(BfCpuSetup){response, stage, slots, bf_kernels_best(), &self->arena, 0}, 1);
    if (!self->scratch || !self->cpu_stage) {
        fake_executor_free(&self->executor);
        return NULL;
    }
    return &self->executor;
}
