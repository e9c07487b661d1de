// A filter's level is one more than the highest that feeds it. The pipeline takes a level at a
// time: a mixer makes the input of each filter and carries on what later ones need, and then each
// filter is applied to its channel.
#include "dsp/load/brutefir/network.h"

#include <string.h>

enum {
    // A signal is an input's channel, or from here on the output of a filter.
    FIRST_FILTER = BF_MAX_CHANNELS,
    SIGNALS = FIRST_FILTER + BF_BRUTE_MOST_FILTERS,
    MOST_LEVELS = 100, // each takes two steps of the series
    OUTPUT_LEVEL = MOST_LEVELS + 1,
};

typedef struct {
    uint32_t count;
    uint8_t* indices;
    double* gains;
} Links;

typedef struct {
    Links links[BF_BRUTE_TO_FILTERS + 1]; // by key
    BfTerm term;
    uint32_t level; // from 1
} Filter;

typedef struct {
    BfBruteOutline* outline;
    BfPipeline* pipeline;
    Filter* filters;
    uint32_t count;
    uint32_t depth;
    uint32_t needed_until[SIGNALS]; // the last level that takes it
    uint32_t channels[SIGNALS];     // where it is in the pipeline now
    BfRoute* routes;                // with room for any one mixer
} Network;

static const BfBruteItem* item_of(const Network* network, uint32_t filter)
{
    return &network->outline->items[BF_BRUTE_FILTER][filter];
}

static bool has_link(const Links* links, uint32_t index)
{
    return links->count && memchr(links->indices, (int)index, links->count);
}

static uint32_t source_count(const Filter* filter)
{
    return filter->links[BF_BRUTE_FROM_INPUTS].count + filter->links[BF_BRUTE_FROM_FILTERS].count;
}

// One of the signals that the filter takes, with its gain.
static BfRoute source_of(const Filter* filter, uint32_t n)
{
    const Links* inputs = &filter->links[BF_BRUTE_FROM_INPUTS];
    const Links* filters = &filter->links[BF_BRUTE_FROM_FILTERS];
    return n < inputs->count ? (BfRoute){inputs->indices[n], .gain = inputs->gains[n]}
                             : (BfRoute){FIRST_FILTER + filters->indices[n - inputs->count],
                                         .gain = filters->gains[n - inputs->count]};
}

// What may follow a name: "/attenuation", "/attenuation/factor" or "//factor".
static double read_gain(BfBruteReader* reader)
{
    if (!bf_brute_accept(reader, '/')) {
        return 1;
    }
    const double gain = reader->next.kind == '/' ? 1 : bf_brute_attenuation(reader);
    return bf_brute_accept(reader, '/') ? gain * bf_brute_number(reader) : gain;
}

static void read_links(BfBruteOutline* outline, BfBruteToken place, int key, Links* links)
{
    BfBruteReader* reader = &outline->reader;
    const BfBruteKind kind = key == BF_BRUTE_FROM_INPUTS  ? BF_BRUTE_INPUT
                             : key == BF_BRUTE_TO_OUTPUTS ? BF_BRUTE_OUTPUT
                                                          : BF_BRUTE_FILTER;
    bool has_more = bf_brute_seek(reader, place);
    if (has_more) {
        links->indices = bf_brute_allocate(reader, outline->counts[kind], sizeof *links->indices);
        links->gains = bf_brute_allocate(reader, outline->counts[kind], sizeof *links->gains);
    }
    for (; has_more && links->indices && links->gains; has_more = bf_brute_has_more(reader)) {
        const uint32_t index = bf_brute_reference(outline, kind);
        if (has_link(links, index)) {
            bf_brute_refuse(reader, "\"%.100s\" is in the list twice",
                            outline->items[kind][index].name);
        } else if (key == BF_BRUTE_TO_FILTERS && reader->next.kind == '/') {
            bf_brute_refuse(reader,
                            "to_filters takes no gain; give it in the other's from_filters");
        } else {
            links->indices[links->count] = (uint8_t)index;
            links->gains[links->count++] = read_gain(reader);
        }
    }
}

static void read_filter(Network* network, uint32_t f)
{
    BfBruteReader* reader = &network->outline->reader;
    const BfBruteBlock* block = item_of(network, f)->block;
    Links* links = network->filters[f].links;
    for (int key = 0; key <= BF_BRUTE_TO_FILTERS; ++key) {
        read_links(network->outline, block->values[key], key, &links[key]);
    }
    reader->line = block->line;
    const char* lack =
        !links[BF_BRUTE_FROM_INPUTS].count && !links[BF_BRUTE_FROM_FILTERS].count ? "inputs"
        : !links[BF_BRUTE_TO_OUTPUTS].count && !links[BF_BRUTE_TO_FILTERS].count  ? "outputs"
        : !block->values[BF_BRUTE_ITS_COEFF].line ? "coeff; -1 stands for none"
                                                  : NULL;
    if (lack) {
        bf_brute_refuse(reader, "the filter has no %s", lack);
    }
}

