#include "dsp/plan/plan.h"

#include "dsp/base/limits.h"
#include "dsp/plan/bursts.h"
#include "dsp/plan/costs.h"
#include "dsp/plan/live.h"

#include <math.h>

// In cores for all of a device's time: what an empty one asks, and one that no stage could pay.
#define LOW_PRICE 0.02
#define TOP_PRICE 1e7
#define UNKNOWN_SECONDS 600.0   // of input, when it comes through a pipe
#define MAX_SPAN (1U << 20)     // frames in a job
#define SLOT_SAMPLES (1U << 21) // a job of several steps holds no more, over all channels
#define FRESH_BYTE_TIME 0.25e-9 // getting a byte of new memory from the system
#define LEAST_SHARED_TIME 5e-3  // a shorter render is over before more threads would help
#define BARRIERS 4              // in a job, at each of which threads wait for the slowest

typedef struct {
    BfPlan plan;
    double seconds; // for the whole render
} Candidate;

typedef struct {
    const BfDimensions* dimensions;
    const BfPlanRequest* request;
    uint32_t device_taps; // 0 for the CPU alone
    uint32_t threads;
} Offline;

// One job's seconds, of all CPU threads together and on the clock.
typedef struct {
    double load;
    double time;
} JobTime;

static JobTime job_time(const Offline* offline, const BfStage* stage)
{
    const BfPlanRequest* request = offline->request;
    if (stage->place == BF_PLACE_DEVICE) {
        const BfJobSize size = bf_job_size(offline->dimensions, stage);
        const BfJobCut cut = bf_cut_job(&size, stage, request->device);
        const double load = bf_device_host_time(&size, stage, &cut, request->device);
        return (JobTime){load, bf_fits_buffers(&size, stage, cut.slices, request->device)
                                   ? fmax(load, request->device->round_trip + bf_cut_seconds(&cut))
                                   : INFINITY};
    }
    double load = bf_cpu_job_time(offline->dimensions, stage);
    if (stage->place == BF_PLACE_CALLBACK) {
        return (JobTime){load, load};
    }
    load += BARRIERS * (offline->threads - 1) * (BF_WAKE_TIME + bf_fft_time(stage->block) / 2);
    const double inverses = (double)offline->dimensions->outputs * stage->steps;
    return (JobTime){load, load / fmin(offline->threads, fmax(2, inverses))};
}

static BfPlan plan_of(const Offline* offline, uint32_t block, uint32_t steps)
{
    const uint32_t threads = offline->threads;
    const uint32_t all = (offline->dimensions->length + block - 1) / block;
    const uint32_t on_device = (offline->device_taps + block - 1) / block;
    BfPlan plan = {offline->dimensions->rate, .workers = threads - 1};
    if (on_device) {
        plan.stages[plan.stage_count++] =
            (BfStage){block, on_device, steps, .place = BF_PLACE_DEVICE};
    }
    if (on_device < all) {
        plan.stages[plan.stage_count++] =
            (BfStage){block, all - on_device, steps, (int32_t)(on_device * block),
                      .place = threads > 1 ? BF_PLACE_THREADS : BF_PLACE_CALLBACK};
    }
    // With a job of slack, the next job is worked on while the caller reads and writes.
    plan.latency = (plan.stages[0].place == BF_PLACE_CALLBACK ? 1 : 2) * steps * block;
    return plan;
}

static Candidate judge(const Offline* offline, uint32_t block, uint32_t steps)
{
    const BfDimensions* dimensions = offline->dimensions;
    const BfPlanRequest* request = offline->request;
    const double jobs_a_second = (double)dimensions->rate / (steps * block);
    BfPlan plan = plan_of(offline, block, steps);
    double setup = 0;
    for (const BfStage* stage = plan.stages; stage < plan.stages + plan.stage_count; ++stage) {
        const JobTime job = job_time(offline, stage);
        plan.load += job.load * jobs_a_second;
        plan.time = fmax(plan.time, job.time * jobs_a_second);
        setup += bf_stage_bytes(dimensions, stage, plan.latency, true) * FRESH_BYTE_TIME +
                 bf_spectra_bytes(dimensions, stage) / 8 / block * bf_fft_time(block);
    }
    const double input =
        request->frames ? (double)request->frames : UNKNOWN_SECONDS * dimensions->rate;
    return (Candidate){plan, setup + plan.time * (input + dimensions->length + plan.latency) /
                                         dimensions->rate};
}

