// Live plans: the cheapest ladder of stages, found as a shortest path. A stage runs from where its
// rung may begin to where the next may.

#include "dsp/plan/live.h"
#include "dsp/base/limits.h"
#include "dsp/plan/bursts.h"
#include "dsp/plan/costs.h"

#include <math.h>
#include <stddef.h>

// Past this part of a core, all that need not be in the head goes elsewhere, though that is more
// work in all; and if what is left is still as much, it is shared among cores.
#define HEAVY_HEAD 0.5
// A head is bound by memory, which this many cores use up.
#define HEAD_THREADS 4.0
// With a preferred device, the cores that a plan is charged for not beginning there.
#define CPU_OPENING_LOAD 0.5
// The least slack, in seconds, that the system's scheduler can be trusted with.
#define THREAD_SLACK 2.5e-3
// A callback stage's longest piece of work, and its share of a core, while threads are an option.
#define CALLBACK_FFT_TIME 1.5e-6
#define CALLBACK_LOAD 0.05
// What a stage costs each call in cache misses alone: to copy its audio, and to work on it too.
#define VISIT_TIME 0.4e-6
#define WORKING_VISIT_TIME 1.4e-6
// A worker that has slept for a whole block finds its own code cold, and the kernel's too.
#define COLD_WAKE_TIME (2 * BF_WAKE_TIME)
// Work in the callback is dearer than the same work elsewhere, since a late one is heard.
#define HEAD_WEIGHT 1.1
#define HEAVY_HEAD_WEIGHT 4.0
// What a standby would have to do counts a little, so that a device's stages suit the CPU too.
#define STANDBY_WEIGHT 0.05
// A tight deadline is a risk, which the device must repay: this many cores at the tightest.
#define RISK_LOAD 0.02
// With a preferred device, the cores that the whole filter is charged for staying on the CPU.
#define PREFERENCE_LOAD 0.05

// A rung is a block size and a place: it says where a stage may begin, and what it would cost.
// Rungs are numbered by size, then by kind. A device has three kinds, each with twice the slack of
// the last: more slack takes less of its time.
enum {
    RUNG_SIZES = 13, // from BF_MIN_BLOCK to BF_MAX_BLOCK
    RUNG_KINDS = BF_PLACE_DEVICE + 3,
    RUNGS = RUNG_SIZES * RUNG_KINDS,
};

typedef struct {
    const BfDimensions* dimensions;
    const BfPlanRequest* request;
    double price;     // as in BfRestraint
    bool spares_head; // the head is heavy: leave it as little as can be
    BfPlan plan;      // with no stages yet
} Ladder;

static uint32_t rung_block(int rung)
{
    return BF_MIN_BLOCK << (rung / RUNG_KINDS);
}

static BfPlace rung_place(int rung)
{
    const int kind = rung % RUNG_KINDS;
    return kind < BF_PLACE_DEVICE ? (BfPlace)kind : BF_PLACE_DEVICE;
}

// Of a device stage's slack. With a standby, the rest is for the CPU to catch up in. Without, it is
// for the work of the two calls that the job lies between.
static double allowed_part(const Ladder* ladder)
{
    return ladder->request->no_standby ? 0.75 : 0.5;
}

static bool rung_is_offered(const Ladder* ladder, int rung)
{
    const uint32_t block = rung_block(rung);
    const bool has_threads = ladder->request->threads > 1;
    const double period = (double)ladder->plan.block / ladder->plan.rate;
    switch (rung_place(rung)) {
    case BF_PLACE_HEAD:
        return block == BF_MIN_BLOCK || block / 2 < ladder->plan.block;
    case BF_PLACE_CALLBACK:
        return bf_fft_time(block) <=
               fmax(CALLBACK_FFT_TIME, has_threads ? 0 : CALLBACK_LOAD * period);
    case BF_PLACE_THREADS:
        return has_threads;
    case BF_PLACE_DEVICE:
        return ladder->request->device != NULL;
    }
    return false;
}

