#include "dsp/load/series.h"

#include "dsp/design/taps.h"
#include "dsp/load/mix.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// Ways from an input through one of the channels between two steps to an output. Each is a term.
#define MOST_WAYS (UINT64_C(1) << 20)

// Gives the taps of the longest way to each output of `step` from those to its inputs, where 0
// means that there is no way. Returns the most.
static uint64_t lengthen(const BfResponse* step, uint64_t* lengths)
{
    uint64_t after[BF_MAX_CHANNELS] = {0};
    uint64_t longest = 0;
    for (uint32_t p = 0; p < step->path_count; ++p) {
        const BfPath* path = &step->paths[p];
        const uint64_t before = lengths[path->input];
        const uint64_t length = before ? before + step->firs[path->fir].length - 1 : 0;
        after[path->output] = length > after[path->output] ? length : after[path->output];
        longest = length > longest ? length : longest;
    }
    memcpy(lengths, after, sizeof after);
    return longest;
}

static BfStatus check_step(BfLoader* loader, BfSeries* series, const BfResponse* step)
{
    if (series->count == BF_MAX_STEPS) {
        return BF_FAIL(loader->error, BF_OVER_LIMIT, "the series is over the limit of %u filters",
                       BF_MAX_STEPS);
    }
    for (uint32_t i = 0; !series->count && i < step->inputs; ++i) {
        series->lengths[i] = 1;
    }
    const uint64_t length = lengthen(step, series->lengths);
    if (length > BF_MAX_TAPS) {
        return BF_FAIL(loader->error, BF_OVER_LIMIT,
                       "in series the filters have %" PRIu64 " taps, over the limit of %u", length,
                       BF_MAX_TAPS);
    }
    return BF_OK;
}

BfStatus bf_series_add(BfLoader* loader, BfSeries* series, BfStatus status, BfResponse* step)
{
    status = status != BF_OK ? status : check_step(loader, series, step);
    if (status != BF_OK) {
        bf_response_free(step);
        return status;
    }
    loader->rate = step->rate;
    series->steps[series->count++] = step;
    return BF_OK;
}

uint32_t bf_series_width(const BfSeries* series)
{
    return series->count ? series->steps[series->count - 1]->outputs : 0;
}

void bf_series_clear(BfSeries* series)
{
    for (uint32_t s = 0; s < series->count; ++s) {
        bf_response_free(series->steps[s]);
    }
    *series = (BfSeries){0};
}

// Going backwards, drops the paths that lead to none of the first `outputs`.
static void drop_unheard(BfSeries* series, uint32_t outputs)
{
    bool is_heard[BF_MAX_CHANNELS] = {0};
    memset(is_heard, true, outputs);
    for (uint32_t s = series->count; s-- > 0;) {
        BfResponse* step = series->steps[s];
        bool is_used[BF_MAX_CHANNELS] = {0};
        uint32_t kept = 0;
        for (uint32_t p = 0; p < step->path_count; ++p) {
            if (is_heard[step->paths[p].output]) {
                is_used[step->paths[p].input] = true;
                step->paths[kept++] = step->paths[p];
            }
        }
        step->path_count = kept;
        memcpy(is_heard, is_used, sizeof is_heard);
    }
}

// Going forwards, drops the paths that none of the first `inputs` feeds.
static void drop_unfed(BfSeries* series, uint32_t inputs)
{
    uint64_t lengths[BF_MAX_CHANNELS] = {0};
    for (uint32_t i = 0; i < inputs; ++i) {
        lengths[i] = 1;
    }
    for (uint32_t s = 0; s < series->count; ++s) {
        BfResponse* step = series->steps[s];
        uint32_t kept = 0;
        for (uint32_t p = 0; p < step->path_count; ++p) {
            if (lengths[step->paths[p].input]) {
                step->paths[kept++] = step->paths[p];
            }
        }
        step->path_count = kept;
        lengthen(step, lengths);
    }
}

