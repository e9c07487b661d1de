// What the tests' devices share: an executor whose arithmetic is the CPU's.
#pragma once

#include "dsp/cpu/stage.h"

typedef struct {
    BfExecutor executor;
    BfDevice* device;
    BfCpuStage* cpu_stage;
    float* scratch;
    BfArena arena;
} FakeExecutor;

// With `load`, `drop` and `free`; the caller adds `submit` and `collect`. Null when out of memory.
BfExecutor* fake_executor_new(BfDevice* device, const BfResponse* response, const BfStage* stage,
                              const BfSlots* slots);

void fake_executor_run(BfExecutor* executor, uint64_t job);
BfStatus fake_executor_load(BfExecutor* executor, uint32_t set, const BfResponse* response,
                            uint32_t like, BfError* error);
void fake_executor_free(BfExecutor* executor);
