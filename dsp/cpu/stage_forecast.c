// What a live stage's items will read and write.
#include "dsp/cpu/stage.h"
#include "dsp/cpu/stage_state.h"

static void add_floats(BfForecast* forecast, const float* start, size_t count)
{
    bf_forecast_add(forecast, start, count * sizeof *start);
}

static void add_twiddles(const BfCpuStage* self, BfForecast* forecast)
{
    add_floats(forecast, self->twiddles.nodes, self->twiddles.floats);
}

static void add_forward(const BfCpuStage* self, const BfItems* items, BfForecast* forecast)
{
    const size_t block = self->block;
    add_floats(forecast, bf_slots_input(self->slots, items->job) + items->first * block,
               (items->end - items->first) * block);
    add_twiddles(self, forecast);
}

// The past spectra that a run reads lie in a row, but for where the delay line wraps.
static void add_past(const BfProducts* products, const BfRun* run, BfForecast* forecast)
{
    const size_t depth = products->depth;
    const float* line = products->delays + run->input * depth * BF_TILE_FLOATS;
    const size_t count = run->count + products->steps - 1;
    const size_t unwrapped = products->newest + run->partition + 1 - products->steps;
    const size_t slot = unwrapped < depth ? unwrapped : unwrapped - depth;
    const size_t before_wrap = count < depth - slot ? count : depth - slot;
    add_floats(forecast, line, (count - before_wrap) * BF_TILE_FLOATS);
    add_floats(forecast, line + slot * BF_TILE_FLOATS, before_wrap * BF_TILE_FLOATS);
}

static void add_products(const BfProducts* products, BfForecast* forecast)
{
    const BfStint* const first = products->stints;
    const BfStint* const end = first + products->stint_count;
    const BfRun* const runs_end = products->runs + end[-1].first_run + end[-1].run_count;
    const bool is_small = products->line_stride == BF_LINE_FLOATS; // see cells.h
    for (const BfRun* run = products->runs + first->first_run; run < runs_end; ++run) {
        if (is_small && products->awake[run->input]) {
            add_floats(forecast, products->filters + (size_t)run->spectrum * BF_TILE_FLOATS,
                       run->count * BF_TILE_FLOATS);
        }
    }
    for (const BfStint* stint = first; stint < end; ++stint) {
        const BfRun* runs = products->runs + stint->first_run;
        for (size_t r = 0; stint->has_new_input && r < stint->run_count; ++r) {
            if (products->awake[runs[r].input]) {
                add_past(products, &runs[r], forecast);
            }
        }
    }
}

// A tier whose turn it is writes the sums of all its steps. Otherwise one step's are read.
static void add_tile(const BfCpuStage* self, const BfSet* set, size_t tile, uint64_t job,
                     BfForecast* forecast)
{
    const size_t sum_floats = self->slots->outputs * BF_TILE_FLOATS;
    BfProducts products = {.delays = self->delays + tile * delay_stride(self),
                           .awake = self->awake,
                           .depth = self->depth,
                           .newest = delay_slot(self, job, 0)};
    for (uint32_t t = 0; t < set->tier_count; ++t) {
        if (!bf_tier_select(&set->tiers[t], tile, 0, &products)) {
            continue;
        }
        products.steps = set->tiers[t].batch;
        const uint32_t age = age_of(self, &set->tiers[t], job, tile);
        if (age == 0) {
            add_products(&products, forecast);
        }
        for (uint32_t step = age; t && step < (age ? age + 1 : products.steps); ++step) {
            add_floats(forecast, self->ahead[t] + step * self->ahead_stride + tile * sum_floats,
                       sum_floats);
        }
    }
}

// A head's sums and twiddles are listed once, since all its phases are in one call.
static void add_multiply(const BfCpuStage* self, const BfItems* items, BfSetUse use,
                         BfForecast* forecast)
{
    for (uint32_t row = items->first; row < items->end && !bf_forecast_is_full(forecast); ++row) {
        const size_t tile = tile_of(self, row);
        add_tile(self, set_at(self, use.set), tile, items->job, forecast);
        for (size_t o = 0; self->interleaved && o < self->slots->outputs; ++o) {
            const float* sum = sum_of(self, self->sides[use.side].sums, o, 0);
            add_floats(forecast, sum + tile * BF_TILE_FLOATS, BF_TILE_FLOATS);
        }
    }
}

static void add_inverse(const BfCpuStage* self, const BfItems* items, BfSetUse use,
                        BfForecast* forecast)
{
    const size_t block = self->block;
    const BfFadeSide* side = &self->sides[use.side];
    const size_t count = items->end - items->first;
    for (uint32_t output = items->first; output < items->end && !self->uses_stack; ++output) {
        add_floats(forecast, sum_of(self, side->sums, output, 0), 2 * block);
    }
    if (self->interleaved) {
        add_twiddles(self, forecast);
    }
    add_floats(forecast, side->tails + items->first * 2 * block, count * 2 * block);
    add_floats(forecast, bf_slots_output(self->slots, items->job) + items->first * block,
               count * block);
}

void bf_cpu_stage_forecast(const BfCpuStage* self, const BfItems* items, BfSetUse use,
                           BfForecast* forecast)
{
    if (self->gains || items->first == items->end) {
        return;
    }
    if (items->phase == BF_JOB_FORWARD) {
        add_forward(self, items, forecast);
    } else if (items->phase == BF_JOB_MULTIPLY) {
        add_multiply(self, items, use, forecast);
    } else {
        add_inverse(self, items, use, forecast);
    }
}
