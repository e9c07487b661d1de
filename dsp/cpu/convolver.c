#include "dsp/cpu/convolver.h"

#include "dsp/base/memory.h"
#include "dsp/plan/costs.h"

#include <stdlib.h>

struct BfConvolver {
    const BfKernels* kernels;
    const BfSlots* slots;
    BfTwiddles twiddles;
    BfRuns runs;
    uint32_t block;
    uint32_t steps;
    uint32_t depth;     // of the delay lines, in steps
    uint32_t stretches; // into which a job's steps are cut for the inverse

    // Tile by tile, so that the multiply reads both as one stream.
    float* filters; // [tile][spectrum]
    float* delays;  // [tile][input][depth]

    float* sums;  // [output][step]: whole spectra
    float* tails; // [output][stretches + 1]: each stretch's last overlap; see tail_of()
    bool* heard;  // [input]: it has a product here, so it is worth transforming
};

static size_t filter_stride(const BfConvolver* convolver)
{
    return (size_t)convolver->runs.piece_count * BF_TILE_FLOATS;
}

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
    return convolver->sums + (output * convolver->steps + step) * 2 * convolver->block;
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

static void run_multiply(BfConvolver* convolver, const BfItems* items)
{
    const uint32_t outputs = convolver->slots->outputs;
    const uint32_t history = *bf_slots_history(convolver->slots, items->job);
    const uint32_t newest = delay_slot(convolver, items->job, 0);
    const uint32_t* first_run = convolver->runs.first_run;
    size_t tile = items->first / outputs;
    uint32_t output = items->first % outputs;
    for (uint32_t item = items->first; item < items->end; ++item) {
        BfProducts products = {
            .filters = convolver->filters + tile * filter_stride(convolver),
            .delays = convolver->delays + tile * delay_stride(convolver),
            .runs = convolver->runs.runs + first_run[output],
            .run_count = first_run[output + 1] - first_run[output],
            .depth = convolver->depth,
            .newest = newest,
            .history = history,
        };
        for (uint32_t step = 0; products.run_count && step < convolver->steps; ++step) {
            convolver->kernels->multiply(&products,
                                         sum_of(convolver, output, step) + tile * BF_TILE_FLOATS);
            products.newest = (products.newest ? products.newest : products.depth) - 1;
            ++products.history;
        }
        if (++output == outputs) {
            output = 0;
            ++tile;
        }
    }
}

// An output with no products here keeps the zeros that its slots began with.
static bool is_fed(const BfConvolver* convolver, uint32_t output)
{
    return convolver->runs.first_run[output] < convolver->runs.first_run[output + 1];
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
        if (!is_fed(convolver, output)) {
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
    const double products = (double)convolver->runs.products / convolver->slots->outputs;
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

static bool transform_filters(BfConvolver* convolver, const BfResponse* response,
                              const BfStage* stage)
{
    float* taps = bf_floats_new(3 * stage->block);
    if (!taps) {
        return false;
    }
    for (size_t s = 0; s < convolver->runs.piece_count; ++s) {
        bf_piece_taps(response, stage, convolver->runs.pieces[s], taps);
        convolver->kernels->forward(&convolver->twiddles, taps, taps + stage->block,
                                    convolver->filters + s * BF_TILE_FLOATS,
                                    filter_stride(convolver));
    }
    free(taps);
    return true;
}

static bool allocate(BfConvolver* convolver)
{
    const size_t tiles = convolver->block / BF_TILE_BINS;
    const size_t output_block = (size_t)convolver->slots->outputs * convolver->block;
    convolver->filters = bf_floats_new(tiles * filter_stride(convolver));
    convolver->delays = bf_floats_new(tiles * delay_stride(convolver));
    convolver->sums = bf_floats_new(2 * output_block * convolver->steps);
    convolver->tails = bf_floats_new(output_block * (convolver->stretches + 1));
    convolver->heard = calloc(convolver->slots->inputs, sizeof(bool));
    return convolver->filters && convolver->delays && convolver->sums && convolver->tails &&
           convolver->heard &&
           bf_twiddles_init(&convolver->twiddles, convolver->block, convolver->kernels->lanes);
}

BfStatus bf_convolver_new(const BfResponse* response, const BfStage* stage, const BfSlots* slots,
                          const BfKernels* kernels, uint32_t threads, BfConvolver** convolver,
                          BfError* error)
{
    *convolver = NULL;
    BfConvolver* self = malloc(sizeof *self);
    if (!self) {
        return BF_FAIL_MEMORY(error);
    }
    // Few outputs are split over time as well, so that every thread finds an inverse to do.
    const uint32_t wanted = threads > 1 ? (4 * threads + slots->outputs - 1) / slots->outputs : 1;
    *self = (BfConvolver){
        .kernels = kernels,
        .slots = slots,
        .block = stage->block,
        .steps = stage->steps,
        .depth = stage->partitions + stage->steps - 1,
        .stretches = wanted < stage->steps ? wanted : stage->steps,
    };
    if (bf_runs_init(&self->runs, response, stage, error) != BF_OK || !allocate(self) ||
        !transform_filters(self, response, stage)) {
        bf_convolver_free(self);
        return BF_FAIL_MEMORY(error);
    }
    for (uint32_t r = 0; r < self->runs.run_count; ++r) {
        self->heard[self->runs.runs[r].input] = true;
    }
    *convolver = self;
    return BF_OK;
}

void bf_convolver_free(BfConvolver* convolver)
{
    if (!convolver) {
        return;
    }
    bf_twiddles_destroy(&convolver->twiddles);
    bf_runs_destroy(&convolver->runs);
    free(convolver->filters);
    free(convolver->delays);
    free(convolver->sums);
    free(convolver->tails);
    free(convolver->heard);
    free(convolver);
}