// The least delay, which is the first tap plus the latency, at which the rung has its slack.
// The slack is at least a whole block, so that a stage's work can be even.
static int64_t rung_earliest(const Ladder* ladder, int rung)
{
    const int64_t block = rung_block(rung);
    const int64_t call = ladder->plan.block;
    double seconds = rung_place(rung) == BF_PLACE_THREADS ? THREAD_SLACK : 0;
    double times = 1;
    const int doublings = rung % RUNG_KINDS - BF_PLACE_DEVICE; // negative on the CPU
    if (doublings >= 0) {
        seconds = bf_least_allowance(ladder->request->device) / allowed_part(ladder);
        times = 1 << doublings;
    }
    const double slack = fmin(fmax((double)block, seconds * ladder->plan.rate), 4.0 * BF_MAX_TAPS);
    const int64_t calls = (int64_t)(times * ceil(slack / (double)call));
    return block + (calls - (block % call == 0)) * call;
}

// A head is computed whenever a call or a block ends.
static double jobs_a_frame(const Ladder* ladder, const BfStage* stage)
{
    const uint32_t call = ladder->plan.block;
    const double both = (double)(call & (0U - call)) / stage->block;
    return 1.0 / stage->block + (stage->place == BF_PLACE_HEAD ? (1 - fmin(both, 1)) / call : 0);
}

static BfStage rung_stage(const Ladder* ladder, int rung, int64_t delay, uint32_t partitions)
{
    BfStage stage = {rung_block(rung), partitions, 1, (int32_t)(delay - ladder->plan.latency),
                     .place = rung_place(rung)};
    stage.tiers =
        bf_best_tiers(ladder->dimensions, &stage, jobs_a_frame(ladder, &stage), ladder->plan.block);
    if (stage.place == BF_PLACE_DEVICE) {
        const double slack = (double)bf_plan_slack(&ladder->plan, &stage) / ladder->plan.rate;
        stage.allowance = (float)(allowed_part(ladder) * slack);
    }
    return stage;
}

// CPU seconds for each frame, in the stage's jobs.
static double work_time(const Ladder* ladder, const BfStage* stage)
{
    switch (stage->place) {
    case BF_PLACE_HEAD:
    case BF_PLACE_CALLBACK:
        return bf_paced_job_time(ladder->dimensions, stage) * jobs_a_frame(ladder, stage);
    case BF_PLACE_THREADS:
        return (bf_paced_job_time(ladder->dimensions, stage) + COLD_WAKE_TIME) / stage->block;
    case BF_PLACE_DEVICE: {
        const BfJobSize size = bf_job_size(ladder->dimensions, stage);
        const BfJobCut cut = bf_cut_job(&size, stage, ladder->request->device);
        return bf_device_host_time(&size, stage, &cut, ladder->request->device) / stage->block;
    }
    }
    return INFINITY;
}

// CPU seconds for each frame.
static double frame_time(const Ladder* ladder, const BfStage* stage)
{
    const double visit = stage->place == BF_PLACE_CALLBACK ? WORKING_VISIT_TIME : VISIT_TIME;
    return work_time(ladder, stage) + visit / ladder->plan.block;
}

// In cores, beside the host's time.
static double device_charges(const Ladder* ladder, const BfStage* stage)
{
    const BfDeviceCosts* device = ladder->request->device;
    const BfJobSize size = bf_job_size(ladder->dimensions, stage);
    const BfJobCut cut = bf_cut_job(&size, stage, device);
    const double load = bf_device_load(&cut, stage, ladder->plan.rate, device);
    if (load > BF_DEVICE_BUDGET || !bf_fits_buffers(&size, stage, cut.slices, device)) {
        return INFINITY;
    }
    const double standby = ladder->request->no_standby
                               ? 0
                               : bf_paced_job_time(ladder->dimensions, stage) / stage->block;
    const double tightness = bf_least_allowance(device) / stage->allowance;
    return ladder->price * load + STANDBY_WEIGHT * standby * ladder->plan.rate +
           RISK_LOAD * tightness * tightness;
}

