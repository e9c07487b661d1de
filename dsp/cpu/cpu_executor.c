#include "dsp/cpu/cpu_executor.h"

#include <math.h>
#include <stdatomic.h>

// Seconds of work in a unit. In the callback, short units make the shares even. On threads, a
// unit must outweigh the cost of claiming it, and it bounds how long a more urgent stage waits.
#define CALLBACK_UNIT 0.5e-6
#define THREAD_UNIT 12e-6

typedef struct {
    uint32_t first_unit; // within a job
    uint32_t items;
    uint32_t unit_items;
} Phase;

// Units are numbered on from job to job, and claimed in order. So when as many are done as come
// before a phase, they are exactly those, and the phase may begin.
typedef struct {
    BfExecutor executor;
    _Atomic uint64_t submitted;
    _Atomic uint64_t claimed;
    _Atomic uint64_t done;
    BfCpuStage* cpu_stage;
    BfWorkers* workers;
    float* scratch;  // the calling thread's
    bool shared;     // with the workers
    uint32_t source; // among theirs
    uint32_t units;  // in a job
    uint32_t replay;
    uint64_t first_wanted; // jobs before this one only refill the delay lines
    bool is_head;          // its jobs here are rounds, and each does `head_job`
    uint64_t head_job;
    Phase phases[BF_JOB_PHASES + 1];
} CpuExecutor;

// The items of a phase that come before a unit.
static uint32_t item_at(const CpuExecutor* self, BfJobPhase phase, uint32_t unit)
{
    const Phase* of = &self->phases[phase];
    const uint32_t item = unit > of->first_unit ? (unit - of->first_unit) * of->unit_items : 0;
    return item < of->items ? item : of->items;
}

static void run_items(CpuExecutor* self, uint64_t job, BfJobPhase phase, uint32_t unit,
                      float* scratch)
{
    const BfItems items = {job, phase, item_at(self, phase, unit), item_at(self, phase, unit + 1)};
    if (phase == BF_JOB_FORWARD || job >= self->first_wanted) {
        bf_cpu_stage_run(self->cpu_stage, &items, scratch);
    }
}

static BfWork run_unit(void* source, float* scratch)
{
    CpuExecutor* self = source;
    uint64_t number = atomic_load(&self->claimed);
    uint32_t unit = 0;
    BfJobPhase phase = 0;
    do {
        if (number >= atomic_load(&self->submitted)) {
            return BF_WORK_NONE;
        }
        unit = (uint32_t)(number % self->units);
        for (phase = 0; unit >= self->phases[phase + 1].first_unit;) {
            ++phase;
        }
        if (atomic_load(&self->done) < number - unit + self->phases[phase].first_unit) {
            return BF_WORK_BLOCKED;
        }
    } while (!atomic_compare_exchange_weak(&self->claimed, &number, number + 1));

    run_items(self, self->is_head ? self->head_job : number / self->units, phase, unit, scratch);

    const uint64_t phase_end = number - unit + self->phases[phase + 1].first_unit;
    if (atomic_fetch_add(&self->done, 1) + 1 == phase_end && self->shared) {
        bf_workers_notify(self->workers);
    }
    return BF_WORK_DID_SOME;
}

// A callback stage has no other thread, so it claims nothing: an atomic operation would wait for
// every store before it.
BF_HOT static void work_alone(CpuExecutor* self, uint64_t goal)
{
    uint64_t done = atomic_load_explicit(&self->done, memory_order_relaxed);
    while (done < goal) {
        const uint64_t job = done / self->units;
        const uint32_t first = (uint32_t)(done % self->units);
        const uint32_t end =
            goal - done < self->units - first ? (uint32_t)(first + goal - done) : self->units;
        for (BfJobPhase phase = 0; phase < BF_JOB_PHASES; ++phase) {
            const BfItems items = {job, phase, item_at(self, phase, first),
                                   item_at(self, phase, end)};
            if (items.first < items.end) {
                bf_cpu_stage_run(self->cpu_stage, &items, self->scratch);
            }
        }
        done += end - first;
    }
    atomic_store_explicit(&self->done, done, memory_order_relaxed);
}

