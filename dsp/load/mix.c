#include "dsp/load/mix.h"

#include "dsp/design/taps.h"
#include "dsp/filter/resample.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// --- The distinct filters that a matrix needs, in an order in which they can be made.

#define NO_RECIPE UINT32_MAX

typedef enum {
    UNSEEN,
    OPEN,
    DONE,
} Progress;

// A path with terms. The walk through copies keeps its stack here, since a chain may be 65,536
// long.
typedef struct Node {
    const BfEntry* entries;
    uint32_t path;
    Progress progress;
    uint32_t recipe; // once it is done
    struct Node* caller;
    const BfEntry* unvisited;
} Node;

typedef struct {
    const BfEntry** entries; // for each filter; a filter comes after all that it copies
    uint32_t count;
    Node* nodes;
    Node** node_of_path; // the first twin's, or null for an empty path
    uint32_t outputs;    // in a row of that
} Recipes;

static uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static int compare_terms(const BfTerm* a, const BfTerm* b)
{
    uint64_t keys[2][10];
    for (size_t side = 0; side < 2; ++side) {
        const BfTerm* term = side ? b : a;
        uint64_t key[10] = {0,
                            (uintptr_t)term->taps,
                            term->kind,
                            term->rate,
                            term->delay,
                            term->length,
                            term->latency,
                            term->hilbert_length,
                            term->from_input,
                            term->from_output};
        memcpy(key, &term->gain, sizeof term->gain);
        memcpy(keys[side], key, sizeof key);
    }
    return memcmp(keys[0], keys[1], sizeof keys[0]);
}

static int compare_nodes(const void* first, const void* second)
{
    const BfEntry* a = ((const Node*)first)->entries;
    const BfEntry* b = ((const Node*)second)->entries;
    for (; a && b; a = a->next, b = b->next) {
        const int order = compare_terms(&a->term, &b->term);
        if (order) {
            return order;
        }
    }
    return (a != NULL) - (b != NULL);
}

static void find_twins(Recipes* recipes, const BfMatrix* matrix)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < BF_MAX_CHANNELS; ++i) {
        for (uint32_t o = 0; matrix->rows[i] && o < BF_MAX_CHANNELS; ++o) {
            if (matrix->rows[i][o]) {
                recipes->nodes[count++] =
                    (Node){.entries = matrix->rows[i][o], .path = i * recipes->outputs + o};
            }
        }
    }
    qsort(recipes->nodes, count, sizeof *recipes->nodes, compare_nodes);
    Node* twin = recipes->nodes;
    for (Node* node = twin; node < recipes->nodes + count; ++node) {
        twin = compare_nodes(twin, node) == 0 ? twin : node;
        recipes->node_of_path[node->path] = twin;
    }
}

static Node* node_at(const Recipes* recipes, uint32_t input, uint32_t output)
{
    return recipes->node_of_path[input * recipes->outputs + output];
}

// For a path that is heard or copied.
static uint32_t recipe_of(const Node* node)
{
    return node ? node->recipe : NO_RECIPE;
}

static Node* copied_by(const Recipes* recipes, const BfTerm* term)
{
    return term->kind == BF_TERM_COPY ? node_at(recipes, term->from_input, term->from_output)
                                      : NULL;
}

static void close_node(Recipes* recipes, Node* node)
{
    node->progress = DONE;
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): only paths with entries have nodes
    if (node->entries->term.kind == BF_TERM_COPY && !node->entries->next) {
        node->recipe = recipe_of(copied_by(recipes, &node->entries->term));
    } else {
        node->recipe = recipes->count++;
        recipes->entries[node->recipe] = node->entries;
    }
}

static BfStatus visit(Recipes* recipes, Node* node, BfError* error)
{
    while (node && node->progress != DONE) {
        if (node->progress == UNSEEN) {
            node->progress = OPEN;
            node->unvisited = node->entries;
        }
        const BfEntry* entry = node->unvisited;
        if (!entry) {
            close_node(recipes, node);
            node = node->caller;
            continue;
        }
        node->unvisited = entry->next;
        Node* source = copied_by(recipes, &entry->term);
        if (source && source->progress == OPEN) {
            return BF_FAIL(error, BF_BAD_FILE, "the copy on line %u leads back to its own path",
                           entry->line);
        }
        if (source && source->progress == UNSEEN) {
            source->caller = node;
            node = source;
        }
    }
    return BF_OK;
}