// Two steps on their way into one matrix. Each filter of the second is a kernel, which meets some
// filters of the first.
typedef struct {
    BfLoader* loader;
    const BfResponse* first;
    const BfResponse* second;
    BfMatrix* matrix;
    uint32_t* filter_into; // for each output and input of the first: the path's filter, from 1
    const BfTerm* plain;   // for each filter of the first
    BfTerm* products;      // the same, convolved with the kernel at hand
    uint32_t* met;         // the filters that it meets
    uint32_t met_count;
} Product;

static int compare_paths(const void* first, const void* second)
{
    const BfPath* a = first;
    const BfPath* b = second;
    const uint64_t keys[] = {(uint64_t)a->fir << 32 | a->input << 16 | a->output,
                             (uint64_t)b->fir << 32 | b->input << 16 | b->output};
    return (keys[0] > keys[1]) - (keys[0] < keys[1]);
}

// Lists the filters that the kernel of `*path` meets, and moves past the paths that share it.
// Returns the ways through those paths.
static uint64_t meet(Product* product, const BfPath** path)
{
    const BfResponse* second = product->second;
    const uint32_t inputs = product->first->inputs;
    while (product->met_count) {
        product->products[product->met[--product->met_count]].length = 0;
    }
    uint64_t ways = 0;
    for (const uint32_t kernel = (*path)->fir;
         *path < second->paths + second->path_count && (*path)->fir == kernel; ++*path) {
        for (uint32_t i = 0; i < inputs; ++i) {
            const uint32_t number = product->filter_into[(*path)->input * inputs + i];
            ways += number != 0;
            if (number && !product->products[number - 1].length) {
                product->products[number - 1] = product->plain[number - 1];
                product->met[product->met_count++] = number - 1;
            }
        }
    }
    return ways;
}

// A kernel of one tap that is not zero, as a gain, a delay or a channel that passes, is applied
// exactly and needs no convolution.
static bool is_one_tap(const BfFir* kernel)
{
    uint32_t zeros = 0;
    while (zeros < kernel->length && kernel->taps[zeros] == 0) {
        ++zeros;
    }
    return zeros + 1 == kernel->length;
}

static BfStatus check_limits(Product* product)
{
    const BfResponse* second = product->second;
    uint64_t ways = 0;
    uint64_t taps = 0;
    for (const BfPath* path = second->paths; path < second->paths + second->path_count;) {
        const BfFir* kernel = &second->firs[path->fir];
        ways += meet(product, &path);
        for (uint32_t m = 0, count = is_one_tap(kernel) ? 0 : product->met_count; m < count; ++m) {
            taps += product->plain[product->met[m]].length + kernel->length;
        }
    }
    if (ways > MOST_WAYS) {
        return BF_FAIL(product->loader->error, BF_OVER_LIMIT,
                       "the series joins %" PRIu64 " pairs of paths, over the limit of %" PRIu64,
                       ways, MOST_WAYS);
    }
    // Each product is held twice, and then summed into a third.
    return bf_loader_afford(product->loader, 3 * taps * sizeof(float));
}

// The first `count` of those that were met.
static BfStatus convolve_met(const Product* product, const BfFir* kernel, uint32_t count)
{
    BfLoader* loader = product->loader;
    BfResponse* part = NULL;
    BfStatus status = bf_response_new(product->first->rate, 1, 1, &part, loader->error);
    for (uint32_t m = 0; m < count && status == BF_OK; ++m) {
        const BfTerm* term = &product->plain[product->met[m]];
        status = bf_response_add_fir(part, term->length, loader->error);
        if (status == BF_OK) {
            memcpy(part->firs[m].taps, term->taps, term->length * sizeof *term->taps);
            // The longest path sets the size of the transform.
            status = bf_response_add_path(part, (BfPath){.fir = m}, loader->error);
        }
    }
    status = status != BF_OK ? status : bf_convolve_firs(part, kernel, loader->error);
    const BfTerm* terms = status != BF_OK ? NULL : bf_terms_of_filters(loader, part);
    for (uint32_t m = 0; terms && m < count; ++m) {
        product->products[product->met[m]] = terms[m];
    }
    bf_response_free(part);
    return status != BF_OK || terms ? status : loader->refusal;
}

