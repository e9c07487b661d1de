#include "dsp/plan/costs.h"

#include <math.h>

#define BIN_BYTES 8.0
#define COLD_BYTE_TIME 0.07e-9
#define RECENT_BYTE_TIME 0.055e-9
#define WARM_BYTE_TIME 0.02e-9
#define TIER_TIME 0.25e-6 // calls, and the first misses of its streams
#define TILE_TIME 6e-9    // starting and storing one tile of one output's sums
#define RUN_TIME 1e-9     // starting one tile of one path

// A job that switches makes three outputs: the old set's, and the new set's for this step and the
// last. No sum that was made ahead holds.
#define TURNING_PASSES 3

// For each sample into or out of a live stage: its slots, sums, overlap, twiddles and scratch.
#define SAMPLE_BYTES 24.0

// A tier with more steps than the stage has tiles works in bursts, and no tier looks ahead during a
// fade. So such a tier, and one of the most steps, are for a stage that would take no more than
// this part of a core with none.
#define LIGHT_LOAD 0.025
// A host must leave room for the longest call, so a burst counts as if this part of it were in all.
#define BURST_WEIGHT 0.5

// Reading one byte, in a stage of so many `bytes`. Between two callbacks the core sleeps or runs
// other programs, so a live stage finds its data in no near cache. What every call reads may still
// be in the farthest.
static double byte_time(double bytes, const BfStage* stage, uint32_t batch)
{
    if (bytes >= 4e6) {
        return COLD_BYTE_TIME;
    }
    if (stage->steps > 1) {
        return WARM_BYTE_TIME;
    }
    return stage->place == BF_PLACE_HEAD && batch == 1 ? RECENT_BYTE_TIME : COLD_BYTE_TIME;
}

double bf_fft_time(uint32_t block)
{
    const double levels = log2(block);
    const double beyond_cache = levels > 15 ? 0.3e-9 * (levels - 15) : 0;
    return 15e-9 + block * (0.08e-9 * levels + beyond_cache);
}

// How many partitions `all` filters have in the stage, given how many outlast each power of two.
// Each is taken to be as long as it could be, so that memory is never underestimated.
static double partitions_in(const BfDimensions* dimensions, const BfStage* stage, uint32_t all,
                            const uint32_t* past)
{
    double partitions = 0;
    for (uint32_t k = 0; k < BF_OCTAVES; ++k) {
        const uint32_t count = (k ? past[k - 1] : all) - past[k];
        if (count) {
            const double reached =
                ceil((fmin(1U << k, dimensions->length) - stage->first_tap) / stage->block);
            partitions += count * fmin(fmax(reached, 0), stage->partitions);
        }
    }
    return partitions;
}

double bf_stage_products(const BfDimensions* dimensions, const BfStage* stage)
{
    return partitions_in(dimensions, stage, dimensions->paths, dimensions->paths_past);
}

double bf_spectra_bytes(const BfDimensions* dimensions, const BfStage* stage)
{
    return partitions_in(dimensions, stage, dimensions->filters, dimensions->filters_past) *
           stage->block * BIN_BYTES;
}

static double delay_bytes(const BfDimensions* dimensions, const BfStage* stage)
{
    return BIN_BYTES * dimensions->inputs * (stage->partitions + stage->steps - 1) * stage->block;
}

static double sum_bytes(const BfDimensions* dimensions, const BfStage* stage)
{
    return BIN_BYTES * dimensions->outputs * (stage->steps + stage->tiers) * stage->block;
}

static double samples_in(const BfDimensions* dimensions, const BfStage* stage)
{
    return (double)(dimensions->inputs + dimensions->outputs) * stage->steps * stage->block;
}

// The two overlap, though not wholly.
static double time_of_both(double arithmetic, double memory)
{
    return fmax(arithmetic, memory) + 0.6 * fmin(arithmetic, memory);
}

// `paths` and `filters` are how many have taps in a partition of the stage, on average.
static double multiply_time(const BfDimensions* dimensions, const BfStage* stage, double paths,
                            double filters)
{
    const double spectrum = BIN_BYTES * stage->block;
    const double all_bytes = spectrum * filters * stage->partitions +
                             delay_bytes(dimensions, stage) + sum_bytes(dimensions, stage);
    const double tiles = stage->steps * stage->block / (double)BF_TILE_BINS;
    double arithmetic = 0;
    double memory = 0;
    for (uint32_t batch = 1; batch <= BF_MAX_BATCH; batch *= 2) {
        if ((stage->tiers | 1) & batch) {
            const double partitions = bf_tier_partitions(stage, batch);
            const double steps = batch * stage->steps;
            arithmetic +=
                tiles * (paths * (partitions * BF_TILE_BINS * BF_PRODUCT_TIME + RUN_TIME) +
                         dimensions->outputs * TILE_TIME);
            const double inputs = dimensions->inputs * (partitions + steps - 1);
            // Sums made ahead are written and read again, and more slowly in many streams.
            const double sums = dimensions->outputs * (batch > 1 ? 2 + batch / 12.0 : stage->steps);
            const double spectra = (filters * partitions + inputs) / batch + sums;
            memory += spectra * spectrum * byte_time(all_bytes, stage, batch);
        }
    }
    return time_of_both(arithmetic, memory) + TIER_TIME * (1 + __builtin_popcount(stage->tiers));
}