// BruteFIR wants a link between two filters to stand in both.
static void check_both_ends(const Network* network, uint32_t f, int key)
{
    BfBruteReader* reader = &network->outline->reader;
    const bool is_from = key == BF_BRUTE_FROM_FILTERS;
    const Links* links = &network->filters[f].links[key];
    for (uint32_t l = 0; l < links->count; ++l) {
        const Filter* other = &network->filters[links->indices[l]];
        if (!has_link(&other->links[is_from ? BF_BRUTE_TO_FILTERS : BF_BRUTE_FROM_FILTERS], f) &&
            bf_brute_seek(reader, item_of(network, f)->block->values[key])) {
            bf_brute_refuse(reader, "the filter \"%.100s\" does not have \"%.100s\" in its %s",
                            item_of(network, links->indices[l])->name, item_of(network, f)->name,
                            is_from ? "to_filters" : "from_filters");
        }
    }
}

// A filter that feeds `f` and has no level under `level`, or the count of filters.
static uint32_t awaited_by(const Network* network, uint32_t f, uint32_t level)
{
    const Links* from = &network->filters[f].links[BF_BRUTE_FROM_FILTERS];
    for (uint32_t l = 0; l < from->count; ++l) {
        const uint32_t found = network->filters[from->indices[l]].level;
        if (!found || found >= level) {
            return from->indices[l];
        }
    }
    return network->count;
}

// Each filter that has no level waits for another such, so going back from one ends in a cycle.
static BfStatus refuse_cycle(const Network* network)
{
    uint32_t f = 0;
    while (network->filters[f].level) {
        ++f;
    }
    for (uint32_t step = 0; step < network->count; ++step) {
        f = awaited_by(network, f, UINT32_MAX);
    }
    BfBruteReader* reader = &network->outline->reader;
    bf_brute_seek(reader, item_of(network, f)->block->values[BF_BRUTE_FROM_FILTERS]);
    return bf_brute_refuse(
        reader, "the filter \"%.100s\" is in a cycle: it feeds itself by \"%.100s\"",
        item_of(network, f)->name, item_of(network, awaited_by(network, f, UINT32_MAX))->name);
}

static void set_level(Network* network, uint32_t f, uint32_t level)
{
    Filter* filter = &network->filters[f];
    filter->level = level;
    for (uint32_t s = 0; s < source_count(filter); ++s) {
        uint32_t* until = &network->needed_until[source_of(filter, s).from];
        *until = level > *until ? level : *until;
    }
    network->needed_until[FIRST_FILTER + f] =
        filter->links[BF_BRUTE_TO_OUTPUTS].count ? OUTPUT_LEVEL : 0;
}

static BfStatus find_levels(Network* network)
{
    BfBruteReader* reader = &network->outline->reader;
    for (uint32_t placed = 0; placed < network->count;) {
        const uint32_t before = placed;
        const uint32_t level = ++network->depth;
        for (uint32_t f = 0; f < network->count; ++f) {
            if (!network->filters[f].level && awaited_by(network, f, level) == network->count) {
                set_level(network, f, level);
                reader->line = item_of(network, f)->block->line;
                ++placed;
            }
        }
        if (placed == before) {
            return refuse_cycle(network);
        }
        if (level > MOST_LEVELS) {
            return bf_brute_fail(reader, BF_OVER_LIMIT,
                                 "the chain is over the limit of %d filters in a row", MOST_LEVELS);
        }
    }
    return BF_OK;
}

static BfStatus read_term(Network* network, BfBruteCoeffs* coeffs, uint32_t f)
{
    BfBruteOutline* outline = network->outline;
    BfBruteReader* reader = &outline->reader;
    const BfBruteToken* values = item_of(network, f)->block->values;
    const int32_t given =
        bf_brute_whole_at(reader, values[BF_BRUTE_DELAY_BLOCKS], "the delay in blocks", -1,
                          outline->blocks ? (int32_t)outline->blocks - 1 : INT32_MAX, 0);
    const uint32_t delay = given > 0 ? (uint32_t)given : 0;
    BfTerm* term = &network->filters[f].term;
    *term = bf_term_dirac(1, bf_brute_frames(outline, delay));
    term->rate = bf_pipeline_rate(network->pipeline);
    const BfBruteToken place = values[BF_BRUTE_ITS_COEFF];
    if (place.kind == BF_BRUTE_NUMBER && bf_brute_number_at(reader, place, 0) < 0) {
        return reader->status;
    }
    bf_brute_seek(reader, place);
    const uint32_t coeff = bf_brute_reference(outline, BF_BRUTE_COEFF);
    return bf_brute_expect(reader, ';') ? bf_brute_coeff(outline, coeffs, coeff, delay, term)
                                        : reader->status;
}

