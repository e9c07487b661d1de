// Offline plans: one stage, with the block and the steps to a job that finish soonest. Steps that
// share a job share one reading of the filter, and give every thread something to do.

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

static Candidate judge(const BfDimensions* dimensions, const BfPlanRequest* request, BfStage stage)
{
    const uint32_t span = stage.steps * stage.block;
    // With a job of slack, the next job is worked on while the caller reads and writes.
    const uint32_t latency = stage.place == BF_PLACE_CALLBACK ? span : 2 * span;
    const uint32_t workers = request->threads - 1;
    double load = bf_cpu_job_time(dimensions, &stage);
    double time = load;
    if (stage.place == BF_PLACE_THREADS) {
        load += BARRIERS * workers * (BF_WAKE_TIME + bf_fft_time(stage.block) / 2);
        time = load / fmin(request->threads, fmax(2, (double)dimensions->outputs * stage.steps));
    } else if (stage.place == BF_PLACE_DEVICE) {
        load = bf_device_host_time(dimensions, &stage, request->device);
        time = fmax(load, bf_device_job_time(dimensions, &stage, request->device));
    }
    const double input =
        request->frames ? (double)request->frames : UNKNOWN_SECONDS * dimensions->rate;
    const double setup =
        bf_stage_bytes(dimensions, &stage, latency) * FRESH_BYTE_TIME +
        bf_spectra_bytes(dimensions, &stage) / 8 / stage.block * bf_fft_time(stage.block);
    const double jobs_a_second = (double)dimensions->rate / span;
    return (Candidate){
        {dimensions->rate,
         0,
         latency,
         workers,
         1,
         {stage},
         .load = load * jobs_a_second,
         .time = time * jobs_a_second},
        setup + time * (input + dimensions->length + latency) / span,
    };
}

static Candidate best_at(const BfDimensions* dimensions, const BfPlanRequest* request,
                         BfPlace place)
{
    const uint32_t channels = dimensions->inputs + dimensions->outputs;
    Candidate best = {.seconds = INFINITY};
    for (uint32_t block = BF_MIN_BLOCK; block <= BF_MAX_BLOCK; block *= 2) {
        const uint32_t partitions = (dimensions->length + block - 1) / block;
        for (uint32_t steps = 1;
             steps == 1 || (steps * block <= MAX_SPAN && steps * block * channels <= SLOT_SAMPLES);
             steps *= 2) {
            const Candidate candidate =
                judge(dimensions, request, (BfStage){block, partitions, steps, .place = place});
            best = candidate.seconds < best.seconds ? candidate : best;
        }
    }
    return best;
}

BfPlan bf_plan_offline(const BfDimensions* dimensions, const BfPlanRequest* request)
{
    const Candidate cpu =
        best_at(dimensions, request, request->threads > 1 ? BF_PLACE_THREADS : BF_PLACE_CALLBACK);
    if (!request->device) {
        return cpu.plan;
    }
    const Candidate device = best_at(dimensions, request, BF_PLACE_DEVICE);
    return request->prefer_device || device.seconds < cpu.seconds ? device.plan : cpu.plan;
}
