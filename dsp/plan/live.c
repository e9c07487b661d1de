// Live plans: the cheapest ladder of stages, found as a shortest path. A rung is a block size and
// a place; a stage runs from where its rung may begin to where the next may.

#include "dsp/base/limits.h"
#include "dsp/plan/costs.h"
#include "dsp/plan/planners.h"

#include <math.h>
#include <stddef.h>

// The least slack, in seconds, that the scheduler and a driver can be trusted with.
#define THREAD_SLACK 2.5e-3
#define DEVICE_SLACK 10e-3
// A device's slack over its expected round trip: half is kept for a take-over, and half of the
// rest is margin.
#define DEVICE_MARGIN 4.0
// A callback stage's longest piece of work, and its share of a core, while threads are an option.
#define CALLBACK_FFT_TIME 2e-6
#define CALLBACK_LOAD 0.05
// What a stage costs each call in cache misses alone: to copy its audio, and to work on it too.
#define VISIT_TIME 0.4e-6
#define WORKING_VISIT_TIME 1.1e-6
// Work in the callback is dearer than the same work elsewhere, since a late one is heard.
#define HEAD_WEIGHT 1.1

enum {
    SIZES = 13, // from BF_MIN_BLOCK to BF_MAX_BLOCK
    PLACES = 4,
    RUNGS = SIZES * PLACES,
};

typedef struct {
    const BfDimensions* dimensions;
    const BfPlanRequest* request;
    BfPlan plan; // with no stages yet
} Search;

// The best way found to reach a rung.
typedef struct {
    double cost;
    int64_t delay;       // at which its stage begins: the first tap plus the latency
    int from;            // the rung before, or -1
    uint32_t partitions; // of that rung's stage
} Route;

static BfStage stage_at(const Search* search, int rung, int64_t delay, uint32_t partitions)
{
    BfStage stage = {BF_MIN_BLOCK << (rung / PLACES), partitions, 1,
                     (int32_t)(delay - search->plan.latency), .place = (BfPlace)(rung % PLACES)};
    stage.tiers = partitions ? bf_best_tiers(search->dimensions, &stage) : 0;
    return stage;
}

// The least delay at which a stage has its slack: a whole block, so that its work can be even.
static int64_t earliest(const Search* search, const BfStage* stage)
{
    const int64_t call = search->plan.block;
    double seconds = stage->place == BF_PLACE_THREADS ? THREAD_SLACK : 0;
    if (stage->place == BF_PLACE_DEVICE) {
        seconds = fmax(DEVICE_SLACK, 2 * DEVICE_MARGIN * search->request->device->round_trip);
    }
    const double slack = fmin(fmax(stage->block, seconds * search->plan.rate), 4.0 * BF_MAX_TAPS);
    const int64_t calls = (int64_t)ceil(slack / (double)call);
    return stage->block + (calls - (stage->block % call == 0)) * call;
}

// CPU seconds for each frame, in the stage's jobs.
static double work_time(const Search* search, const BfStage* stage)
{
    const uint32_t call = search->plan.block;
    switch (stage->place) {
    case BF_PLACE_HEAD: {
        // It is computed whenever a call or a block ends.
        const double both = (double)(call & (0U - call)) / stage->block;
        const double each_frame = 1.0 / stage->block + (1 - fmin(both, 1)) / call;
        return bf_cpu_job_time(search->dimensions, stage) * each_frame;
    }
    case BF_PLACE_CALLBACK:
        return bf_cpu_job_time(search->dimensions, stage) / stage->block;
    case BF_PLACE_THREADS:
        return (bf_cpu_job_time(search->dimensions, stage) + BF_WAKE_TIME) / stage->block;
    case BF_PLACE_DEVICE:
        return bf_device_host_time(search->dimensions, stage, search->request->device) /
               stage->block;
    }
    return INFINITY;
}

static double frame_time(const Search* search, const BfStage* stage)
{
    const double visit = stage->place == BF_PLACE_CALLBACK ? WORKING_VISIT_TIME : VISIT_TIME;
    return work_time(search, stage) + visit / search->plan.block;
}

static bool is_offered(const Search* search, const BfStage* stage)
{
    const bool has_threads = search->request->threads > 1;
    const double period = (double)search->plan.block / search->plan.rate;
    switch (stage->place) {
    case BF_PLACE_HEAD:
        return stage->block == BF_MIN_BLOCK || stage->block / 2 < search->plan.block;
    case BF_PLACE_CALLBACK:
        return bf_fft_time(stage->block) <=
               fmax(CALLBACK_FFT_TIME, has_threads ? 0 : CALLBACK_LOAD * period);
    case BF_PLACE_THREADS:
        return has_threads;
    case BF_PLACE_DEVICE:
        return search->request->device != NULL;
    }
    return false;
}