// The filters of one tap need no convolution either, and then share the kernel's taps. Puts them
// last, and returns the count of the others.
static uint32_t spare_single_taps(Product* product, const BfFir* kernel)
{
    uint32_t others = product->met_count;
    for (uint32_t m = product->met_count; m-- > 0;) {
        const uint32_t number = product->met[m];
        const BfFir* fir = &product->first->firs[number];
        if (is_one_tap(fir)) {
            product->products[number] = (BfTerm){.rate = product->first->rate,
                                                 .delay = fir->length - 1,
                                                 .length = kernel->length,
                                                 .gain = fir->taps[fir->length - 1],
                                                 .taps = kernel->taps};
            product->met[m] = product->met[--others];
            product->met[others] = number;
        }
    }
    return others;
}

// Adds the terms of the paths that share the kernel of `*path`, and moves past them.
static BfStatus apply_kernel(Product* product, const BfPath** path)
{
    const BfPath* out = *path;
    const BfFir* kernel = &product->second->firs[out->fir];
    const uint32_t inputs = product->first->inputs;
    const bool is_tap = is_one_tap(kernel);
    meet(product, path);
    const uint32_t count = is_tap ? 0 : spare_single_taps(product, kernel);
    BfStatus status = count ? convolve_met(product, kernel, count) : BF_OK;
    for (; out < *path; ++out) {
        for (uint32_t i = 0; i < inputs && status == BF_OK; ++i) {
            const uint32_t number = product->filter_into[out->input * inputs + i];
            if (!number) {
                continue;
            }
            BfTerm term = product->products[number - 1];
            term.latency = product->first->latency + product->second->latency;
            if (is_tap) {
                term.delay = kernel->length - 1;
                term.gain = kernel->taps[term.delay];
            }
            status = bf_matrix_add(product->loader, product->matrix, i, out->output, term);
        }
    }
    return status;
}

// Writes the terms of `first` followed by `second` into an empty matrix.
static BfStatus multiply(BfLoader* loader, const BfResponse* first, BfResponse* second,
                         BfMatrix* matrix)
{
    matrix->inputs = first->inputs;
    matrix->outputs = second->outputs;
    BfTerm* plain = bf_loader_take(loader, first->fir_count, sizeof *plain);
    Product product = {
        loader,
        first,
        second,
        matrix,
        .filter_into = bf_loader_take(loader, first->inputs, first->outputs * sizeof(uint32_t)),
        .plain = plain,
        .products = bf_loader_take(loader, first->fir_count, sizeof(BfTerm)),
        .met = bf_loader_take(loader, first->fir_count, sizeof(uint32_t)),
    };
    if (!plain || !product.filter_into || !product.products || !product.met) {
        return loader->refusal;
    }
    for (uint32_t p = 0; p < first->path_count; ++p) {
        const BfPath path = first->paths[p];
        const BfFir* fir = &first->firs[path.fir];
        product.filter_into[path.output * first->inputs + path.input] = path.fir + 1;
        plain[path.fir] =
            (BfTerm){.rate = first->rate, .length = fir->length, .gain = 1, .taps = fir->taps};
    }
    if (!second->path_count) {
        return BF_OK;
    }
    qsort(second->paths, second->path_count, sizeof *second->paths, compare_paths);
    BF_TRY(check_limits(&product));
    for (const BfPath* path = second->paths; path < second->paths + second->path_count;) {
        BF_TRY(apply_kernel(&product, &path));
    }
    return BF_OK;
}