static Candidate best_of(const Offline* offline)
{
    const uint32_t channels = offline->dimensions->inputs + offline->dimensions->outputs;
    // A block that is long beside the device's part would take memory that it does not have.
    const bool is_shared =
        offline->device_taps && offline->device_taps < offline->dimensions->length;
    const uint64_t frames = offline->request->frames;
    const double whole =
        frames ? 2.0 * (double)frames + 2.0 * offline->dimensions->length : MAX_SPAN;
    const double most_span =
        is_shared ? offline->device_taps : fmax(BF_MIN_BLOCK, fmin(whole, MAX_SPAN));
    Candidate best = {.seconds = INFINITY};
    for (uint32_t block = BF_MIN_BLOCK; block <= BF_MAX_BLOCK; block *= 2) {
        for (uint32_t steps = 1;
             steps * block <= most_span && (steps == 1 || steps * block * channels <= SLOT_SAMPLES);
             steps *= 2) {
            const Candidate candidate = judge(offline, block, steps);
            best = candidate.seconds < best.seconds ? candidate : best;
        }
    }
    return best;
}

// Offline plans: one stage, with the block and the steps to a job that finish soonest. Steps that
// share a job share one reading of the filter, and give every thread something to do. Where a
// device has no room for all of the filter, a second stage has the rest on the CPU.
static BfPlan plan_offline(const BfDimensions* dimensions, const BfPlanRequest* request,
                           BfRestraint restraint)
{
    Candidate cpu = best_of(&(Offline){dimensions, request, 0, 1});
    if (request->threads > 1 && cpu.seconds >= LEAST_SHARED_TIME) {
        cpu = best_of(&(Offline){dimensions, request, 0, request->threads});
    }
    if (!restraint.taps) {
        return cpu.plan;
    }
    const Candidate device =
        best_of(&(Offline){dimensions, request, restraint.taps, request->threads});
    const double to_beat = request->prefer_device ? INFINITY : cpu.seconds;
    return device.seconds < to_beat ? device.plan : cpu.plan;
}

typedef struct {
    const BfDimensions* dimensions;
    const BfPlanRequest* request;
    double time; // that the device has left
} Planning;

static void add_stage_needs(const Planning* planning, BfPlan* plan, const BfStage* stage)
{
    const BfPlanRequest* request = planning->request;
    plan->memory +=
        (uint64_t)bf_stage_bytes(planning->dimensions, stage, plan->latency, !request->no_standby);
    if (request->device && stage->place == BF_PLACE_DEVICE) {
        const BfJobSize size = bf_job_size(planning->dimensions, stage);
        const BfJobCut cut = bf_cut_job(&size, stage, request->device);
        const uint64_t bytes = (uint64_t)bf_device_bytes(&size, stage, cut.slices);
        plan->device.memory += bytes;
        plan->device.load +=
            plan->block ? bf_device_load(&cut, stage, plan->rate, request->device) : 0;
        plan->memory += request->device->is_integrated ? bytes : 0;
    }
}

static BfPlan search(const Planning* planning, BfRestraint restraint)
{
    const BfPlanRequest* request = planning->request;
    BfPlan plan =
        (request->block ? bf_plan_live : plan_offline)(planning->dimensions, request, restraint);
    plan.reach = planning->dimensions->reach;
    plan.memory = planning->dimensions->idle_taps * 2 * sizeof(float);
    uint32_t largest = 0;
    for (uint32_t s = 0; s < plan.stage_count; ++s) {
        plan.stages[s].is_movable = plan.reach > 0;
        add_stage_needs(planning, &plan, &plan.stages[s]);
        largest = plan.stages[s].block > largest ? plan.stages[s].block : largest;
    }
    plan.memory += (plan.workers + 1) * (2 * sizeof(float) * largest);
    return plan;
}