// What the search minimises, in the same unit. Infinite if the stage could not keep up.
static double stage_cost(const Ladder* ladder, const BfStage* stage)
{
    const BfPlanRequest* request = ladder->request;
    const double rate = ladder->plan.rate;
    double time = frame_time(ladder, stage);
    if (stage->place == BF_PLACE_DEVICE) {
        return time + device_charges(ladder, stage) / rate;
    }
    if (stage->place == BF_PLACE_CALLBACK && request->threads > 1 && time * rate > CALLBACK_LOAD) {
        return INFINITY;
    }
    if (stage->place == BF_PLACE_HEAD) {
        time *= ladder->spares_head ? HEAVY_HEAD_WEIGHT : HEAD_WEIGHT;
    }
    const double jobs = jobs_a_frame(ladder, stage);
    time += jobs * bf_burst_charge(ladder->dimensions, stage, jobs * ladder->plan.block);
    if (!request->prefer_device) {
        return time;
    }
    return time + PREFERENCE_LOAD / rate * bf_stage_share(stage, ladder->dimensions->length);
}

// Delays, which are taps plus the latency, for one search to cover.
typedef struct {
    int64_t first; // 0 for the start of the filter
    int64_t end;
} Stretch;

// The best way found to reach a rung.
typedef struct {
    double cost;
    int64_t delay;       // at which its stage begins
    int from;            // the rung before, or -1
    uint32_t partitions; // of that rung's stage
} Route;

// A plan begins with a head, or with any stage that the latency and leading zeros give its slack.
static Route opening(const Ladder* ladder, Stretch stretch, int rung)
{
    Route route = {INFINITY, stretch.first, -1, 0};
    const BfPlace place = rung_place(rung);
    if (!rung_is_offered(ladder, rung) || (place == BF_PLACE_HEAD && stretch.first)) {
        return route;
    }
    const int64_t latency = ladder->plan.latency;
    if (place != BF_PLACE_HEAD) {
        // Zeros are only skipped as far as need be: a stage's slots grow with its delay.
        const int64_t earliest = rung_earliest(ladder, rung);
        const int64_t first = stretch.first ? stretch.first : latency;
        route.delay = earliest > first ? earliest : first;
    }
    if (route.delay <= (stretch.first ? stretch.first : latency + ladder->dimensions->lead)) {
        const bool is_charged = ladder->request->prefer_device && place != BF_PLACE_DEVICE;
        route.cost = is_charged ? CPU_OPENING_LOAD / ladder->plan.rate : 0;
    }
    return route;
}

// Goes on from a rung with the fewest partitions that reach `delay`, if that beats `*best`.
static void extend(const Ladder* ladder, int rung, const Route* route, int64_t delay, Route* best)
{
    if (route->cost >= best->cost) {
        return;
    }
    const int64_t block = rung_block(rung);
    const int64_t partitions =
        delay > route->delay ? (delay - route->delay + block - 1) / block : 1;
    const BfStage stage = rung_stage(ladder, rung, route->delay, (uint32_t)partitions);
    const double cost = route->cost + stage_cost(ladder, &stage);
    if (cost < best->cost) {
        *best = (Route){cost, route->delay + partitions * block, rung, stage.partitions};
    }
}

// False if the plan has no room for them.
static bool add_stages(const Ladder* ladder, const Route* routes, const Route* to, BfPlan* plan)
{
    if (to->from < 0) {
        return true;
    }
    if (!add_stages(ladder, routes, &routes[to->from], plan) ||
        plan->stage_count == BF_MAX_STAGES) {
        return false;
    }
    plan->stages[plan->stage_count++] =
        rung_stage(ladder, to->from, routes[to->from].delay, to->partitions);
    return true;
}

// Blocks grow from stage to stage, but a heavy head may be followed by a stage of its own size.
static int first_after(const Ladder* ladder, int rung)
{
    return ladder->spares_head && rung_place(rung) == BF_PLACE_HEAD
               ? rung + 1
               : (rung / RUNG_KINDS + 1) * RUNG_KINDS;
}