// Replaces `*product` with itself followed by `step`. All the memory between is given back.
static BfStatus extend(BfLoader* loader, BfResponse** product, BfResponse* step, bool is_last)
{
    const BfLoaderMark mark = bf_loader_mark(loader);
    BfMatrix matrix = {0};
    BfResponse* longer = NULL;
    BfStatus status = multiply(loader, *product, step, &matrix);
    if (status == BF_OK) {
        status = is_last ? bf_mix_fitted(loader, &matrix, &longer)
                         : bf_mix(loader, &matrix, step->rate, &longer);
    }
    bf_response_free(*product);
    *product = longer;
    bf_loader_release(loader, mark);
    for (uint32_t f = 0; status == BF_OK && is_last && f < longer->fir_count; ++f) {
        status = bf_loader_reserve(loader, longer->firs[f].length * sizeof(float));
    }
    return status;
}

// A step that changes nothing, so that a series of one is given its size like any other.
static BfStatus add_unit_step(BfLoader* loader, BfSeries* series)
{
    BfMatrix matrix = {.inputs = bf_series_width(series)};
    BfResponse* unit = NULL;
    BfStatus status = bf_matrix_pass_unnamed(loader, &matrix, BF_MAX_CHANNELS);
    status = status != BF_OK ? status : bf_mix(loader, &matrix, loader->rate, &unit);
    return bf_series_add(loader, series, status, unit);
}

// About the taps that joining two steps goes through.
static double joining_cost(const BfResponse* first, const BfResponse* second)
{
    uint32_t paths_into[BF_MAX_CHANNELS] = {0};
    for (uint32_t p = 0; p < first->path_count; ++p) {
        ++paths_into[first->paths[p].output];
    }
    double ways = 0;
    for (uint32_t p = 0; p < second->path_count; ++p) {
        ways += paths_into[second->paths[p].input];
    }
    return ways * ((double)bf_response_length(first) + bf_response_length(second));
}

// The cheapest neighbours are joined first. From one end to the other, each step would go through
// all the taps before it again.
static BfStatus join_cheapest_first(BfLoader* loader, BfSeries* series)
{
    BfResponse** steps = series->steps;
    double costs[BF_MAX_STEPS] = {0}; // of each step with the next
    for (uint32_t s = 0; s + 1 < series->count; ++s) {
        costs[s] = joining_cost(steps[s], steps[s + 1]);
    }
    while (series->count > 1) {
        uint32_t first = 0;
        for (uint32_t s = 1; s + 1 < series->count; ++s) {
            first = costs[s] < costs[first] ? s : first;
        }
        BF_TRY(extend(loader, &steps[first], steps[first + 1], series->count == 2));
        bf_response_free(steps[first + 1]);
        --series->count;
        for (uint32_t s = first + 1; s < series->count; ++s) {
            steps[s] = steps[s + 1];
            costs[s] = costs[s + 1];
        }
        for (uint32_t s = first ? first - 1 : 0; s <= first && s + 1 < series->count; ++s) {
            costs[s] = joining_cost(steps[s], steps[s + 1]);
        }
    }
    return BF_OK;
}

static BfStatus join_steps(BfLoader* loader, BfSeries* series)
{
    const BfLoadRequest* request = loader->request;
    const BfResponse* first = series->steps[0];
    if (series->count == 1 && (!request->outputs || (first->inputs == request->inputs &&
                                                     first->outputs == request->outputs))) {
        return BF_OK;
    }
    BF_TRY(series->count == 1 ? add_unit_step(loader, series) : BF_OK);
    drop_unheard(series, request->outputs ? request->outputs : BF_MAX_CHANNELS);
    drop_unfed(series, request->outputs ? request->inputs : BF_MAX_CHANNELS);
    return join_cheapest_first(loader, series);
}

BfStatus bf_series_finish(BfLoader* loader, BfSeries* series, BfStatus status,
                          BfResponse** response)
{
    status = status != BF_OK ? status : join_steps(loader, series);
    *response = series->steps[0];
    series->steps[0] = NULL;
    bf_series_clear(series);
    return status;
}