// Paths with equal terms, and a path that is only a copy, share one recipe. Fails on copies that
// go round in a circle.
static BfStatus find_recipes(BfLoader* loader, const BfMatrix* matrix, Recipes* recipes)
{
    recipes->outputs = (uint32_t)larger(matrix->outputs, matrix->written_outputs);
    const uint64_t paths = larger(matrix->inputs, matrix->written_inputs) * recipes->outputs;
    recipes->entries = bf_loader_take(loader, matrix->path_count, sizeof(BfEntry*));
    recipes->nodes = bf_loader_take(loader, matrix->path_count, sizeof(Node));
    recipes->node_of_path = bf_loader_take(loader, paths, sizeof(Node*));
    if (!recipes->entries || !recipes->nodes || !recipes->node_of_path) {
        return loader->refusal;
    }
    find_twins(recipes, matrix);
    for (uint32_t p = 0; p < matrix->inputs * matrix->outputs; ++p) {
        BF_TRY(visit(recipes, node_at(recipes, p / matrix->outputs, p % matrix->outputs),
                     loader->error));
    }
    return BF_OK;
}

// --- Summing them.

// A short config can ask for any amount of summing. This much takes some tens of seconds.
#define MOST_TAPS_SUMMED (UINT64_C(1) << 34)

typedef struct {
    BfLoader* loader;
    Recipes recipes;
    uint32_t rate;
    uint32_t frame_rate;
    uint32_t lowest_rate; // of the engine and all terms
    uint32_t band_rate;   // the highest rate whose band resampling has to keep
    uint32_t latency;     // the largest of any term
    // Frames before and after every filter for the resampler to ring in; 0 if it is not needed.
    uint32_t ring;
    uint64_t* lengths; // for each recipe, with the ring
    BfTapStore* store; // the matrix's, if the filters stay there
} Mixer;

static uint32_t rate_of(const Mixer* mixer, const BfTerm* term)
{
    return term->rate ? term->rate : mixer->frame_rate;
}

static void survey(Mixer* mixer)
{
    for (uint32_t r = 0; r < mixer->recipes.count; ++r) {
        for (const BfEntry* entry = mixer->recipes.entries[r]; entry; entry = entry->next) {
            const uint32_t rate = rate_of(mixer, &entry->term);
            mixer->latency = (uint32_t)larger(mixer->latency, entry->term.latency);
            if (entry->term.kind != BF_TERM_COPY && rate != mixer->rate) {
                mixer->lowest_rate = rate < mixer->lowest_rate ? rate : mixer->lowest_rate;
                mixer->band_rate =
                    (uint32_t)larger(mixer->band_rate, rate < mixer->rate ? rate : mixer->rate);
                mixer->ring = bf_resample_ring(mixer->lowest_rate, mixer->rate);
            }
        }
    }
}

// Where the term ends in its filter.
static uint64_t end_of(const Mixer* mixer, const BfTerm* term)
{
    if (term->kind == BF_TERM_COPY) {
        const uint32_t source = recipe_of(copied_by(&mixer->recipes, term));
        return source == NO_RECIPE ? 0 : mixer->lengths[source];
    }
    const uint64_t end = (uint64_t)term->delay + term->length;
    const uint32_t rate = rate_of(mixer, term);
    return (end * mixer->rate + rate - 1) / rate + mixer->latency - term->latency +
           2 * (uint64_t)mixer->ring;
}

// Whether each filter is one term as it stands, and together they fill nearly all of the store.
static bool can_stay_in(const Mixer* mixer, const BfTapStore* store)
{
    uint64_t taps = 0;
    for (uint32_t r = 0; r < mixer->recipes.count; ++r) {
        const BfEntry* entry = mixer->recipes.entries[r];
        const BfTerm* term = &entry->term;
        if (entry->next || term->kind != BF_TERM_TAPS || term->gain != 1 || term->delay ||
            !term->length) {
            return false;
        }
        taps += term->length;
    }
    return !mixer->ring && !mixer->latency && taps >= store->count - store->count / 16;
}

static BfStatus measure(Mixer* mixer)
{
    BfLoader* loader = mixer->loader;
    uint64_t taps = 0;
    uint64_t summed = 0;
    uint64_t scratch = 0;
    for (uint32_t r = 0; r < mixer->recipes.count; ++r) {
        mixer->lengths[r] = 2 * (uint64_t)mixer->ring + 1;
        for (const BfEntry* entry = mixer->recipes.entries[r]; entry; entry = entry->next) {
            const BfTerm* term = &entry->term;
            const uint64_t end = end_of(mixer, term);
            if (end > BF_MAX_TAPS) {
                return BF_FAIL(loader->error, BF_OVER_LIMIT,
                               "a path of %" PRIu64 " taps at %u Hz is over the limit of %u", end,
                               mixer->rate, BF_MAX_TAPS);
            }
            mixer->lengths[r] = larger(mixer->lengths[r], end);
            summed += term->kind == BF_TERM_COPY ? end : term->length;
            if (rate_of(mixer, term) != mixer->rate) {
                scratch = larger(scratch, end + 2 * ((uint64_t)term->delay + term->length));
            }
        }
        taps += mixer->lengths[r];
    }
    if (summed > MOST_TAPS_SUMMED) {
        return BF_FAIL(loader->error, BF_OVER_LIMIT,
                       "the entries add up to %" PRIu64 " taps, over the limit of %" PRIu64, summed,
                       MOST_TAPS_SUMMED);
    }
    return bf_loader_reserve(loader, mixer->store ? 0 : (taps + scratch) * sizeof(float));
}

