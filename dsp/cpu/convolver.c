#include "dsp/cpu/convolver.h"

#include "dsp/base/limits.h"
#include "dsp/cpu/gains.h"
#include "dsp/cpu/tier.h"
#include "dsp/plan/costs.h"

#include <string.h>

enum {
    MAX_TIERS = 4,
    MAX_DELAY_PREFETCH = 32768, // bytes
};

struct BfConvolver {
    const BfKernels* kernels;
    const BfSlots* slots;
    const BfGains* gains; // if not null, it does all the work, as the one item of the inverse
    BfTwiddles twiddles;
    uint32_t block;
    uint32_t steps;
    uint32_t depth;     // of the delay lines, in steps
    uint32_t stretches; // into which a job's steps are cut for the inverse
    uint32_t tier_count;
    uint32_t delay_prefetch;
    bool interleaved; // see run_multiply()
    float* delays;    // [tile][input][depth], so that the multiply reads one stream
    float* sums;      // [output][step]: whole spectra
    float* tails;     // [output][stretches + 1]: each stretch's last overlap; see tail_of()
    BfTier tiers[MAX_TIERS];
    // Channels with no product here are not transformed. Such an output keeps the zeros that its
    // slots began with.
    bool heard[BF_MAX_CHANNELS];
    bool fed[BF_MAX_CHANNELS];
};

static size_t delay_stride(const BfConvolver* convolver)
{
    return (size_t)convolver->slots->inputs * convolver->depth * BF_TILE_FLOATS;
}

// Steps go backwards through the delay line, so that partitions go forwards.
static uint32_t delay_slot(const BfConvolver* convolver, uint64_t job, uint32_t step)
{
    return convolver->depth - 1 - (uint32_t)((job * convolver->steps + step) % convolver->depth);
}

static float* sum_of(const BfConvolver* convolver, size_t output, size_t step)
{
    return convolver->sums + (output * convolver->steps + step) * (2 * convolver->block + BF_SKEW);
}

// A job's last tail is read during the next job, so that one has two places, used by turns.
static float* tail_of(const BfConvolver* convolver, uint64_t job, size_t output, size_t stretch)
{
    const size_t place = stretch + (stretch + 1 == convolver->stretches ? job % 2 : 0);
    return convolver->tails + (output * (convolver->stretches + 1) + place) * convolver->block;
}

static uint32_t first_step(const BfConvolver* convolver, uint32_t stretch)
{
    return stretch * convolver->steps / convolver->stretches;
}

static void run_forward(BfConvolver* convolver, const BfItems* items, float* scratch)
{
    const float* samples = bf_slots_input(convolver->slots, items->job);
    for (uint32_t item = items->first; item < items->end; ++item) {
        const size_t input = item / convolver->steps;
        if (convolver->heard[input]) {
            const size_t slot = delay_slot(convolver, items->job, item % convolver->steps);
            convolver->kernels->forward(
                &convolver->twiddles, samples + (size_t)item * convolver->block, scratch,
                convolver->delays + (input * convolver->depth + slot) * BF_TILE_FLOATS,
                delay_stride(convolver));
        }
    }
}

// `turn` goes up by one with each job, and says which tiers look ahead now.
static void multiply_tile(const BfConvolver* convolver, BfProducts* products, size_t tile,
                          uint32_t output, uint64_t turn)
{
    float* sum = sum_of(convolver, output, 0) + tile * BF_TILE_FLOATS;
    const float* parts[MAX_TIERS];
    uint32_t count = 0;
    if (bf_tier_select(convolver->tiers, tile, output, products)) {
        products->steps = convolver->steps;
        products->step_stride = 2 * convolver->block + BF_SKEW;
        convolver->kernels->multiply(products, sum);
        parts[count++] = sum;
    }
    for (const BfTier* tier = convolver->tiers + 1; tier < convolver->tiers + convolver->tier_count;
         ++tier) {
        const uint32_t age = (uint32_t)turn & (tier->batch - 1);
        // Sums from before a reset are left out; done again, they would be zero.
        if (age > products->history || !bf_tier_select(tier, tile, output, products)) {
            continue;
        }
        float* ahead = tier->ahead + (tile * convolver->slots->outputs + output) * BF_TILE_FLOATS;
        if (age == 0) {
            products->steps = tier->batch;
            products->step_stride = tier->ahead_stride;
            convolver->kernels->multiply(products, ahead);
        }
        parts[count++] = ahead + age * tier->ahead_stride;
    }
    if (count == 0) {
        memset(sum, 0, BF_TILE_FLOATS * sizeof *sum);
    } else if (parts[count - 1] != sum) {
        convolver->kernels->mix(sum, parts, count, BF_TILE_FLOATS);
    }
}

