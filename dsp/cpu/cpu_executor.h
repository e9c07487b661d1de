// The executor for stages on the CPU. It cuts each job into short units that any thread may claim:
// a worker, the caller doing its share, or the caller finishing work that is late.
#pragma once

#include "dsp/cpu/stage.h"
#include "dsp/cpu/workers.h"
#include "dsp/plan/executor.h"

// Unless the stage's place is the callback, this adds the executor to `workers`. It goes with the
// arena, and has no `free`. Its `collect` takes any deadline but 0 to mean "finish the job", and
// never fails. Null when out of memory.
BfExecutor* bf_cpu_executor_new(const BfCpuSetup* setup, BfCpuStage* cpu_stage, BfWorkers* workers,
                                BfPace pace);

// Works on the calling thread until `job` is at least `part` of `whole` done.
BF_REALTIME void bf_cpu_executor_advance(BfExecutor* executor, uint64_t job, uint32_t part,
                                         uint32_t whole);

// For a shared head, in place of `submit` and `collect`: does the job with the workers' help. It
// may be the last job again.
BF_REALTIME void bf_cpu_executor_run_now(BfExecutor* executor, uint64_t job);

// How many jobs' input a take-over needs from before the first missing job.
uint32_t bf_cpu_executor_replay(const BfStage* stage);

// Instead of any submit so far: refills the delay lines from kept input, then does the jobs from
// `missing` up to `submitted`. Their notes must say that no overlap or sum has been kept.
BF_REALTIME void bf_cpu_executor_take_over(BfExecutor* executor, uint64_t missing,
                                           uint64_t submitted);
