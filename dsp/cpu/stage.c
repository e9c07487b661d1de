#include "dsp/cpu/stage.h"

#include "dsp/base/fetch.h"
#include "dsp/cpu/stage_state.h"
#include "dsp/plan/costs.h"

#include <math.h>
#include <stdalign.h>
#include <string.h>

// What a job works in.
typedef struct {
    float* scratch;
    float* sums[2]; // for each side
} Room;

// Steps go backwards through the delay line, so that partitions go forwards.
static inline uint32_t delay_slot(const BfCpuStage* self, uint64_t job, uint32_t step)
{
    return self->depth - 1 - (uint32_t)((job * self->steps + step) % self->depth);
}

static inline float* sum_of(const BfCpuStage* self, float* sums, size_t output, size_t step)
{
    return sums + (output * self->steps + step) * sum_stride(self);
}

// How many jobs ago a tier last looked ahead in a tile; 0 if it does so in this job.
static inline uint32_t age_of(const BfCpuStage* self, const BfTier* tier, uint64_t job, size_t tile)
{
    const size_t band = tile << tier->spacing_bits >> tier->band_bits;
    return (uint32_t)(job + self->stagger + band) & (tier->batch - 1);
}

// In a callback stage the rows of items go round the bands, so that its calls share the tiers.
static inline size_t tile_of(const BfCpuStage* self, uint32_t row)
{
    const uint32_t bands = self->bands;
    return self->interleaved
               ? (row & (bands - 1)) << self->band_tile_bits | row >> __builtin_ctz(bands)
               : row;
}

// A job's last tail is read during the next job, so that one has two places, used by turns.
static float* tail_of(const BfCpuStage* self, const BfFadeSide* side, uint64_t job, size_t output,
                      size_t stretch)
{
    const size_t place = stretch + (stretch + 1 == self->stretches ? job % 2 : 0);
    return side->tails + (output * (self->stretches + 1) + place) * self->block;
}

static uint32_t first_step(const BfCpuStage* self, uint32_t stretch)
{
    return stretch * self->steps / self->stretches;
}

// Jobs of several steps share an input among threads, so there it stays as it began.
static bool keep_awake(BfCpuStage* self, uint64_t job, size_t input, const float* samples)
{
    uint64_t* sleeps_at = &self->sleeps_at[input];
    if (self->steps == 1 && *sleeps_at != BF_NEVER_HEARD) {
        if (samples[0] != 0.0F || !self->kernels->is_quiet(samples, self->block)) {
            *sleeps_at = job + self->depth + 1;
        }
        self->awake[input] = job < *sleeps_at;
    }
    return self->awake[input];
}

static bool is_fed(const BfCpuStage* self, const BfSet* set, uint32_t output)
{
    for (uint32_t first = 0; first < self->slots->inputs; first += 64) {
        for (uint64_t bits = set->feeders[output].words[first / 64]; bits; bits &= bits - 1) {
            if (self->awake[first + (uint32_t)__builtin_ctzll(bits)]) {
                return true;
            }
        }
    }
    return false;
}

