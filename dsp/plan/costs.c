#include "dsp/plan/costs.h"

#include <math.h>

#define BIN_BYTES 8.0
#define JOB_TIME 60e-9 // calls and bookkeeping
#define TILE_TIME 5e-9 // starting and storing one output's sums, for 32 bins

// Reading one byte, when so many are read in all before it is read again.
static double byte_time(double bytes)
{
    return bytes < 256e3 ? 0.012e-9 : bytes < 8e6 ? 0.022e-9 : 0.055e-9;
}

double bf_fft_time(uint32_t block)
{
    const double levels = log2(block);
    const double beyond_cache = levels > 11 ? 0.07e-9 * (levels - 11) : 0;
    return 10e-9 + block * (0.05e-9 * levels + beyond_cache);
}

// How many partitions all paths have in the stage, given how many paths outlast each power of two.
static double partitions_in(const BfStage* stage, uint32_t all, const uint32_t* past)
{
    const double first = stage->first_tap;
    const double end = first + (double)stage->partitions * stage->block;
    double taps = first < 1 ? all * (fmin(end, 1) - first) : 0;
    for (uint32_t k = 0; k < BF_OCTAVES; ++k) {
        const double from = fmax(first, 1U << k);
        const double to = k + 1 < BF_OCTAVES && past[k + 1] ? fmin(end, 2U << k) : end;
        taps += past[k] * fmax(to - from, 0);
    }
    return taps / stage->block;
}

static double products_in(const BfShape* shape, const BfStage* stage)
{
    return partitions_in(stage, shape->paths, shape->paths_past);
}

double bf_spectra_bytes(const BfShape* shape, const BfStage* stage)
{
    return partitions_in(stage, shape->filters, shape->filters_past) * stage->block * BIN_BYTES;
}

static double delay_bytes(const BfShape* shape, const BfStage* stage)
{
    return BIN_BYTES * shape->inputs * (stage->partitions + stage->steps - 1) * stage->block;
}

static double sum_bytes(const BfShape* shape, const BfStage* stage)
{
    return BIN_BYTES * shape->outputs * stage->steps * stage->block;
}

static double samples_in(const BfShape* shape, const BfStage* stage)
{
    return (double)(shape->inputs + shape->outputs) * stage->steps * stage->block;
}

double bf_cpu_job_time(const BfShape* shape, const BfStage* stage)
{
    const double bins = (double)stage->steps * stage->block;
    const double transforms = samples_in(shape, stage) / stage->block * bf_fft_time(stage->block);
    const double arithmetic =
        bins * (products_in(shape, stage) * BF_PRODUCT_TIME + shape->outputs * TILE_TIME / 32);
    const double bytes =
        bf_spectra_bytes(shape, stage) + delay_bytes(shape, stage) + sum_bytes(shape, stage);
    return JOB_TIME + transforms + arithmetic + bytes * byte_time(bytes) +
           samples_in(shape, stage) * BF_COPY_TIME;
}

double bf_device_job_time(const BfShape* shape, const BfStage* stage, const BfDeviceCosts* device)
{
    const double per_sample = sizeof(float) * device->transfer_byte + device->fft_frame;
    const double bytes = products_in(shape, stage) * stage->steps * stage->block * BIN_BYTES;
    return device->round_trip + samples_in(shape, stage) * per_sample +
           bytes * device->multiply_byte;
}

double bf_device_host_time(const BfShape* shape, const BfStage* stage, const BfDeviceCosts* device)
{
    const double copies = 3; // to the slot, to shared memory, and to the driver
    return device->host_job + samples_in(shape, stage) * copies * BF_COPY_TIME;
}

double bf_stage_bytes(const BfShape* shape, const BfStage* stage, uint32_t latency)
{
    const double span = (double)stage->steps * stage->block;
    double slots = fmax(1, ceil((stage->first_tap + (double)latency) / span));
    if (stage->place == BF_PLACE_DEVICE) {
        slots += 1.0 + (double)stage->partitions / stage->steps; // input kept for a take-over
    }
    const double tails = sizeof(float) * (span + stage->block) * shape->outputs;
    const double twiddles_and_scratch = 3 * BIN_BYTES * stage->block;
    return bf_spectra_bytes(shape, stage) + delay_bytes(shape, stage) + sum_bytes(shape, stage) +
           sizeof(float) * slots * samples_in(shape, stage) + tails + twiddles_and_scratch;
}