// Saturates to an infinity, which check_finite() then finds.
static void add_scaled(float* sum, const float* taps, uint32_t length, double gain)
{
    for (uint32_t t = 0; t < length; ++t) {
        sum[t] = (float)(sum[t] + gain * taps[t]);
    }
}

static void add_hilbert(float* sum, const BfTerm* term)
{
    const int64_t half = term->hilbert_length / 2;
    for (int64_t t = 0; t < term->length; ++t) {
        const int64_t k = half - t;
        if (k % 2 && 2 * llabs(k) < term->hilbert_length) {
            const double window = 0.43 + 0.57 * cos(2 * M_PI * (double)k / term->hilbert_length);
            sum[t] = (float)(sum[t] + term->gain * 2 / (M_PI * (double)k) * window);
        }
    }
}

// `sum` points to where the term begins.
static void add_term(float* sum, const BfTerm* term)
{
    if (term->kind == BF_TERM_HILBERT) {
        add_hilbert(sum, term);
    } else {
        add_scaled(sum, term->taps, term->length, term->gain);
    }
}

static bool is_at_rate(const Mixer* mixer, const BfTerm* term, uint32_t rate)
{
    return term->kind != BF_TERM_COPY && rate_of(mixer, term) == rate;
}

// Sums the terms at `rate` and resamples them as one, which keeps their delays exact.
static BfStatus add_resampled(const Mixer* mixer, const BfEntry* entries, uint32_t rate,
                              const BfFir* fir)
{
    uint64_t first = UINT64_MAX;
    uint64_t end = 0;
    for (const BfEntry* entry = entries; entry; entry = entry->next) {
        if (is_at_rate(mixer, &entry->term, rate)) {
            first = entry->term.delay < first ? entry->term.delay : first;
            end = larger(end, (uint64_t)entry->term.delay + entry->term.length);
        }
    }
    float* sum = calloc(end - first + 1, sizeof *sum);
    if (!sum) {
        return BF_FAIL_MEMORY(mixer->loader->error);
    }
    for (const BfEntry* entry = entries; entry; entry = entry->next) {
        if (is_at_rate(mixer, &entry->term, rate)) {
            add_term(sum + (entry->term.delay - first), &entry->term);
        }
    }
    const BfTimedTaps from = {sum, end - first, (int64_t)first, rate};
    const BfTimedTaps to = {fir->taps, fir->length, -(int64_t)mixer->ring - (int64_t)mixer->latency,
                            mixer->rate};
    const BfStatus status = bf_resample_add(&from, &to, mixer->loader->error);
    free(sum);
    return status;
}

// The lowest rate above `previous` that needs resampling, or 0.
static uint32_t next_rate(const Mixer* mixer, const BfEntry* entry, uint32_t previous)
{
    uint32_t next = 0;
    for (; entry; entry = entry->next) {
        const uint32_t rate = rate_of(mixer, &entry->term);
        if (entry->term.kind != BF_TERM_COPY && rate != mixer->rate && rate > previous &&
            (!next || rate < next)) {
            next = rate;
        }
    }
    return next;
}

static BfStatus make_filter(const Mixer* mixer, uint32_t recipe, BfResponse* response)
{
    if (mixer->store) {
        const BfTerm* term = &mixer->recipes.entries[recipe]->term;
        float* taps = mixer->store->taps + (term->taps - mixer->store->taps);
        return bf_response_add_taps(response, (BfFir){taps, term->length}, mixer->loader->error);
    }
    BfStatus status = bf_response_add_fir(response, mixer->lengths[recipe], mixer->loader->error);
    if (status != BF_OK) {
        return status;
    }
    const BfFir* fir = &response->firs[recipe];
    const BfEntry* entries = mixer->recipes.entries[recipe];
    for (const BfEntry* entry = entries; entry; entry = entry->next) {
        const BfTerm* term = &entry->term;
        const uint32_t copied = recipe_of(copied_by(&mixer->recipes, term));
        if (is_at_rate(mixer, term, mixer->rate)) {
            add_term(fir->taps + mixer->ring + (mixer->latency - term->latency) + term->delay,
                     term);
        } else if (copied != NO_RECIPE) {
            const BfFir* source = &response->firs[copied];
            add_scaled(fir->taps, source->taps, source->length, 1);
        }
    }
    for (uint32_t rate = next_rate(mixer, entries, 0); rate && status == BF_OK;
         rate = next_rate(mixer, entries, rate)) {
        status = add_resampled(mixer, entries, rate, fir);
    }
    return status;
}

