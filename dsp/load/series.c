#include "dsp/load/series.h"

#include "dsp/design/taps.h"
#include "dsp/load/mix.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// Ways from an input through one of the channels between two steps to an output. Each is a term.
#define MOST_WAYS (UINT64_C(1) << 20)

BfStatus bf_series_add(BfLoader* loader, BfSeries* series, BfStatus status, BfResponse* step)
{
    if (status == BF_OK && series->count == BF_MAX_STEPS) {
        status = BF_FAIL(loader->error, BF_OVER_LIMIT, "the series is over the limit of %u filters",
                         BF_MAX_STEPS);
    }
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

// Going forwards, drops the paths that none of the first `inputs` feeds. Returns the taps that the
// longest way through the rest will have.
static uint64_t drop_unfed(BfSeries* series, uint32_t inputs)
{
    uint64_t lengths[BF_MAX_CHANNELS] = {0};
    for (uint32_t i = 0; i < inputs; ++i) {
        lengths[i] = 1;
    }
    uint64_t longest = 0;
    for (uint32_t s = 0; s < series->count; ++s) {
        BfResponse* step = series->steps[s];
        uint64_t after[BF_MAX_CHANNELS] = {0};
        uint32_t kept = 0;
        for (uint32_t p = 0; p < step->path_count; ++p) {
            const BfPath path = step->paths[p];
            if (lengths[path.input]) {
                const uint64_t length = lengths[path.input] + step->firs[path.fir].length - 1;
                after[path.output] = length > after[path.output] ? length : after[path.output];
                longest = length > longest ? length : longest;
                step->paths[kept++] = path;
            }
        }
        step->path_count = kept;
        memcpy(lengths, after, sizeof lengths);
    }
    return longest;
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

static BfStatus convolve_met(const Product* product, const BfFir* kernel)
{
    BfLoader* loader = product->loader;
    BfResponse* part = NULL;
    BfStatus status = bf_response_new(product->first->rate, 1, 1, &part, loader->error);
    for (uint32_t m = 0; m < product->met_count && status == BF_OK; ++m) {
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
    for (uint32_t m = 0; terms && m < product->met_count; ++m) {
        product->products[product->met[m]] = terms[m];
    }
    bf_response_free(part);
    return status != BF_OK || terms ? status : loader->refusal;
}

// Adds the terms of the paths that share the kernel of `*path`, and moves past them.
static BfStatus apply_kernel(Product* product, const BfPath** path)
{
    const BfPath* out = *path;
    const BfFir* kernel = &product->second->firs[out->fir];
    const uint32_t inputs = product->first->inputs;
    const bool is_tap = is_one_tap(kernel);
    meet(product, path);
    BfStatus status = is_tap ? BF_OK : convolve_met(product, kernel);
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

static BfStatus join_steps(BfLoader* loader, BfSeries* series)
{
    const BfLoadRequest* request = loader->request;
    const BfResponse* first = series->steps[0];
    if (series->count == 1 && (!request->outputs || (first->inputs == request->inputs &&
                                                     first->outputs == request->outputs))) {
        return BF_OK;
    }
    BfStatus status = series->count == 1 ? add_unit_step(loader, series) : BF_OK;
    drop_unheard(series, request->outputs ? request->outputs : BF_MAX_CHANNELS);
    const uint64_t length =
        drop_unfed(series, request->outputs ? request->inputs : BF_MAX_CHANNELS);
    if (length > BF_MAX_TAPS) {
        return BF_FAIL(loader->error, BF_OVER_LIMIT,
                       "in series the filters have %" PRIu64 " taps, over the limit of %u", length,
                       BF_MAX_TAPS);
    }
    for (uint32_t s = 1; s < series->count && status == BF_OK; ++s) {
        status = extend(loader, &series->steps[0], series->steps[s], s + 1 == series->count);
    }
    return status;
}

BfStatus bf_series_finish(BfLoader* loader, BfSeries* series, BfStatus status,
                          BfResponse** response)
{
    status = status != BF_OK ? status : join_steps(loader, series);
    *response = series->steps[0];
    for (uint32_t s = 1; s < series->count; ++s) {
        bf_response_free(series->steps[s]);
    }
    *series = (BfSeries){0};
    return status;
}