// Appends the cheapest stages for the stretch, and returns the delay that they reach: 0 if none do.
static int64_t cover(const Ladder* ladder, Stretch stretch, BfPlan* plan)
{
    Route routes[RUNGS];
    for (int rung = 0; rung < RUNGS; ++rung) {
        routes[rung] = opening(ladder, stretch, rung);
    }
    Route finish = {INFINITY, 0, -1, 0};
    for (int rung = 0; rung < RUNGS; ++rung) {
        if (isinf(routes[rung].cost) || routes[rung].delay >= stretch.end) {
            continue;
        }
        extend(ladder, rung, &routes[rung], stretch.end, &finish);
        for (int next = first_after(ladder, rung); next < RUNGS; ++next) {
            if (rung_place(next) != BF_PLACE_HEAD && rung_is_offered(ladder, next) &&
                rung_earliest(ladder, next) < stretch.end) {
                extend(ladder, rung, &routes[rung], rung_earliest(ladder, next), &routes[next]);
            }
        }
    }
    return add_stages(ladder, routes, &finish, plan) ? finish.delay : 0;
}

// The device may have the first `taps`, and the CPU goes on from where that part ends.
static BfPlan choose_stages(const Ladder* ladder, uint32_t taps)
{
    BfPlanRequest cpu_request = *ladder->request;
    cpu_request.device = NULL;
    cpu_request.prefer_device = false;
    Ladder cpu = *ladder;
    cpu.request = &cpu_request;

    const int64_t latency = ladder->plan.latency;
    const int64_t end = latency + ladder->dimensions->length;
    BfPlan plan = ladder->plan;
    const int64_t reached = taps ? cover(ladder, (Stretch){0, latency + taps}, &plan) : 0;
    if (reached >= end || (bf_plan_device_share(&plan, ladder->dimensions->length) > 0 && reached &&
                           cover(&cpu, (Stretch){reached, end}, &plan))) {
        return plan;
    }
    plan = ladder->plan;
    cover(&cpu, (Stretch){0, end}, &plan);
    return plan;
}

static double head_load(const Ladder* ladder, const BfPlan* plan)
{
    const BfStage* first = &plan->stages[0];
    return first->place == BF_PLACE_HEAD ? frame_time(ladder, first) * plan->rate : 0;
}

static void add_totals(const Ladder* ladder, BfPlan* plan)
{
    const BfPlanRequest* request = ladder->request;
    double threaded = 0; // with device stages, where the CPU may have to take them over
    for (uint32_t s = 0; s < plan->stage_count; ++s) {
        const BfStage* stage = &plan->stages[s];
        const double load = frame_time(ladder, stage) * plan->rate;
        plan->load += load;
        if (stage->is_shared) {
            plan->callback_load += load / fmin(request->threads, HEAD_THREADS);
            threaded += load;
        } else if (stage->place == BF_PLACE_HEAD || stage->place == BF_PLACE_CALLBACK) {
            plan->callback_load += load;
        } else if (stage->place == BF_PLACE_THREADS || !request->no_standby) {
            threaded += bf_paced_job_time(ladder->dimensions, stage) / stage->block * plan->rate;
        }
    }
    // Enough for a machine a quarter as fast as the model's.
    plan->workers = (uint32_t)fmin(ceil(4 * threaded), request->threads);
    plan->time = fmax(plan->callback_load, plan->load / fmin(plan->workers + 1, request->threads));
}

BfPlan bf_plan_live(const BfDimensions* dimensions, const BfPlanRequest* request,
                    BfRestraint restraint)
{
    Ladder ladder = {dimensions, request, restraint.price,
                     .plan = {dimensions->rate, request->block, .latency = request->latency}};
    BfPlan plan = choose_stages(&ladder, restraint.taps);
    if (head_load(&ladder, &plan) > HEAVY_HEAD && (request->threads > 1 || restraint.taps)) {
        ladder.spares_head = true;
        plan = choose_stages(&ladder, restraint.taps);
        plan.stages[0].is_shared = request->threads > 1 && head_load(&ladder, &plan) > HEAVY_HEAD;
    }
    add_totals(&ladder, &plan);
    return plan;
}
