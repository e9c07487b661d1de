#include "dsp/cpu/convolver.h"

#include "dsp/cpu/convolver_state.h"
#include "dsp/plan/costs.h"

#include <math.h>
#include <stdalign.h>
#include <string.h>

// What a job works in.
typedef struct {
    float* scratch;
    float* sums[2]; // for each side
} Room;

// A job's last tail is read during the next job, so that one has two places, used by turns.
static float* tail_of(const BfConvolver* convolver, const BfFadeSide* side, uint64_t job,
                      size_t output, size_t stretch)
{
    const size_t place = stretch + (stretch + 1 == convolver->stretches ? job % 2 : 0);
    return side->tails + (output * (convolver->stretches + 1) + place) * convolver->block;
}

static uint32_t first_step(const BfConvolver* convolver, uint32_t stretch)
{
    return stretch * convolver->steps / convolver->stretches;
}

// Jobs of several steps share an input among threads, so there it stays as it began.
static bool keep_awake(BfConvolver* convolver, uint64_t job, size_t input, const float* samples)
{
    uint64_t* sleeps_at = &convolver->sleeps_at[input];
    if (convolver->steps == 1 && *sleeps_at != BF_NEVER_HEARD) {
        if (samples[0] != 0.0F || !convolver->kernels->is_quiet(samples, convolver->block)) {
            *sleeps_at = job + convolver->depth + 1;
        }
        convolver->awake[input] = job < *sleeps_at;
    }
    return convolver->awake[input];
}

static bool is_fed(const BfConvolver* convolver, const BfSet* set, uint32_t output)
{
    for (uint32_t first = 0; first < convolver->slots->inputs; first += 64) {
        for (uint64_t bits = set->feeders[output].words[first / 64]; bits; bits &= bits - 1) {
            if (convolver->awake[first + (uint32_t)__builtin_ctzll(bits)]) {
                return true;
            }
        }
    }
    return false;
}

BF_HOT static void run_forward(BfConvolver* convolver, const BfItems* items, float* scratch)
{
    for (uint32_t item = items->first; item < items->end; ++item) {
        const size_t input = item / convolver->steps;
        const float* samples =
            bf_slots_input(convolver->slots, items->job) + (size_t)item * convolver->block;
        if (keep_awake(convolver, items->job, input, samples)) {
            const size_t slot = delay_slot(convolver, items->job, item % convolver->steps);
            convolver->kernels->forward(&convolver->twiddles, samples, scratch,
                                        convolver->delays +
                                            (input * convolver->depth + slot) * BF_TILE_FLOATS,
                                        delay_stride(convolver));
        }
    }
}

// One set's products for a row of steps, and where their sums go.
typedef struct {
    const BfSet* set;
    BfProducts products;
    uint32_t steps;
    uint32_t unready; // as in BfJobNote
    float* sums;      // [output][steps]
} Pass;

// Adds up an output's sums from all tiers. Those of the first are at `sum`.
static void gather(const BfConvolver* convolver, const BfSet* set, uint32_t output,
                   const float* const* tiers, size_t offset, float* sum)
{
    const float* parts[BF_MAX_TIERS] = {sum};
    uint32_t count = bf_tier_feeds(set->tiers, output);
    for (uint32_t t = 1; t < set->tier_count; ++t) {
        if (tiers[t] && bf_tier_feeds(&set->tiers[t], output)) {
            parts[count++] = tiers[t] + offset;
        }
    }
    if (count == 0) {
        memset(sum, 0, BF_TILE_FLOATS * sizeof *sum);
    } else if (parts[count - 1] != sum) {
        convolver->kernels->mix(sum, parts, count, BF_TILE_FLOATS);
    }
}

// One tile of the bundle that begins with output `first`.
BF_HOT static void multiply_tile(const BfConvolver* convolver, Pass* pass, size_t tile,
                                 uint32_t first, uint64_t job)
{
    const BfSet* set = pass->set;
    BfProducts* products = &pass->products;
    const size_t output_stride = pass->steps * sum_stride(convolver);
    float* sums = pass->sums + first * output_stride + tile * BF_TILE_FLOATS;
    if (bf_tier_select(set->tiers, tile, first / BF_BUNDLE, products)) {
        products->steps = pass->steps;
        products->step_stride = sum_stride(convolver);
        products->output_stride = output_stride;
        convolver->kernels->multiply(products, sums);
    }
    const float* tiers[BF_MAX_TIERS] = {NULL};
    uint32_t fed = 0; // by later tiers
    for (uint32_t t = 1; t < set->tier_count; ++t) {
        const BfTier* tier = &set->tiers[t];
        const uint32_t age = age_of(convolver, tier, job, tile);
        fed |= tier->stints.bundles[first / BF_BUNDLE].fed;
        // Sums from before a reset are left out; done again, they would be zero.
        if (age > products->history || !bf_tier_select(tier, tile, first / BF_BUNDLE, products)) {
            continue;
        }
        float* ahead = convolver->ahead[t] + age * convolver->ahead_stride +
                       (tile * convolver->slots->outputs + first) * BF_TILE_FLOATS;
        const bool is_in_turn = age + pass->unready < BF_MAX_BATCH;
        if (age == 0 || !is_in_turn) {
            products->steps = is_in_turn ? tier->batch : 1;
            products->step_stride = convolver->ahead_stride;
            products->output_stride = BF_TILE_FLOATS;
            convolver->kernels->multiply(products, ahead);
        }
        tiers[t] = ahead;
    }
    for (; fed; fed &= fed - 1) {
        const uint32_t o = (uint32_t)__builtin_ctz(fed);
        gather(convolver, set, first + o, tiers, o * BF_TILE_FLOATS, sums + o * output_stride);
    }
}

