#include "dsp/plan/rungs.h"

#include "dsp/base/limits.h"
#include "dsp/plan/bursts.h"
#include "dsp/plan/costs.h"

#include <math.h>
#include <stddef.h>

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

// Of a device stage's slack. With a standby, the rest is for the CPU to catch up in. Without, it is
// for the work of the two calls that the job lies between.
static double allowed_part(const BfLadder* ladder)
{
    return ladder->request->no_standby ? 0.75 : 0.5;
}

bool bf_rung_is_offered(const BfLadder* ladder, int rung)
{
    const uint32_t block = bf_rung_block(rung);
    const bool has_threads = ladder->request->threads > 1;
    const double period = (double)ladder->plan.block / ladder->plan.rate;
    switch (bf_rung_place(rung)) {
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

// The slack is at least a whole block, so that a stage's work can be even.
int64_t bf_rung_earliest(const BfLadder* ladder, int rung)
{
    const int64_t block = bf_rung_block(rung);
    const int64_t call = ladder->plan.block;
    double seconds = bf_rung_place(rung) == BF_PLACE_THREADS ? THREAD_SLACK : 0;
    double times = 1;
    if (bf_rung_place(rung) == BF_PLACE_DEVICE) {
        seconds = bf_least_allowance(ladder->request->device) / allowed_part(ladder);
        times = 1 << (rung % BF_RUNG_KINDS - BF_PLACE_DEVICE);
    }
    const double slack = fmin(fmax((double)block, seconds * ladder->plan.rate), 4.0 * BF_MAX_TAPS);
    const int64_t calls = (int64_t)(times * ceil(slack / (double)call));
    return block + (calls - (block % call == 0)) * call;
}

// A head is computed whenever a call or a block ends.
static double jobs_a_frame(const BfLadder* ladder, const BfStage* stage)
{
    const uint32_t call = ladder->plan.block;
    const double both = (double)(call & (0U - call)) / stage->block;
    return 1.0 / stage->block + (stage->place == BF_PLACE_HEAD ? (1 - fmin(both, 1)) / call : 0);
}

BfStage bf_rung_stage(const BfLadder* ladder, int rung, int64_t delay, uint32_t partitions)
{
    BfStage stage = {bf_rung_block(rung), partitions, 1, (int32_t)(delay - ladder->plan.latency),
                     .place = bf_rung_place(rung)};
    stage.tiers =
        bf_best_tiers(ladder->dimensions, &stage, jobs_a_frame(ladder, &stage), ladder->plan.block);
    if (stage.place == BF_PLACE_DEVICE) {
        const double slack = (double)bf_plan_slack(&ladder->plan, &stage) / ladder->plan.rate;
        stage.allowance = (float)(allowed_part(ladder) * slack);
    }
    return stage;
}

// CPU seconds for each frame, in the stage's jobs.
static double work_time(const BfLadder* ladder, const BfStage* stage)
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

double bf_frame_time(const BfLadder* ladder, const BfStage* stage)
{
    const double visit = stage->place == BF_PLACE_CALLBACK ? WORKING_VISIT_TIME : VISIT_TIME;
    return work_time(ladder, stage) + visit / ladder->plan.block;
}

// In cores, beside the host's time.
static double device_charges(const BfLadder* ladder, const BfStage* stage)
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

double bf_stage_cost(const BfLadder* ladder, const BfStage* stage)
{
    const BfPlanRequest* request = ladder->request;
    const double rate = ladder->plan.rate;
    double time = bf_frame_time(ladder, stage);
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
