// Live plans: the cheapest ladder of stages, found as a shortest path. A stage runs from where its
// rung may begin to where the next may.

#include "dsp/plan/costs.h"
#include "dsp/plan/rungs.h"

#include <math.h>
#include <stddef.h>

// Past this part of a core, all that need not be in the head goes elsewhere, though that is more
// work in all; and if what is left is still as much, it is shared among cores.
#define HEAVY_HEAD 0.5
// A head is bound by memory, which this many cores use up.
#define HEAD_THREADS 4.0
// With a preferred device, the cores that a plan is charged for not beginning there.
#define CPU_OPENING_LOAD 0.5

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
static Route opening(const BfLadder* ladder, Stretch stretch, int rung)
{
    Route route = {INFINITY, stretch.first, -1, 0};
    const BfPlace place = bf_rung_place(rung);
    if (!bf_rung_is_offered(ladder, rung) || (place == BF_PLACE_HEAD && stretch.first)) {
        return route;
    }
    const int64_t latency = ladder->plan.latency;
    if (place != BF_PLACE_HEAD) {
        // Zeros are only skipped as far as need be: a stage's slots grow with its delay.
        const int64_t earliest = bf_rung_earliest(ladder, rung);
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
static void extend(const BfLadder* ladder, int rung, const Route* route, int64_t delay, Route* best)
{
    if (route->cost >= best->cost) {
        return;
    }
    const int64_t block = bf_rung_block(rung);
    const int64_t partitions =
        delay > route->delay ? (delay - route->delay + block - 1) / block : 1;
    const BfStage stage = bf_rung_stage(ladder, rung, route->delay, (uint32_t)partitions);
    const double cost = route->cost + bf_stage_cost(ladder, &stage);
    if (cost < best->cost) {
        *best = (Route){cost, route->delay + partitions * block, rung, stage.partitions};
    }
}

// False if the plan has no room for them.
static bool add_stages(const BfLadder* ladder, const Route* routes, const Route* to, BfPlan* plan)
{
    if (to->from < 0) {
        return true;
    }
    if (!add_stages(ladder, routes, &routes[to->from], plan) ||
        plan->stage_count == BF_MAX_STAGES) {
        return false;
    }
    plan->stages[plan->stage_count++] =
        bf_rung_stage(ladder, to->from, routes[to->from].delay, to->partitions);
    return true;
}

// Blocks grow from stage to stage, but a heavy head may be followed by a stage of its own size.
static int first_after(const BfLadder* ladder, int rung)
{
    return ladder->spares_head && bf_rung_place(rung) == BF_PLACE_HEAD
               ? rung + 1
               : (rung / BF_RUNG_KINDS + 1) * BF_RUNG_KINDS;
}

// Appends the cheapest stages for the stretch, and returns the delay that they reach: 0 if none do.
static int64_t cover(const BfLadder* ladder, Stretch stretch, BfPlan* plan)
{
    Route routes[BF_RUNGS];
    for (int rung = 0; rung < BF_RUNGS; ++rung) {
        routes[rung] = opening(ladder, stretch, rung);
    }
    Route finish = {INFINITY, 0, -1, 0};
    for (int rung = 0; rung < BF_RUNGS; ++rung) {
        if (isinf(routes[rung].cost) || routes[rung].delay >= stretch.end) {
            continue;
        }
        extend(ladder, rung, &routes[rung], stretch.end, &finish);
        for (int next = first_after(ladder, rung); next < BF_RUNGS; ++next) {
            if (bf_rung_place(next) != BF_PLACE_HEAD && bf_rung_is_offered(ladder, next) &&
                bf_rung_earliest(ladder, next) < stretch.end) {
                extend(ladder, rung, &routes[rung], bf_rung_earliest(ladder, next), &routes[next]);
            }
        }
    }
    return add_stages(ladder, routes, &finish, plan) ? finish.delay : 0;
}

// The device may have the first `taps`, and the CPU goes on from where that part ends.
static BfPlan choose_stages(const BfLadder* ladder, uint32_t taps)
{
    BfPlanRequest cpu_request = *ladder->request;
    cpu_request.device = NULL;
    cpu_request.prefer_device = false;
    BfLadder cpu = *ladder;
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

static double head_load(const BfLadder* ladder, const BfPlan* plan)
{
    const BfStage* first = &plan->stages[0];
    return first->place == BF_PLACE_HEAD ? bf_frame_time(ladder, first) * plan->rate : 0;
}

static void add_totals(const BfLadder* ladder, BfPlan* plan)
{
    const BfPlanRequest* request = ladder->request;
    double threaded = 0; // with device stages, where the CPU may have to take them over
    for (uint32_t s = 0; s < plan->stage_count; ++s) {
        const BfStage* stage = &plan->stages[s];
        const double load = bf_frame_time(ladder, stage) * plan->rate;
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
    BfLadder ladder = {dimensions, request, restraint.price,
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