static uint32_t bundles_of(const BfConvolver* convolver)
{
    return (convolver->slots->outputs + BF_BUNDLE - 1) / BF_BUNDLE;
}

BF_HOT static void run_pass(const BfConvolver* convolver, Pass* pass, const BfItems* items)
{
    const uint32_t outputs = convolver->slots->outputs;
    uint32_t row = items->first / bundles_of(convolver);
    uint32_t first = items->first % bundles_of(convolver) * BF_BUNDLE;
    for (uint32_t item = items->first; item < items->end; ++item) {
        const size_t tile = tile_of(convolver, row);
        pass->products.delays = convolver->delays + tile * delay_stride(convolver);
        multiply_tile(convolver, pass, tile, first, items->job);
        first += BF_BUNDLE;
        if (first >= outputs) {
            first = 0;
            ++row;
        }
    }
}

BF_HOT static void multiply_set(const BfConvolver* convolver, const BfItems* items,
                                const BfJobNote* note, BfSetUse use, const Room* room)
{
    const BfFadeSide* side = &convolver->sides[use.side];
    Pass pass; // run_pass() fills in the rest
    pass.set = set_at(convolver, use.set);
    pass.products.awake = convolver->awake;
    pass.products.depth = convolver->depth;
    pass.products.newest = delay_slot(convolver, items->job, 0);
    pass.products.history = note->history;
    pass.steps = convolver->steps;
    pass.unready = note->unready;
    pass.sums = room->sums[use.side];
    // The step before goes first, since it uses the tiers' sums as scratch.
    if (use.is_fresh && note->history) {
        Pass earlier = {pass.set, pass.products, 1, BF_MAX_BATCH, side->earlier};
        earlier.products.newest = (pass.products.newest + 1) % convolver->depth;
        --earlier.products.history;
        run_pass(convolver, &earlier, items);
    }
    run_pass(convolver, &pass, items);
}

static void run_multiply(BfConvolver* convolver, const BfItems* items, const Room* room)
{
    const BfJobNote* note = bf_slots_note(convolver->slots, items->job);
    if (note->fade_frames) {
        multiply_set(convolver, items, note, note->from, room);
    }
    multiply_set(convolver, items, note, note->to, room);
}

// The overlap from the job before, or null for silence. This may spoil a block of `scratch`.
static const float* overlap_before(const BfConvolver* convolver, uint64_t job, BfSetUse use,
                                   size_t output, float* scratch)
{
    if (bf_slots_note(convolver->slots, job)->history == 0) {
        return NULL;
    }
    const BfFadeSide* side = &convolver->sides[use.side];
    float* tail = tail_of(convolver, side, job - 1, output, convolver->stretches - 1);
    if (use.is_fresh) {
        convolver->kernels->inverse(&convolver->twiddles,
                                    side->earlier + output * sum_stride(convolver), NULL, scratch,
                                    tail);
    }
    return tail;
}

// One step of one set's output.
BF_HOT static void invert(const BfConvolver* convolver, uint64_t job, BfSetUse use, uint32_t item,
                          uint32_t step, const Room* room, float* to)
{
    const uint32_t output = item / convolver->stretches;
    const uint32_t stretch = item % convolver->stretches;
    const BfFadeSide* side = &convolver->sides[use.side];
    float* tail = tail_of(convolver, side, job, output, stretch);
    if (!is_fed(convolver, set_at(convolver, use.set), output)) {
        memset(to, 0, convolver->block * sizeof *to);
        memset(tail, 0, convolver->block * sizeof *tail);
        return;
    }
    const float* overlap = step == 0 ? overlap_before(convolver, job, use, output, to)
                           : step == first_step(convolver, stretch) ? NULL
                                                                    : tail;
    convolver->kernels->inverse(&convolver->twiddles,
                                sum_of(convolver, room->sums[use.side], output, step), overlap, to,
                                tail);
}