// The spectrum is cut into as many bands as the largest batch, which take turns at looking ahead.
// In a callback stage the items go round the bands, so that each call's share has the same work.
static void run_multiply(BfConvolver* convolver, const BfItems* items)
{
    const uint32_t outputs = convolver->slots->outputs;
    const uint32_t bands = convolver->tiers[convolver->tier_count - 1].batch;
    const int band_bits = __builtin_ctz(bands);
    const int tile_bits = __builtin_ctz(convolver->block / BF_TILE_BINS) - band_bits; // in a band
    BfProducts products = {
        .depth = convolver->depth,
        .newest = delay_slot(convolver, items->job, 0),
        .history = *bf_slots_history(convolver->slots, items->job),
        .delay_prefetch = convolver->delay_prefetch,
    };
    uint32_t row = items->first / outputs;
    uint32_t output = items->first % outputs;
    for (uint32_t item = items->first; item < items->end; ++item) {
        const size_t tile =
            convolver->interleaved ? (row & (bands - 1)) << tile_bits | row >> band_bits : row;
        const size_t band = tile >> tile_bits;
        if (convolver->fed[output]) {
            products.delays = convolver->delays + tile * delay_stride(convolver);
            multiply_tile(convolver, &products, tile, output, items->job + band);
        }
        if (++output == outputs) {
            output = 0;
            ++row;
        }
    }
}

static void run_inverse(BfConvolver* convolver, const BfItems* items, float* scratch)
{
    const uint64_t job = items->job;
    const size_t block = convolver->block;
    const bool has_history = *bf_slots_history(convolver->slots, job) > 0;
    float* samples = bf_slots_output(convolver->slots, job);
    for (uint32_t item = items->first; item < items->end; ++item) {
        const uint32_t output = item / convolver->stretches;
        const uint32_t stretch = item % convolver->stretches;
        if (!convolver->fed[output]) {
            continue;
        }
        float* tail = tail_of(convolver, job, output, stretch);
        const float* overlap = stretch == 0 && has_history
                                   ? tail_of(convolver, job - 1, output, convolver->stretches - 1)
                                   : NULL;
        const uint32_t end = first_step(convolver, stretch + 1);
        for (uint32_t step = first_step(convolver, stretch); step < end; ++step) {
            float* to = samples + ((size_t)output * convolver->steps + step) * block;
            convolver->kernels->inverse(&convolver->twiddles, sum_of(convolver, output, step),
                                        overlap, items->discard ? scratch : to, tail);
            overlap = tail;
        }
    }
}

static void run_overlap(BfConvolver* convolver, const BfItems* items)
{
    float* samples = bf_slots_output(convolver->slots, items->job);
    for (uint32_t item = items->first; !items->discard && item < items->end; ++item) {
        const size_t output = item / (convolver->stretches - 1);
        const uint32_t stretch = item % (convolver->stretches - 1);
        const size_t step = first_step(convolver, stretch + 1);
        float* to = samples + (output * convolver->steps + step) * convolver->block;
        const float* const sources[] = {to, tail_of(convolver, items->job, output, stretch)};
        convolver->kernels->mix(to, sources, 2, convolver->block);
    }
}

void bf_convolver_run(BfConvolver* convolver, const BfItems* items, float* scratch)
{
    if (convolver->gains) {
        if (items->first < items->end && !items->discard) {
            bf_gains_run(convolver->gains, convolver->slots, items->job);
        }
        return;
    }
    switch (items->phase) {
    case BF_JOB_FORWARD:
        run_forward(convolver, items, scratch);
        break;
    case BF_JOB_MULTIPLY:
        run_multiply(convolver, items);
        break;
    case BF_JOB_INVERSE:
        run_inverse(convolver, items, scratch);
        break;
    case BF_JOB_OVERLAP:
        run_overlap(convolver, items);
        break;
    }
}

void bf_convolver_run_job(BfConvolver* convolver, uint64_t job, float* scratch)
{
    for (BfJobPhase phase = 0; phase < BF_JOB_PHASES; ++phase) {
        const BfItems items = {job, phase, 0, bf_convolver_items(convolver, phase), false};
        bf_convolver_run(convolver, &items, scratch);
    }
}