BF_HOT static void run_forward(BfCpuStage* self, const BfItems* items, float* scratch)
{
    for (uint32_t item = items->first; item < items->end; ++item) {
        const size_t input = item / self->steps;
        const float* samples = bf_slots_input(self->slots, items->job) + (size_t)item * self->block;
        if (keep_awake(self, items->job, input, samples)) {
            const size_t slot = delay_slot(self, items->job, item % self->steps);
            self->kernels->forward(&self->twiddles, samples, scratch,
                                   self->delays + (input * self->depth + slot) * BF_TILE_FLOATS,
                                   (BfStrides){delay_stride(self), BF_LINE_FLOATS});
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
static void gather(const BfCpuStage* self, const BfSet* set, uint32_t output,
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
        self->kernels->mix(sum, parts, count, BF_TILE_FLOATS);
    }
}

// Where a tier has its sums for a job, in one tile of the outputs from `first` on.
static float* ahead_of(const BfCpuStage* self, uint32_t tier, uint32_t age, size_t tile,
                       uint32_t first)
{
    return self->ahead[tier] + age * self->ahead_stride +
           (tile * self->slots->outputs + first) * BF_TILE_FLOATS;
}

// One tile of the bundle that begins with output `first`.
BF_HOT static void multiply_tile(const BfCpuStage* self, Pass* pass, size_t tile, uint32_t first,
                                 uint64_t job)
{
    const BfSet* set = pass->set;
    BfProducts* products = &pass->products;
    const size_t output_stride = pass->steps * sum_stride(self);
    float* sums = pass->sums + first * output_stride + tile * BF_TILE_FLOATS;
    // The later tiers' sums come from memory while the first tier works.
    const uint32_t outputs =
        self->slots->outputs - first < BF_BUNDLE ? self->slots->outputs - first : BF_BUNDLE;
    for (uint32_t t = 1; t < set->tier_count; ++t) {
        bf_fetch(ahead_of(self, t, age_of(self, &set->tiers[t], job, tile), tile, first),
                 outputs * BF_TILE_FLOATS * sizeof(float));
    }
    if (bf_tier_select(set->tiers, tile, first / BF_BUNDLE, products)) {
        products->steps = pass->steps;
        products->step_stride = sum_stride(self);
        products->output_stride = output_stride;
        self->kernels->multiply(products, sums);
    }
    const float* tiers[BF_MAX_TIERS] = {NULL};
    uint32_t fed = 0; // by later tiers
    for (uint32_t t = 1; t < set->tier_count; ++t) {
        const BfTier* tier = &set->tiers[t];
        const uint32_t age = age_of(self, tier, job, tile);
        fed |= tier->stints.bundles[first / BF_BUNDLE].fed;
        // Sums from before a reset are left out; done again, they would be zero.
        if (age > products->history || !bf_tier_select(tier, tile, first / BF_BUNDLE, products)) {
            continue;
        }
        float* ahead = ahead_of(self, t, age, tile, first);
        const bool is_in_turn = age + pass->unready < BF_MAX_BATCH;
        if (age == 0 || !is_in_turn) {
            products->steps = is_in_turn ? tier->batch : 1;
            products->step_stride = self->ahead_stride;
            products->output_stride = BF_TILE_FLOATS;
            self->kernels->multiply(products, ahead);
        }
        tiers[t] = ahead;
    }
    for (; fed; fed &= fed - 1) {
        const uint32_t o = (uint32_t)__builtin_ctz(fed);
        gather(self, set, first + o, tiers, o * BF_TILE_FLOATS, sums + o * output_stride);
    }
}

static uint32_t bundles_of(const BfCpuStage* self)
{
    return (self->slots->outputs + BF_BUNDLE - 1) / BF_BUNDLE;
}

BF_HOT static void run_pass(const BfCpuStage* self, Pass* pass, const BfItems* items)
{
    const uint32_t outputs = self->slots->outputs;
    uint32_t row = items->first / bundles_of(self);
    uint32_t first = items->first % bundles_of(self) * BF_BUNDLE;
    for (uint32_t item = items->first; item < items->end; ++item) {
        const size_t tile = tile_of(self, row);
        pass->products.delays = self->delays + tile * delay_stride(self);
        multiply_tile(self, pass, tile, first, items->job);
        first += BF_BUNDLE;
        if (first >= outputs) {
            first = 0;
            ++row;
        }
    }
}

BF_HOT static void multiply_set(const BfCpuStage* self, const BfItems* items, const BfJobNote* note,
                                BfSetUse use, const Room* room)
{
    const BfFadeSide* side = &self->sides[use.side];
    Pass pass; // run_pass() fills in the rest
    pass.set = set_at(self, use.set);
    pass.products.awake = self->awake;
    pass.products.depth = self->depth;
    pass.products.newest = delay_slot(self, items->job, 0);
    pass.products.history = note->history;
    pass.steps = self->steps;
    pass.unready = note->unready;
    pass.sums = room->sums[use.side];
    // The step before goes first, since it uses the tiers' sums as scratch.
    if (use.is_fresh && note->history) {
        Pass earlier = {pass.set, pass.products, 1, BF_MAX_BATCH, side->earlier};
        earlier.products.newest = (pass.products.newest + 1) % self->depth;
        --earlier.products.history;
        run_pass(self, &earlier, items);
    }
    run_pass(self, &pass, items);
}

static void run_multiply(BfCpuStage* self, const BfItems* items, const Room* room)
{
    const BfJobNote* note = bf_slots_note(self->slots, items->job);
    if (note->fade_frames) {
        multiply_set(self, items, note, note->from, room);
    }
    multiply_set(self, items, note, note->to, room);
}

// The overlap from the job before, or null for silence. This may spoil a block of `scratch`.
static const float* overlap_before(const BfCpuStage* self, uint64_t job, BfSetUse use,
                                   size_t output, float* scratch)
{
    if (bf_slots_note(self->slots, job)->history == 0) {
        return NULL;
    }
    const BfFadeSide* side = &self->sides[use.side];
    float* tail = tail_of(self, side, job - 1, output, self->stretches - 1);
    if (use.is_fresh) {
        self->kernels->inverse(&self->twiddles, side->earlier + output * sum_stride(self), NULL,
                               scratch, tail);
    }
    return tail;
}

// One step of one set's output.
BF_HOT static void invert(const BfCpuStage* self, uint64_t job, BfSetUse use, uint32_t item,
                          uint32_t step, const Room* room, float* to)
{
    const uint32_t output = item / self->stretches;
    const uint32_t stretch = item % self->stretches;
    const BfFadeSide* side = &self->sides[use.side];
    float* tail = tail_of(self, side, job, output, stretch);
    if (!is_fed(self, set_at(self, use.set), output)) {
        memset(to, 0, self->block * sizeof *to);
        memset(tail, 0, self->block * sizeof *tail);
        return;
    }
    const float* overlap = step == 0 ? overlap_before(self, job, use, output, to)
                           : step == first_step(self, stretch) ? NULL
                                                               : tail;
    self->kernels->inverse(&self->twiddles, sum_of(self, room->sums[use.side], output, step),
                           overlap, to, tail);
}

// Where the two are equal, nothing changes.
__attribute__((noinline)) static void fade(float* restrict to, const float* restrict from,
                                           const BfJobNote* note, uint32_t first, uint32_t frames)
{
    for (uint32_t t = 0; t < frames && note->faded + (int64_t)(first + t) < note->fade_frames;
         ++t) {
        to[t] += (1 - bf_fade_weight(note, first + t)) * (from[t] - to[t]);
    }
}

BF_HOT static void run_inverse(BfCpuStage* self, const BfItems* items, const Room* room)
{
    const uint64_t job = items->job;
    const uint32_t block = self->block;
    const BfJobNote* note = bf_slots_note(self->slots, job);
    float* samples = bf_slots_output(self->slots, job);
    for (uint32_t item = items->first; item < items->end; ++item) {
        const size_t output = item / self->stretches;
        const uint32_t stretch = item % self->stretches;
        const uint32_t end = first_step(self, stretch + 1);
        for (uint32_t step = first_step(self, stretch); step < end; ++step) {
            float* to = samples + (output * self->steps + step) * block;
            invert(self, job, note->to, item, step, room, to);
            if (note->fade_frames) {
                invert(self, job, note->from, item, step, room, room->scratch);
                fade(to, room->scratch, note, step * block, block);
            }
        }
    }
}

// Only a still stage has more than one stretch.
__attribute__((noinline)) static void run_overlap(BfCpuStage* self, const BfItems* items)
{
    float* samples = bf_slots_output(self->slots, items->job);
    for (uint32_t item = items->first; item < items->end; ++item) {
        const size_t output = item / (self->stretches - 1);
        const uint32_t stretch = item % (self->stretches - 1);
        const size_t step = first_step(self, stretch + 1);
        float* to = samples + (output * self->steps + step) * self->block;
        const float* const sources[] = {to,
                                        tail_of(self, self->sides, items->job, output, stretch)};
        self->kernels->mix(to, sources, 2, self->block);
    }
}

BF_HOT static void run_phase(BfCpuStage* self, const BfItems* items, const Room* room)
{
    if (self->gains) {
        if (items->first < items->end) {
            bf_gains_run(self->gains, self->slots, items->job);
        }
        return;
    }
    switch (items->phase) {
    case BF_JOB_FORWARD:
        run_forward(self, items, room->scratch);
        break;
    case BF_JOB_MULTIPLY:
        run_multiply(self, items, room);
        break;
    case BF_JOB_INVERSE:
        run_inverse(self, items, room);
        break;
    case BF_JOB_OVERLAP:
        run_overlap(self, items);
        break;
    }
}

BF_HOT void bf_cpu_stage_run(BfCpuStage* self, const BfItems* items, float* scratch)
{
    run_phase(self, items, &(Room){scratch, {self->sides[0].sums, self->sides[1].sums}});
}

BF_HOT void bf_cpu_stage_run_job(BfCpuStage* self, uint64_t job, float* scratch)
{
    alignas(BF_CACHE_LINE) float stack[BF_STACK_FLOATS];
    Room room = {scratch, {self->sides[0].sums, self->sides[1].sums}};
    if (self->uses_stack) {
        room.scratch = stack;
        room.sums[bf_slots_note(self->slots, job)->to.side] = stack + 2 * self->block;
    }
    const BfJobPhase end = self->stretches > 1 ? BF_JOB_PHASES : BF_JOB_OVERLAP;
    for (BfJobPhase phase = 0; phase < end; ++phase) {
        run_phase(self, &(BfItems){job, phase, 0, bf_cpu_stage_items(self, phase)}, &room);
    }
}

BF_HOT uint32_t bf_cpu_stage_items(const BfCpuStage* self, BfJobPhase phase)
{
    if (self->gains) {
        return phase == BF_JOB_INVERSE;
    }
    const uint32_t outputs = self->slots->outputs;
    switch (phase) {
    case BF_JOB_FORWARD:
        return self->slots->inputs * self->steps;
    case BF_JOB_MULTIPLY:
        return bundles_of(self) * (self->block / BF_TILE_BINS);
    case BF_JOB_INVERSE:
        return outputs * self->stretches;
    case BF_JOB_OVERLAP:
        return outputs * (self->stretches - 1);
    }
    return 0;
}

double bf_cpu_stage_item_time(const BfCpuStage* self, BfJobPhase phase)
{
    const double steps = self->steps;
    double products = 0;
    const BfSet* set = set_at(self, 0);
    for (uint32_t t = 0; set && t < set->tier_count; ++t) {
        products += (double)set->tiers[t].stints.products / bundles_of(self);
    }
    // The first set may be far shorter than later ones.
    products =
        self->is_movable ? fmax(products, self->stage.partitions - self->stage.spare) : products;
    switch (phase) {
    case BF_JOB_FORWARD:
        return bf_fft_time(self->block);
    case BF_JOB_MULTIPLY:
        return BF_TILE_BINS * steps * (products + 1) * BF_PRODUCT_TIME;
    case BF_JOB_INVERSE:
        return bf_fft_time(self->block) * steps / self->stretches;
    case BF_JOB_OVERLAP:
        return self->block * BF_COPY_TIME;
    }
    return 0;
}