// Where the two are equal, nothing changes.
__attribute__((noinline)) static void fade(float* restrict to, const float* restrict from,
                                           const BfJobNote* note, uint32_t first, uint32_t frames)
{
    for (uint32_t t = 0; t < frames && note->faded + first + t < note->fade_frames; ++t) {
        to[t] += (1 - bf_fade_weight(note, first + t)) * (from[t] - to[t]);
    }
}

BF_HOT static void run_inverse(BfConvolver* convolver, const BfItems* items, const Room* room)
{
    const uint64_t job = items->job;
    const uint32_t block = convolver->block;
    const BfJobNote* note = bf_slots_note(convolver->slots, job);
    float* samples = bf_slots_output(convolver->slots, job);
    for (uint32_t item = items->first; item < items->end; ++item) {
        const size_t output = item / convolver->stretches;
        const uint32_t stretch = item % convolver->stretches;
        const uint32_t end = first_step(convolver, stretch + 1);
        for (uint32_t step = first_step(convolver, stretch); step < end; ++step) {
            float* to = samples + (output * convolver->steps + step) * block;
            invert(convolver, job, note->to, item, step, room, to);
            if (note->fade_frames) {
                invert(convolver, job, note->from, item, step, room, room->scratch);
                fade(to, room->scratch, note, step * block, block);
            }
        }
    }
}

// Only a still stage has more than one stretch.
__attribute__((noinline)) static void run_overlap(BfConvolver* convolver, const BfItems* items)
{
    float* samples = bf_slots_output(convolver->slots, items->job);
    for (uint32_t item = items->first; item < items->end; ++item) {
        const size_t output = item / (convolver->stretches - 1);
        const uint32_t stretch = item % (convolver->stretches - 1);
        const size_t step = first_step(convolver, stretch + 1);
        float* to = samples + (output * convolver->steps + step) * convolver->block;
        const float* const sources[] = {
            to, tail_of(convolver, convolver->sides, items->job, output, stretch)};
        convolver->kernels->mix(to, sources, 2, convolver->block);
    }
}

BF_HOT static void run_phase(BfConvolver* convolver, const BfItems* items, const Room* room)
{
    if (convolver->gains) {
        if (items->first < items->end) {
            bf_gains_run(convolver->gains, convolver->slots, items->job);
        }
        return;
    }
    switch (items->phase) {
    case BF_JOB_FORWARD:
        run_forward(convolver, items, room->scratch);
        break;
    case BF_JOB_MULTIPLY:
        run_multiply(convolver, items, room);
        break;
    case BF_JOB_INVERSE:
        run_inverse(convolver, items, room);
        break;
    case BF_JOB_OVERLAP:
        run_overlap(convolver, items);
        break;
    }
}

BF_HOT void bf_convolver_run(BfConvolver* convolver, const BfItems* items, float* scratch)
{
    run_phase(convolver, items,
              &(Room){scratch, {convolver->sides[0].sums, convolver->sides[1].sums}});
}

BF_HOT void bf_convolver_run_job(BfConvolver* convolver, uint64_t job, float* scratch)
{
    alignas(BF_CACHE_LINE) float stack[BF_STACK_FLOATS];
    Room room = {scratch, {convolver->sides[0].sums, convolver->sides[1].sums}};
    if (convolver->uses_stack) {
        room.scratch = stack;
        room.sums[bf_slots_note(convolver->slots, job)->to.side] = stack + 2 * convolver->block;
    }
    const BfJobPhase end = convolver->stretches > 1 ? BF_JOB_PHASES : BF_JOB_OVERLAP;
    for (BfJobPhase phase = 0; phase < end; ++phase) {
        run_phase(convolver, &(BfItems){job, phase, 0, bf_convolver_items(convolver, phase)},
                  &room);
    }
}

BF_HOT uint32_t bf_convolver_items(const BfConvolver* convolver, BfJobPhase phase)
{
    if (convolver->gains) {
        return phase == BF_JOB_INVERSE;
    }
    const uint32_t outputs = convolver->slots->outputs;
    switch (phase) {
    case BF_JOB_FORWARD:
        return convolver->slots->inputs * convolver->steps;
    case BF_JOB_MULTIPLY:
        return bundles_of(convolver) * (convolver->block / BF_TILE_BINS);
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
    const BfSet* set = set_at(convolver, 0);
    for (uint32_t t = 0; set && t < set->tier_count; ++t) {
        products += (double)set->tiers[t].stints.products / bundles_of(convolver);
    }
    // The first set may be far shorter than later ones.
    products = convolver->is_movable ? fmax(products, convolver->stage.partitions) : products;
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