__attribute__((noinline)) static void work_until(CpuExecutor* self, uint64_t done)
{
    BfBell* bell = bf_workers_caller_bell(self->workers);
    while (atomic_load(&self->done) < done) {
        const uint32_t mark = bf_bell_mark(bell);
        if (atomic_load(&self->done) < done && run_unit(self, self->scratch) != BF_WORK_DID_SOME) {
            bf_bell_wait(bell, mark);
        }
    }
}

BF_HOT static void submit(BfExecutor* executor, uint64_t job)
{
    CpuExecutor* self = (CpuExecutor*)executor;
    atomic_store_explicit(&self->submitted, (job + 1) * self->units, memory_order_release);
    if (self->shared) {
        const uint64_t done = atomic_load(&self->done) / self->units;
        bf_workers_announce(self->workers, self->source, job > done ? job - done : 0);
    }
}

BF_HOT static BfJobState collect(BfExecutor* executor, uint64_t job, uint64_t deadline)
{
    CpuExecutor* self = (CpuExecutor*)executor;
    const uint64_t end = (job + 1) * self->units;
    if (deadline && self->shared) {
        work_until(self, end);
    } else if (deadline) {
        work_alone(self, end);
    }
    return atomic_load(&self->done) >= end ? BF_JOB_DONE : BF_JOB_PENDING;
}

static uint32_t share_of(const CpuExecutor* self, uint32_t part, uint32_t whole)
{
    return part < whole ? (uint32_t)(((uint64_t)self->units * part + whole - 1) / whole)
                        : self->units;
}

BF_HOT void bf_cpu_executor_advance(BfExecutor* executor, uint64_t job, uint32_t part,
                                    uint32_t whole)
{
    CpuExecutor* self = (CpuExecutor*)executor;
    work_alone(self, job * self->units + share_of(self, part, whole));
}

void bf_cpu_executor_run_now(BfExecutor* executor, uint64_t job)
{
    CpuExecutor* self = (CpuExecutor*)executor;
    const uint64_t round = atomic_load(&self->done) / self->units;
    self->head_job = job;
    submit(executor, round);
    work_until(self, (round + 1) * self->units);
}

uint32_t bf_cpu_executor_replay(const BfStage* stage)
{
    return (stage->partitions + stage->steps - 1) / stage->steps;
}

void bf_cpu_executor_take_over(BfExecutor* executor, uint64_t missing, uint64_t submitted)
{
    CpuExecutor* self = (CpuExecutor*)executor;
    const uint64_t start = missing > self->replay ? missing - self->replay : 0;
    self->first_wanted = missing;
    atomic_store(&self->done, start * self->units);
    atomic_store(&self->claimed, start * self->units);
    atomic_store(&self->submitted, submitted * self->units);
    bf_workers_announce(self->workers, self->source, submitted - start);
}

static void cut_into_units(CpuExecutor* self)
{
    const double unit_time = self->shared ? THREAD_UNIT : CALLBACK_UNIT;
    for (BfJobPhase phase = 0; phase < BF_JOB_PHASES; ++phase) {
        const uint32_t items = bf_cpu_stage_items(self->cpu_stage, phase);
        const uint32_t unit_items =
            (uint32_t)ceil(unit_time / bf_cpu_stage_item_time(self->cpu_stage, phase));
        self->phases[phase] = (Phase){self->units, items, unit_items};
        self->units += (items + unit_items - 1) / unit_items;
    }
    self->phases[BF_JOB_PHASES].first_unit = self->units;
}

BfExecutor* bf_cpu_executor_new(const BfCpuSetup* setup, BfCpuStage* cpu_stage, BfWorkers* workers,
                                BfPace pace)
{
    CpuExecutor* self = bf_arena_take(setup->arena, 1, sizeof *self);
    if (!self) {
        return NULL;
    }
    self->executor.submit = submit;
    self->executor.collect = collect;
    self->workers = workers;
    self->scratch = bf_workers_caller_scratch(workers);
    self->shared = setup->stage->place != BF_PLACE_CALLBACK;
    self->is_head = setup->stage->place == BF_PLACE_HEAD;
    self->replay = bf_cpu_executor_replay(setup->stage);
    self->cpu_stage = cpu_stage;
    cut_into_units(self);
    if (self->shared) {
        self->source = bf_workers_add(workers, run_unit, self, pace);
    }
    return &self->executor;
}