static BfStatus add_paths(const Mixer* mixer, BfResponse* response)
{
    BfStatus status = BF_OK;
    for (uint32_t p = 0; p < response->inputs * response->outputs && status == BF_OK; ++p) {
        BfPath path = {.input = p / response->outputs, .output = p % response->outputs};
        path.fir = recipe_of(node_at(&mixer->recipes, path.input, path.output));
        if (path.fir != NO_RECIPE) {
            status = bf_response_add_path(response, path, mixer->loader->error);
        }
    }
    return status;
}

static BfStatus check_finite(const BfResponse* response, BfError* error)
{
    bool is_finite = true;
    for (uint32_t f = 0; f < response->fir_count; ++f) {
        for (uint32_t t = 0; t < response->firs[f].length; ++t) {
            is_finite &= isfinite(response->firs[f].taps[t]) != 0;
        }
    }
    return is_finite
               ? BF_OK
               : BF_FAIL(error, BF_BAD_FILE, "the gains make a tap too large for a 32-bit float");
}

static BfStatus fill(const Mixer* mixer, BfResponse* response)
{
    BfLoader* loader = mixer->loader;
    if (mixer->store) {
        response->store = mixer->store;
        ++response->store->users;
    }
    BfStatus status = BF_OK;
    for (uint32_t r = 0; r < mixer->recipes.count && status == BF_OK; ++r) {
        status = make_filter(mixer, r, response);
    }
    status = status != BF_OK || mixer->store ? status : check_finite(response, loader->error);
    if (status == BF_OK && mixer->ring) {
        status = bf_trim_ring(response, mixer->ring, mixer->band_rate, loader->error);
        status = status != BF_OK ? status : check_finite(response, loader->error);
    }
    if (response->latency) {
        bf_note(loader, "resampling adds %u frame%s of latency when live", response->latency,
                bf_plural(response->latency));
    }
    response->latency += mixer->latency;
    return status != BF_OK ? status : add_paths(mixer, response);
}

// A lone tap, such as a config's echo, is no file's.
static bool has_taps_with_no_rate(const Recipes* recipes)
{
    for (uint32_t r = 0; r < recipes->count; ++r) {
        for (const BfEntry* entry = recipes->entries[r]; entry; entry = entry->next) {
            if (entry->term.kind == BF_TERM_TAPS && !entry->term.rate && entry->term.length > 1) {
                return true;
            }
        }
    }
    return false;
}

BfStatus bf_mix(BfLoader* loader, const BfMatrix* matrix, uint32_t rate, BfResponse** response)
{
    Mixer mixer = {.loader = loader,
                   .rate = rate,
                   .frame_rate = matrix->frame_rate ? matrix->frame_rate : rate,
                   .lowest_rate = rate};
    BF_TRY(find_recipes(loader, matrix, &mixer.recipes));
    mixer.lengths = bf_loader_take(loader, mixer.recipes.count, sizeof *mixer.lengths);
    if (!mixer.lengths) {
        return loader->refusal;
    }
    if (!matrix->frame_rate && has_taps_with_no_rate(&mixer.recipes)) {
        mixer.frame_rate = bf_loader_meet_rate(loader);
    }
    survey(&mixer);
    mixer.store = matrix->store && can_stay_in(&mixer, matrix->store) ? matrix->store : NULL;
    BF_TRY(measure(&mixer));
    BF_TRY(bf_response_new(rate, matrix->inputs, matrix->outputs, response, loader->error));
    return fill(&mixer, *response);
}

BfStatus bf_mix_fitted(BfLoader* loader, BfMatrix* matrix, BfResponse** response)
{
    BF_TRY(bf_matrix_fit(loader, matrix));
    BF_TRY(bf_mix(loader, matrix, bf_loader_rate(loader), response));
    if (!matrix->takes_mean) {
        return BF_OK;
    }
    bf_scale_firs(*response, 0.5);
    for (uint32_t p = 0, count = (*response)->path_count; p < count; ++p) {
        const BfPath path = (*response)->paths[p];
        BF_TRY(bf_response_add_path(*response, (BfPath){1, path.output, path.fir}, loader->error));
    }
    return BF_OK;
}