// Raises the price of the device's time until the plan takes no more than is left. It starts higher
// on a fuller device, so that those who come first do not take all of it for little gain.
static BfPlan fit_time(const Planning* planning, uint32_t taps)
{
    const double part_left = fmax(planning->time / BF_DEVICE_BUDGET, 1e-3);
    double too_low = LOW_PRICE / (part_left * part_left);
    BfPlan plan = search(planning, (BfRestraint){too_low, taps});
    if (plan.device.load <= planning->time) {
        plan.is_cramped =
            part_left < 0.5 &&
            plan.device.memory < search(planning, (BfRestraint){LOW_PRICE, taps}).device.memory / 2;
        return plan;
    }
    plan = search(planning, (BfRestraint){0, 0});
    for (double enough = TOP_PRICE; enough > 1.1 * too_low;) {
        const double price = sqrt(too_low * enough);
        const BfPlan tried = search(planning, (BfRestraint){price, taps});
        if (tried.device.load <= planning->time) {
            plan = tried;
            enough = price;
        } else {
            too_low = price;
        }
    }
    plan.is_cramped = true;
    return plan;
}

// Memory goes with the taps. The CPU takes the last ones, which cost it least.
static BfPlan fit_memory(const Planning* planning)
{
    const BfPlanRequest* request = planning->request;
    const uint64_t all = request->device->memory ? request->device->memory : UINT64_MAX;
    const uint64_t left = all > request->taken.memory ? all - request->taken.memory : 0;
    uint32_t taps = planning->dimensions->length;
    BfPlan plan = fit_time(planning, taps);
    while (plan.device.memory > left) {
        taps = (uint32_t)(taps * fmin(0.95, fmax(0.5, (double)left / (double)plan.device.memory)));
        plan = fit_time(planning, taps);
        plan.is_cramped = true;
    }
    if (plan.is_cramped && plan.block && !request->prefer_device) {
        // Two ladders, one for each part, may cost more than the device saves.
        BfPlan cpu = search(planning, (BfRestraint){0, 0});
        cpu.is_cramped = true;
        return cpu.load <= plan.load ? cpu : plan;
    }
    return plan;
}

BfPlan bf_plan(const BfDimensions* dimensions, const BfPlanRequest* request)
{
    if (dimensions->length == 0) {
        return (BfPlan){dimensions->rate, request->block,
                        .latency = request->block ? request->latency : 0};
    }
    const Planning planning = {dimensions, request,
                               fmax(0, BF_DEVICE_BUDGET - request->taken.load)};
    return request->device ? fit_memory(&planning) : search(&planning, (BfRestraint){0, 0});
}

// Decay and Stretch can each double a filter, and cuts and pre-delay in the taps add to it.
#define MOST_GROWTH 4.0
#define LEAST_ROOM_SECONDS 0.5
#define MOST_ROOM_BYTES 16e6
#define SHORTEST_TAIL_SECONDS 0.1 // a shorter filter has rung out before its old shape is heard
#define HEAVIEST_LOAD 0.1         // that can grow so much on the threads that it was planned for

void bf_plan_room(BfPlan* plan, const BfDimensions* dimensions, uint32_t length)
{
    if (!plan->reach || length < SHORTEST_TAIL_SECONDS * plan->rate || plan->load > HEAVIEST_LOAD) {
        return;
    }
    BfStage* last = &plan->stages[plan->stage_count - 1];
    const double tap_bytes = 2.0 * sizeof(float) * dimensions->inputs;
    const double wanted = fmax(MOST_GROWTH * length, length + LEAST_ROOM_SECONDS * plan->rate);
    const double most = fmin(plan->reach + MOST_ROOM_BYTES / tap_bytes, BF_MAX_TAPS);
    plan->reach = (uint32_t)fmax(plan->reach, fmin(wanted, most));
    const double partitions = ceil(((double)plan->reach - last->first_tap) / last->block);
    last->spare = (uint32_t)fmax(partitions - last->partitions, 0);
    last->partitions += last->spare;
    plan->memory += (uint64_t)(tap_bytes * last->spare * last->block);
}
