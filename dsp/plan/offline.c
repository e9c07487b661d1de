// Offline plans: one stage, with the block and the steps to a job that finish soonest. Steps that
// share a job share one reading of the filter, and give every thread something to do. Where a
// device has no room for all of the filter, a second stage has the rest on the CPU.

#include "dsp/plan/bursts.h"
#include "dsp/plan/costs.h"
#include "dsp/plan/planners.h"

#include <math.h>

#define UNKNOWN_SECONDS 600.0   // of input, when it comes through a pipe
#define MAX_SPAN (1U << 20)     // frames in a job
#define SLOT_SAMPLES (1U << 21) // a job of several steps holds no more, over all channels
#define FRESH_BYTE_TIME 0.25e-9 // getting a byte of new memory from the system
#define BARRIERS 4              // in a job, at each of which threads wait for the slowest

typedef struct {
    BfPlan plan;
    double seconds; // for the whole render
} Candidate;

typedef struct {
    const BfDimensions* dimensions;
    const BfPlanRequest* request;
    uint32_t device_taps; // 0 for the CPU alone
} Search;

// One job's seconds, of all CPU threads together and on the clock.
typedef struct {
    double load;
    double time;
} JobTime;

static JobTime job_time(const Search* search, const BfStage* stage)
{
    const BfPlanRequest* request = search->request;
    if (stage->place == BF_PLACE_DEVICE) {
        const BfJobSize size = bf_job_size(search->dimensions, stage);
        const BfJobCut cut = bf_cut_job(&size, stage, request->device);
        const double load = bf_device_host_time(&size, stage, &cut, request->device);
        return (JobTime){load, bf_fits_buffers(&size, stage, cut.slices, request->device)
                                   ? fmax(load, request->device->round_trip + bf_cut_seconds(&cut))
                                   : INFINITY};
    }
    double load = bf_cpu_job_time(search->dimensions, stage);
    if (stage->place == BF_PLACE_CALLBACK) {
        return (JobTime){load, load};
    }
    load += BARRIERS * (request->threads - 1) * (BF_WAKE_TIME + bf_fft_time(stage->block) / 2);
    const double inverses = (double)search->dimensions->outputs * stage->steps;
    return (JobTime){load, load / fmin(request->threads, fmax(2, inverses))};
}

static BfPlan plan_of(const Search* search, uint32_t block, uint32_t steps)
{
    const uint32_t threads = search->request->threads;
    const uint32_t all = (search->dimensions->length + block - 1) / block;
    const uint32_t on_device = (search->device_taps + block - 1) / block;
    BfPlan plan = {search->dimensions->rate, .workers = threads - 1};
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

static Candidate judge(const Search* search, uint32_t block, uint32_t steps)
{
    const BfDimensions* dimensions = search->dimensions;
    const BfPlanRequest* request = search->request;
    const double jobs_a_second = (double)dimensions->rate / (steps * block);
    BfPlan plan = plan_of(search, block, steps);
    double setup = 0;
    for (const BfStage* stage = plan.stages; stage < plan.stages + plan.stage_count; ++stage) {
        const JobTime job = job_time(search, stage);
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

static Candidate best_of(const Search* search)
{
    const uint32_t channels = search->dimensions->inputs + search->dimensions->outputs;
    // A block that is long beside the device's part would take memory that it does not have.
    const bool is_shared = search->device_taps && search->device_taps < search->dimensions->length;
    const uint32_t most_span = is_shared ? search->device_taps : MAX_SPAN;
    Candidate best = {.seconds = INFINITY};
    for (uint32_t block = BF_MIN_BLOCK; block <= BF_MAX_BLOCK; block *= 2) {
        for (uint32_t steps = 1;
             steps * block <= most_span && (steps == 1 || steps * block * channels <= SLOT_SAMPLES);
             steps *= 2) {
            const Candidate candidate = judge(search, block, steps);
            best = candidate.seconds < best.seconds ? candidate : best;
        }
    }
    return best;
}

BfPlan bf_plan_offline(const BfDimensions* dimensions, const BfPlanRequest* request,
                       BfRestraint restraint)
{
    const Candidate cpu = best_of(&(Search){dimensions, request, 0});
    if (!restraint.taps) {
        return cpu.plan;
    }
    const Candidate device = best_of(&(Search){dimensions, request, restraint.taps});
    const double to_beat = request->prefer_device ? INFINITY : cpu.seconds;
    return device.seconds < to_beat ? device.plan : cpu.plan;
}