static BfStatus add_level(Network* network, uint32_t level)
{
    BfBruteReader* reader = &network->outline->reader;
    uint32_t channels[SIGNALS] = {0};
    uint32_t width = 0;
    BfRoute* route = network->routes;
    for (uint32_t s = 0; s < FIRST_FILTER + network->count; ++s) {
        const Filter* filter = s < FIRST_FILTER ? NULL : &network->filters[s - FIRST_FILTER];
        if (filter && filter->level == level) {
            reader->line = item_of(network, s - FIRST_FILTER)->block->line;
            channels[s] = width++;
            for (uint32_t n = 0; n < source_count(filter); ++n) {
                const BfRoute source = source_of(filter, n);
                *route++ = (BfRoute){network->channels[source.from], channels[s], source.gain};
            }
        } else if ((!filter || filter->level < level) && network->needed_until[s] > level) {
            *route++ = (BfRoute){network->channels[s], channels[s] = width++, 1};
        }
    }
    if (width > BF_MAX_CHANNELS) {
        return bf_brute_fail(reader, BF_OVER_LIMIT,
                             "%u signals run side by side here, over the limit of %u", width,
                             BF_MAX_CHANNELS);
    }
    memcpy(network->channels, channels, sizeof channels);
    BfStatus status = bf_pipeline_mix(network->pipeline, width, network->routes,
                                      (size_t)(route - network->routes));
    for (uint32_t f = 0; f < network->count && status == BF_OK; ++f) {
        if (network->filters[f].level == level) {
            BfSelection one = {0};
            one.has[channels[FIRST_FILTER + f]] = true;
            status = bf_pipeline_taps(network->pipeline, &one, network->filters[f].term);
        }
    }
    return bf_brute_adopt(reader, status);
}

static BfStatus add_outputs(const Network* network)
{
    size_t count = 0;
    for (uint32_t f = 0; f < network->count; ++f) {
        const Links* to = &network->filters[f].links[BF_BRUTE_TO_OUTPUTS];
        for (uint32_t l = 0; l < to->count; ++l) {
            network->routes[count++] =
                (BfRoute){network->channels[FIRST_FILTER + f], to->indices[l], to->gains[l]};
        }
    }
    return bf_pipeline_mix(network->pipeline, network->outline->counts[BF_BRUTE_OUTPUT],
                           network->routes, count);
}

static BfStatus read_network(Network* network, BfBruteCoeffs* coeffs)
{
    BfBruteReader* reader = &network->outline->reader;
    size_t routes = SIGNALS;
    for (uint32_t f = 0; f < network->count; ++f) {
        read_filter(network, f);
        for (int key = 0; key < BF_BRUTE_TO_FILTERS; ++key) {
            routes += network->filters[f].links[key].count;
        }
    }
    for (uint32_t f = 0; f < network->count && reader->status == BF_OK; ++f) {
        check_both_ends(network, f, BF_BRUTE_FROM_FILTERS);
        check_both_ends(network, f, BF_BRUTE_TO_FILTERS);
    }
    network->routes = bf_brute_allocate(reader, routes, sizeof *network->routes);
    BF_TRY(network->routes ? find_levels(network) : reader->status);
    for (uint32_t f = 0; f < network->count; ++f) {
        BF_TRY(read_term(network, coeffs, f));
    }
    return BF_OK;
}

BfStatus bf_brute_add_network(BfBruteOutline* outline, BfBruteCoeffs* coeffs, BfPipeline* pipeline)
{
    Network network = {outline, pipeline, .count = outline->counts[BF_BRUTE_FILTER]};
    network.filters = bf_brute_allocate(&outline->reader, network.count, sizeof(Filter));
    BF_TRY(network.filters ? read_network(&network, coeffs) : outline->reader.status);
    for (uint32_t c = 0; c < FIRST_FILTER; ++c) {
        network.channels[c] = c;
    }
    for (uint32_t level = 1; level <= network.depth; ++level) {
        BF_TRY(add_level(&network, level));
    }
    return add_outputs(&network);
}
