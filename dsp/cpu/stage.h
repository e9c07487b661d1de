// One stage's arithmetic on the CPU: its sets of spectra, delay lines and overlap. It knows nothing
// of threads or time. A job is four phases in turn; a phase is items that may be done in any order,
// or at once.
#pragma once

#include "dsp/cpu/kernels.h"
#include "dsp/plan/executor.h"

typedef enum {
    BF_JOB_FORWARD,  // an item is a step of an input
    BF_JOB_MULTIPLY, // a tile of a bundle of outputs, for all steps
    BF_JOB_INVERSE,  // a stretch of steps of an output
    BF_JOB_OVERLAP,  // a seam between two such stretches
} BfJobPhase;

#define BF_JOB_PHASES 4U

typedef struct BfCpuStage BfCpuStage;

// What a stage on the CPU is made from. All but the response and the stage must outlive it.
typedef struct {
    const BfResponse* response;
    const BfStage* stage;
    const BfSlots* slots;
    const BfKernels* kernels;
    BfArena* arena;
    uint32_t stagger; // stages with different values look ahead in different jobs
} BfCpuSetup;

// Into how many stretches a job's steps are cut for the inverse, when `threads` share it.
uint32_t bf_stretches(const BfStage* stage, uint32_t outputs, uint32_t threads);

// Transforms the filters, as set 0. `threads` is how many may share a job. Null when out of memory.
BfCpuStage* bf_cpu_stage_new(const BfCpuSetup* setup, uint32_t threads);

// Frees what the arena does not own, so call it before that goes. Accepts null.
void bf_cpu_stage_free(BfCpuStage* self);

// As `load` and `drop` of BfExecutor.
BfStatus bf_cpu_stage_load(BfCpuStage* self, uint32_t set, const BfResponse* response,
                           uint32_t like, BfError* error);
void bf_cpu_stage_drop(BfCpuStage* self, uint32_t set);

uint32_t bf_cpu_stage_items(const BfCpuStage* self, BfJobPhase phase);

// About how many seconds one item takes.
double bf_cpu_stage_item_time(const BfCpuStage* self, BfJobPhase phase);

typedef struct {
    uint64_t job;
    BfJobPhase phase;
    uint32_t first;
    uint32_t end;
} BfItems;

// `scratch` is this thread's own, twice the block long. The latest job may be done again, with
// more input in its slot: the head does that.
BF_REALTIME void bf_cpu_stage_run(BfCpuStage* self, const BfItems* items, float* scratch);

// Every phase of a job.
BF_REALTIME void bf_cpu_stage_run_job(BfCpuStage* self, uint64_t job, float* scratch);