// One tile's turn at a tier is taken as one piece of work, which may outlast a call's share of the
// job.
static double burst_charge(const BfDimensions* dimensions, const BfStage* stage, double paths,
                           double filters, double jobs_a_call)
{
    if (!stage->tiers || (stage->place != BF_PLACE_HEAD && stage->place != BF_PLACE_CALLBACK)) {
        return 0;
    }
    double longest = 0; // for each bin
    for (uint32_t rest = stage->tiers; rest; rest &= rest - 1) {
        const uint32_t batch = rest & (0U - rest);
        const double partitions = bf_tier_partitions(stage, batch);
        const double spectra = filters * partitions +
                               dimensions->inputs * (partitions + batch - 1) +
                               dimensions->outputs * batch;
        longest = fmax(longest, time_of_both(paths * partitions * batch * BF_PRODUCT_TIME,
                                             spectra * BIN_BYTES * COLD_BYTE_TIME));
    }
    return BURST_WEIGHT * fmax(0, BF_TILE_BINS * longest / jobs_a_call -
                                      multiply_time(dimensions, stage, paths, filters));
}

static double paths_in(const BfDimensions* dimensions, const BfStage* stage)
{
    return bf_stage_products(dimensions, stage) / stage->partitions;
}

static double filters_in(const BfDimensions* dimensions, const BfStage* stage)
{
    return partitions_in(dimensions, stage, dimensions->filters, dimensions->filters_past) /
           stage->partitions;
}

double bf_burst_charge(const BfDimensions* dimensions, const BfStage* stage, double jobs_a_call)
{
    return burst_charge(dimensions, stage, paths_in(dimensions, stage),
                        filters_in(dimensions, stage), jobs_a_call);
}

uint32_t bf_best_tiers(const BfDimensions* dimensions, const BfStage* stage, double jobs_a_frame,
                       uint32_t call)
{
    const double paths = paths_in(dimensions, stage);
    const double filters = filters_in(dimensions, stage);
    uint32_t best = 0;
    if (dimensions->is_turning) {
        return best;
    }
    double least = multiply_time(dimensions, stage, paths, filters);
    const bool is_light = least * jobs_a_frame * dimensions->rate <= LIGHT_LOAD;
    const double tiles = (double)stage->block / BF_TILE_BINS;
    const double allowed = is_light ? BF_MAX_BATCH : fmin(BF_MAX_BATCH / 2.0, tiles);
    const uint32_t most = (uint32_t)fmin(allowed, stage->partitions);
    BfStage tried = *stage;
    for (tried.tiers = 2; bf_largest_batch(&tried) <= most; tried.tiers += 2) {
        const double time = multiply_time(dimensions, &tried, paths, filters) +
                            burst_charge(dimensions, &tried, paths, filters, jobs_a_frame * call);
        best = time < least ? tried.tiers : best;
        least = fmin(time, least);
    }
    return best;
}

double bf_cpu_job_time(const BfDimensions* dimensions, const BfStage* stage)
{
    const double passes = dimensions->is_turning ? TURNING_PASSES : 1;
    const double transforms = (dimensions->inputs + passes * dimensions->outputs) * stage->steps;
    return transforms * (bf_fft_time(stage->block) + stage->block * BF_COPY_TIME) +
           passes * multiply_time(dimensions, stage, paths_in(dimensions, stage),
                                  filters_in(dimensions, stage));
}

double bf_paced_job_time(const BfDimensions* dimensions, const BfStage* stage)
{
    return bf_cpu_job_time(dimensions, stage) +
           samples_in(dimensions, stage) * SAMPLE_BYTES * COLD_BYTE_TIME;
}

double bf_stage_bytes(const BfDimensions* dimensions, const BfStage* stage, uint32_t latency,
                      bool standby)
{
    const double span = (double)stage->steps * stage->block;
    double slots = fmax(1, ceil((stage->first_tap + (double)latency) / span));
    if (stage->place == BF_PLACE_DEVICE) {
        slots *= 2; // the driver has a copy
        if (!standby) {
            return sizeof(float) * slots * samples_in(dimensions, stage);
        }
        // Input is kept for a take-over.
        slots += (double)stage->partitions / stage->steps;
    }
    const double tails = sizeof(float) * (span + stage->block) * dimensions->outputs;
    const double twiddles = 2 * BIN_BYTES * stage->block;
    // One more step of input, a second set's sums and overlap, and for each set an earlier sum.
    const double to_move = BIN_BYTES * (dimensions->inputs * (double)stage->block +
                                        dimensions->outputs * (span + 3.0 * stage->block));
    return (stage->is_movable ? to_move : 0) + bf_spectra_bytes(dimensions, stage) +
           delay_bytes(dimensions, stage) + sum_bytes(dimensions, stage) +
           sizeof(float) * slots * samples_in(dimensions, stage) + tails + twiddles;
}
