#include "dsp/load/matrix.h"

#include <string.h>

BfStatus bf_matrix_add(BfLoader* loader, BfMatrix* matrix, uint32_t input, uint32_t output,
                       BfTerm term)
{
    if (!matrix->rows[input]) {
        matrix->rows[input] = bf_loader_take(loader, BF_MAX_CHANNELS, sizeof(BfEntry*));
    }
    BfEntry* entry = matrix->rows[input] ? bf_loader_take(loader, 1, sizeof *entry) : NULL;
    if (!entry) {
        return loader->refusal;
    }
    BfEntry** newest = &matrix->rows[input][output];
    matrix->path_count += !*newest;
    *entry = (BfEntry){term, matrix->line, *newest};
    *newest = entry;
    return BF_OK;
}

const BfEntry* bf_matrix_entries(const BfMatrix* matrix, uint32_t input, uint32_t output)
{
    return matrix->rows[input] ? matrix->rows[input][output] : NULL;
}

// A config of one path does on a plugin what a mono file does.
static BfStatus repeat_only_path(BfLoader* loader, BfMatrix* matrix)
{
    bf_note(loader, "the filter's one path is used for each of the %u outputs", matrix->outputs);
    for (uint32_t o = 1; o < matrix->outputs; ++o) {
        const BfTerm copy = {.kind = BF_TERM_COPY};
        BF_TRY(bf_matrix_add(loader, matrix, o < matrix->inputs ? o : 0, o, copy));
    }
    return BF_OK;
}

// `kind` is "input" or "output".
static void warn_of_the_rest(BfLoader* loader, const char* kind, uint32_t has, uint32_t wanted,
                             const char* fate)
{
    if (has + 1 == wanted) {
        bf_warn(loader, "the filter has %u %s%s, so %s %u is %s", has, kind, bf_plural(has), kind,
                wanted, fate);
    } else if (has < wanted) {
        bf_warn(loader, "the filter has %u %s%s, so %ss %u to %u are %s", has, kind, bf_plural(has),
                kind, has + 1, wanted, fate);
    }
}

BfStatus bf_matrix_fit(BfLoader* loader, BfMatrix* matrix)
{
    const uint32_t inputs = matrix->inputs;
    const uint32_t outputs = matrix->outputs;
    if (!loader->request->outputs) {
        return BF_OK;
    }
    matrix->written_inputs = inputs;
    matrix->written_outputs = outputs;
    matrix->inputs = loader->request->inputs;
    matrix->outputs = loader->request->outputs;
    if (inputs == 1 && outputs == 1 && matrix->outputs > 1) {
        return repeat_only_path(loader, matrix);
    }
    const bool may_join = !loader->request->joins_plainly;
    if (may_join && matrix->inputs == 1 && bf_matrix_entries(matrix, 1, 1) &&
        !bf_matrix_entries(matrix, 0, 1)) {
        const BfTerm right = {.kind = BF_TERM_COPY, .from_input = 1, .from_output = 1};
        BF_TRY(bf_matrix_add(loader, matrix, 0, 1, right));
    }
    matrix->takes_mean = may_join && inputs == 1 && matrix->inputs == 2;
    if (inputs > matrix->inputs || outputs > matrix->outputs) {
        bf_note(
            loader,
            "the filter has %u input%s and %u output%s; using the leading ones that fit %u by %u",
            inputs, bf_plural(inputs), outputs, bf_plural(outputs), matrix->inputs,
            matrix->outputs);
    }
    if (matrix->takes_mean) {
        bf_note(loader, "the filter has 1 input, which takes the mean of left and right");
    } else if (!may_join || inputs != 2 || !loader->request->rig) { // or bf_fold_speakers() acts
        warn_of_the_rest(loader, "input", inputs, matrix->inputs, "not heard");
    }
    warn_of_the_rest(loader, "output", outputs, matrix->outputs, "silent");
    return BF_OK;
}

static void mark_named(const BfMatrix* matrix, bool* is_named)
{
    for (uint32_t i = 0; i < matrix->inputs; ++i) {
        for (uint32_t o = 0; matrix->rows[i] && o < matrix->outputs; ++o) {
            is_named[i] = true;
            is_named[o] |= matrix->rows[i][o] != NULL;
        }
    }
}

uint32_t bf_matrix_first_unnamed(const BfMatrix* matrix, uint32_t outputs)
{
    bool is_named[BF_MAX_CHANNELS] = {0};
    mark_named(matrix, is_named);
    for (uint32_t c = 0; c < matrix->inputs && c < outputs; ++c) {
        if (!is_named[c]) {
            return c + 1;
        }
    }
    return 0;
}

BfStatus bf_matrix_pass_unnamed(BfLoader* loader, BfMatrix* matrix, uint32_t outputs)
{
    bool is_named[BF_MAX_CHANNELS] = {0};
    mark_named(matrix, is_named);
    BfTerm unit = bf_term_dirac(1, 0);
    unit.rate = bf_loader_rate(loader);
    BfStatus status = BF_OK;
    for (uint32_t c = 0; c < matrix->inputs && c < outputs && status == BF_OK; ++c) {
        if (!is_named[c]) {
            matrix->outputs = c < matrix->outputs ? matrix->outputs : c + 1;
            status = bf_matrix_add(loader, matrix, c, c, unit);
        }
    }
    return status;
}

BfStatus bf_matrix_settle_inputs(BfLoader* loader, BfMatrix* matrix, const char* name,
                                 bool is_declared)
{
    const uint32_t inputs = loader->request->inputs;
    if (!inputs || inputs == matrix->inputs || loader->request->outputs) {
        return BF_OK;
    }
    if (is_declared || inputs < matrix->inputs) {
        return BF_FAIL(loader->error, BF_BAD_FILE,
                       "the config takes %u input%s, but is given %u channel%s", matrix->inputs,
                       bf_plural(matrix->inputs), inputs, bf_plural(inputs));
    }
    bf_warn(loader, "%s: the config uses only the first %u of the %u inputs", name, matrix->inputs,
            inputs);
    matrix->inputs = inputs;
    return BF_OK;
}

const BfTerm* bf_terms_of_filters(BfLoader* loader, const BfResponse* response)
{
    BfTerm* terms = bf_loader_take(loader, response->fir_count, sizeof *terms);
    for (uint32_t f = 0; terms && f < response->fir_count; ++f) {
        const BfFir* fir = &response->firs[f];
        float* taps = bf_loader_take(loader, fir->length, sizeof *taps);
        if (!taps) {
            return NULL;
        }
        terms[f] = (BfTerm){.rate = response->rate,
                            .length = fir->length,
                            .latency = response->latency,
                            .gain = 1,
                            .taps = memcpy(taps, fir->taps, fir->length * sizeof *taps)};
    }
    return terms;
}

BfTerm bf_term_dirac(double gain, uint32_t delay)
{
    static const float unit = 1;
    return (BfTerm){.role = BF_ROLE_ECHO, .delay = delay, .length = 1, .gain = gain, .taps = &unit};
}