static bool keeps_up(const Search* search, const BfStage* stage)
{
    const double rate = search->plan.rate;
    if (stage->place == BF_PLACE_DEVICE) {
        const double frames =
            bf_device_job_time(search->dimensions, stage, search->request->device) * rate;
        return DEVICE_MARGIN * frames <= bf_plan_slack(&search->plan, stage) &&
               2 * frames <= stage->block;
    }
    return stage->place != BF_PLACE_CALLBACK || search->request->threads == 1 ||
           frame_time(search, stage) * rate <= CALLBACK_LOAD;
}

// What the search minimises. A preferred device counts as cheaper than the CPU for any stage, and
// the CPU pays for each tap that it keeps.
static double cost_of(const Search* search, const BfStage* stage)
{
    if (!keeps_up(search, stage)) {
        return INFINITY;
    }
    const double time =
        frame_time(search, stage) * (stage->place == BF_PLACE_HEAD ? HEAD_WEIGHT : 1);
    if (!search->request->prefer_device) {
        return time;
    }
    if (stage->place == BF_PLACE_DEVICE) {
        return 0.5 * (bf_cpu_job_time(search->dimensions, stage) + BF_WAKE_TIME) / stage->block;
    }
    return time + 1e-6 * bf_stage_share(stage, search->dimensions->length);
}

// A plan begins with a head, or with any stage that the latency and leading zeros give its slack.
static Route opening(const Search* search, int rung)
{
    const BfStage stage = stage_at(search, rung, 0, 0);
    const int64_t lead = (int64_t)search->plan.latency + search->dimensions->lead;
    Route route = {INFINITY, 0, -1, 0};
    if (!is_offered(search, &stage)) {
        return route;
    }
    if (stage.place != BF_PLACE_HEAD) {
        // Zeros are only skipped as far as need be: a stage's slots grow with its delay.
        const int64_t delay = earliest(search, &stage);
        route.delay = delay > search->plan.latency ? delay : search->plan.latency;
    }
    if (route.delay <= lead) {
        route.cost = search->request->prefer_device && stage.place != BF_PLACE_DEVICE ? 1 : 0;
    }
    return route;
}

// Goes on from a rung with the fewest partitions that reach `delay`, if that beats `*best`.
static void extend(const Search* search, int rung, const Route* route, int64_t delay, Route* best)
{
    const int64_t block = BF_MIN_BLOCK << (rung / PLACES);
    const int64_t partitions =
        delay > route->delay ? (delay - route->delay + block - 1) / block : 1;
    const BfStage stage = stage_at(search, rung, route->delay, (uint32_t)partitions);
    const double cost = route->cost + cost_of(search, &stage);
    if (cost < best->cost) {
        *best = (Route){cost, route->delay + (int64_t)stage.partitions * stage.block, rung,
                        stage.partitions};
    }
}

static void add_stages(Search* search, const Route* routes, const Route* to)
{
    if (to->from >= 0) {
        add_stages(search, routes, &routes[to->from]);
        search->plan.stages[search->plan.stage_count++] =
            stage_at(search, to->from, routes[to->from].delay, to->partitions);
    }
}

static void add_totals(Search* search)
{
    BfPlan* plan = &search->plan;
    double threaded = 0; // with device stages, which the CPU may have to take over
    for (uint32_t s = 0; s < plan->stage_count; ++s) {
        const BfStage* stage = &plan->stages[s];
        plan->load += frame_time(search, stage) * plan->rate;
        if (stage->place == BF_PLACE_THREADS || stage->place == BF_PLACE_DEVICE) {
            threaded += bf_cpu_job_time(search->dimensions, stage) / stage->block * plan->rate;
        } else {
            plan->callback_load += frame_time(search, stage) * plan->rate;
        }
    }
    // Enough for a machine a quarter as fast as the model's.
    plan->workers = (uint32_t)fmin(ceil(4 * threaded), search->request->threads);
    plan->time =
        fmax(plan->callback_load, plan->load / fmin(plan->workers + 1, search->request->threads));
}

BfPlan bf_plan_live(const BfDimensions* dimensions, const BfPlanRequest* request)
{
    Search search = {
        dimensions, request, {dimensions->rate, request->block, .latency = request->latency}};
    const int64_t end = (int64_t)request->latency + dimensions->length;
    Route routes[RUNGS];
    for (int rung = 0; rung < RUNGS; ++rung) {
        routes[rung] = opening(&search, rung);
    }
    Route finish = {INFINITY, 0, -1, 0};
    for (int rung = 0; rung < RUNGS; ++rung) {
        if (isinf(routes[rung].cost) || routes[rung].delay >= end) {
            continue;
        }
        extend(&search, rung, &routes[rung], end, &finish);
        for (int next = (rung / PLACES + 1) * PLACES; next < RUNGS; ++next) {
            const BfStage stage = stage_at(&search, next, 0, 0);
            if (stage.place != BF_PLACE_HEAD && is_offered(&search, &stage) &&
                earliest(&search, &stage) < end) {
                extend(&search, rung, &routes[rung], earliest(&search, &stage), &routes[next]);
            }
        }
    }
    add_stages(&search, routes, &finish);
    add_totals(&search);
    return search.plan;
}