uint32_t bf_convolver_items(const BfConvolver* convolver, BfJobPhase phase)
{
    if (convolver->gains) {
        return phase == BF_JOB_INVERSE;
    }
    const uint32_t outputs = convolver->slots->outputs;
    switch (phase) {
    case BF_JOB_FORWARD:
        return convolver->slots->inputs * convolver->steps;
    case BF_JOB_MULTIPLY:
        return outputs * (convolver->block / BF_TILE_BINS);
    case BF_JOB_INVERSE:
        return outputs * convolver->stretches;
    case BF_JOB_OVERLAP:
        return outputs * (convolver->stretches - 1);
    }
    return 0;
}

double bf_convolver_item_time(const BfConvolver* convolver, BfJobPhase phase)
{
    const double steps = convolver->steps;
    double products = 0;
    for (uint32_t t = 0; t < convolver->tier_count; ++t) {
        products += (double)convolver->tiers[t].products / convolver->slots->outputs;
    }
    switch (phase) {
    case BF_JOB_FORWARD:
        return bf_fft_time(convolver->block);
    case BF_JOB_MULTIPLY:
        return BF_TILE_BINS * steps * (products + 1) * BF_PRODUCT_TIME;
    case BF_JOB_INVERSE:
        return bf_fft_time(convolver->block) * steps / convolver->stretches;
    case BF_JOB_OVERLAP:
        return convolver->block * BF_COPY_TIME;
    }
    return 0;
}

static bool add_tiers(BfConvolver* convolver, const BfCpuSetup* setup)
{
    const uint32_t outputs = setup->slots->outputs;
    for (uint32_t batch = 1; batch <= BF_MAX_BATCH; batch *= 2) {
        if (!((setup->stage->tiers | 1) & batch)) {
            continue;
        }
        BfTier* tier = &convolver->tiers[convolver->tier_count++];
        if (!bf_tier_init(tier, setup->response, setup->stage, batch, setup->kernels,
                          &convolver->twiddles, setup->arena)) {
            return false;
        }
        for (uint32_t r = 0; r < tier->first_run[outputs]; ++r) {
            convolver->heard[tier->runs[r].input] = true;
        }
        for (uint32_t o = 0; o < outputs; ++o) {
            convolver->fed[o] |= tier->first_run[o] < tier->first_run[o + 1];
        }
    }
    return true;
}

static bool allocate(BfConvolver* convolver, BfArena* arena)
{
    const size_t block = convolver->block;
    const size_t outputs = convolver->slots->outputs;
    convolver->delays = bf_arena_floats(arena, block / BF_TILE_BINS * delay_stride(convolver));
    convolver->sums = bf_arena_floats(arena, outputs * convolver->steps * (2 * block + BF_SKEW));
    convolver->tails = bf_arena_floats(arena, outputs * (convolver->stretches + 1) * block);
    return convolver->delays && convolver->sums && convolver->tails &&
           bf_twiddles_init(&convolver->twiddles, convolver->block, convolver->kernels->lanes,
                            arena);
}

BfConvolver* bf_convolver_new(const BfCpuSetup* setup, uint32_t threads)
{
    BfConvolver* self = bf_arena_take(setup->arena, 1, sizeof *self);
    if (!self) {
        return NULL;
    }
    const BfStage* stage = setup->stage;
    const uint32_t outputs = setup->slots->outputs;
    // Few outputs are split over time as well, so that every thread finds an inverse to do.
    const uint32_t wanted = threads > 1 ? (2 * threads + outputs - 1) / outputs : 1;
    *self = (BfConvolver){
        .kernels = setup->kernels,
        .slots = setup->slots,
        .block = stage->block,
        .steps = stage->steps,
        .depth = stage->partitions + stage->steps - 1,
        .stretches = wanted < stage->steps ? wanted : stage->steps,
        .interleaved = stage->place == BF_PLACE_CALLBACK,
    };
    if (bf_stage_is_gains(setup->response, stage)) {
        self->gains = bf_gains_new(setup->response, setup->arena);
        return self->gains ? self : NULL;
    }
    // The next tile, unless it would push this one out of the nearest cache.
    const size_t tile_bytes = delay_stride(self) * sizeof(float);
    self->delay_prefetch =
        tile_bytes <= MAX_DELAY_PREFETCH && stage->block > BF_MIN_BLOCK ? (uint32_t)tile_bytes : 0;
    return allocate(self, setup->arena) && add_tiers(self, setup) ? self : NULL;
}
