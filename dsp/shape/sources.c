#include "dsp/shape/sources.h"

#include "dsp/base/limits.h"
#include "dsp/base/memory.h"
#include "dsp/design/edits.h"
#include "dsp/design/fine_delay.h"
#include "dsp/design/minimum_phase.h"
#include "dsp/filter/response.h"
#include "dsp/shape/decay.h"

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

// --- The weighted sum of one or two responses, each at its own place between left and right.

typedef struct {
    const BfResponse* response;
    double gain;
    double pan; // from -1, left, to 1. The near side keeps its level, and the far side falls
} Part;

enum {
    MOST_PARTS = 2,
};

typedef struct {
    const BfFir* filter; // null where a part has no such path
    float gain;
} Addend;

typedef struct {
    BfResponse* response;
    // For each output, for each input, each part's.
    Addend* addends;
    const Addend* last_summed;
    uint64_t taps;
} Blender;

static BfStatus count_outputs(const Part* parts, size_t count, uint32_t* outputs, BfError* error)
{
    const BfResponse* first = parts[0].response;
    const BfResponse* last = parts[count - 1].response;
    if (first->inputs != last->inputs ||
        (first->outputs != last->outputs && first->outputs > 1 && last->outputs > 1)) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "the first filter is %u in, %u out and the second %u in, %u out, so they "
                       "cannot be blended",
                       first->inputs, first->outputs, last->inputs, last->outputs);
    }
    *outputs = first->outputs > last->outputs ? first->outputs : last->outputs;
    if (parts[0].pan == 0 && parts[count - 1].pan == 0) {
        return BF_OK;
    }
    if (*outputs > 2) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "a filter with %u outputs has no left and right to pan between", *outputs);
    }
    *outputs = 2;
    return BF_OK;
}

static void place(Blender* blender, const Part* part, size_t index, double gain)
{
    const BfResponse* from = part->response;
    const BfResponse* to = blender->response;
    for (uint32_t p = 0; p < from->path_count; ++p) {
        const BfPath path = from->paths[p];
        const uint32_t end = from->outputs == 1 ? to->outputs : path.output + 1;
        for (uint32_t o = path.output; o < end; ++o) {
            const double away = fmax(0, o ? -part->pan : part->pan);
            blender->addends[((size_t)o * to->inputs + path.input) * MOST_PARTS + index] =
                (Addend){&from->firs[path.fir], (float)(gain * sin(M_PI / 2 * (1 - away)))};
        }
    }
}

// Leaves the sum as the response's last filter. Neighbours with the same addends share one.
static BfStatus sum(Blender* blender, const Addend* addends, size_t count, uint32_t length,
                    BfError* error)
{
    bool is_same = blender->last_summed;
    for (size_t a = 0; is_same && a < count; ++a) {
        is_same = addends[a].filter == blender->last_summed[a].filter &&
                  addends[a].gain == blender->last_summed[a].gain;
    }
    if (is_same) {
        return BF_OK;
    }
    blender->last_summed = addends;
    blender->taps += length;
    BfResponse* response = blender->response;
    BF_TRY(bf_memory_check(blender->taps * sizeof(float), "the blend", error));
    BF_TRY(bf_response_add_fir(response, length, error));
    for (size_t a = 0; a < count; ++a) {
        float* restrict taps = response->firs[response->fir_count - 1].taps;
        const BfFir fir = addends[a].filter ? *addends[a].filter : (BfFir){0};
        for (uint32_t t = 0; t < fir.length; ++t) {
            taps[t] += addends[a].gain * fir.taps[t];
        }
    }
    return BF_OK;
}

// One filter for the paths to `output` from `count` inputs.
static BfStatus add_paths(Blender* blender, uint32_t output, uint32_t first, uint32_t count,
                          BfError* error)
{
    BfResponse* response = blender->response;
    const Addend* addends =
        blender->addends + ((size_t)output * response->inputs + first) * MOST_PARTS;
    const size_t addend_count = (size_t)count * MOST_PARTS;
    uint32_t length = 0;
    for (size_t a = 0; a < addend_count; ++a) {
        if (addends[a].filter && addends[a].filter->length > length) {
            length = addends[a].filter->length;
        }
    }
    BF_TRY(length ? sum(blender, addends, addend_count, length, error) : BF_OK);
    for (uint32_t i = first; length && i < first + count; ++i) {
        BF_TRY(bf_response_add_path(response, (BfPath){i, output, response->fir_count - 1}, error));
    }
    return BF_OK;
}

// The parts have one rate, and the blend the greater latency. A part with one output feeds all, and
// a pan makes two of one; other differences in their channels are refused. With `sums_inputs`,
// every input stands for the mean of all.
static BfStatus blend_parts(const Part* parts, size_t count, bool sums_inputs, BfResponse** blend,
                            BfError* error)
{
    *blend = NULL;
    const uint32_t inputs = parts->response->inputs;
    uint32_t outputs = 0;
    Blender blender = {0};
    BF_TRY(count_outputs(parts, count, &outputs, error));
    BF_TRY(bf_response_new(parts->response->rate, inputs, outputs, &blender.response, error));
    blender.response->latency =
        (uint32_t)fmax(parts->response->latency, parts[count - 1].response->latency);
    blender.addends = calloc((size_t)inputs * outputs * MOST_PARTS, sizeof *blender.addends);
    BfStatus status = blender.addends ? BF_OK : BF_FAIL_MEMORY(error);
    const uint32_t together = sums_inputs ? inputs : 1;
    for (size_t p = 0; status == BF_OK && p < count; ++p) {
        place(&blender, &parts[p], p, parts[p].gain / together);
    }
    for (uint32_t o = 0; o < outputs; ++o) {
        for (uint32_t i = 0; status == BF_OK && i < inputs; i += together) {
            status = add_paths(&blender, o, i, together, error);
        }
    }
    free(blender.addends);
    if (status != BF_OK) {
        bf_response_free(blender.response);
        return status;
    }
    *blend = blender.response;
    return BF_OK;
}

// --- Each file goes through a chain of steps, the slowest first. A step keeps its result, which
// holds until its own setting or an earlier one changes. So a moving control costs only its own
// step and those after it.

typedef enum {
    STEP_ONSET,
    STEP_MINIMUM_PHASE,
    STEP_STRETCH,
    STEP_DECAY,
    STEP_DELAY,
    STEP_COUNT,
} Step;

typedef struct {
    bool is_on;
    double values[2];
} Setting;

typedef struct {
    Setting settings[STEP_COUNT];
    BfResponse* results[STEP_COUNT]; // null while off, or not made yet
    BfOctaves* octaves;              // of what goes into STEP_DECAY
    uint32_t dropped;                // by STEP_ONSET
    const BfResponse* latest;        // during a call: what the steps so far have made
} Chain;

struct BfShapingCache {
    Chain chains[2];
};

static void forget_from(Chain* chain, Step first)
{
    for (Step step = first; step < STEP_COUNT; ++step) {
        bf_response_free(chain->results[step]);
        chain->results[step] = NULL;
    }
    if (first < STEP_DECAY) {
        bf_octaves_free(chain->octaves);
        chain->octaves = NULL;
    }
}

void bf_shaping_cache_free(BfShapingCache* cache)
{
    if (cache) {
        forget_from(&cache->chains[0], STEP_ONSET);
        forget_from(&cache->chains[1], STEP_ONSET);
    }
    free(cache);
}

static BfStatus apply(Chain* chain, Step step, BfResponse* response, BfError* error)
{
    const double* values = chain->settings[step].values;
    switch (step) {
    case STEP_ONSET:
        chain->dropped = bf_drop_to_onset(response);
        return BF_OK;
    case STEP_MINIMUM_PHASE:
        return bf_make_minimum_phase(response, error);
    case STEP_STRETCH:
        return bf_stretch(response, values[0], error);
    case STEP_DECAY:
        return bf_change_decay(response, &chain->octaves, values[0], values[1], error);
    default:
        return bf_delay_finely(response, values[0], error);
    }
}

static BfStatus advance(Chain* chain, Step step, Setting setting, BfError* error)
{
    Setting* last = &chain->settings[step];
    if (last->is_on != setting.is_on || last->values[0] != setting.values[0] ||
        last->values[1] != setting.values[1]) {
        forget_from(chain, step);
        *last = setting;
    }
    if (setting.is_on && !chain->results[step]) {
        BfStatus status = bf_response_copy(chain->latest, &chain->results[step], error);
        if (status == BF_OK) {
            bf_drop_trailing_zeros(chain->results[step]);
            status = apply(chain, step, chain->results[step], error);
        }
        if (status != BF_OK) {
            forget_from(chain, step);
            return status;
        }
    }
    chain->latest = setting.is_on ? chain->results[step] : chain->latest;
    return BF_OK;
}

static BfStatus advance_all(Chain* chains, size_t count, Step step, Setting setting, BfError* error)
{
    for (size_t c = 0; c < count; ++c) {
        BF_TRY(advance(&chains[c], step, setting, error));
    }
    return BF_OK;
}

// Only delays are possible, so it is the earlier of the two that moves.
static BfStatus delay_earlier(Chain chains[2], double second_ms, BfError* error)
{
    const double frames = second_ms * chains->latest->rate / 1000;
    const double latency = fmax(chains[0].latest->latency, chains[1].latest->latency);
    for (size_t c = 0; c < 2; ++c) {
        const double delay = latency - chains[c].latest->latency + fmax(0, c ? frames : -frames);
        BF_TRY(advance(&chains[c], STEP_DELAY, (Setting){delay > 0, {delay}}, error));
    }
    return BF_OK;
}

static BfStatus run_chains(Chain* chains, size_t count, const BfShaping* shaping, BfShaped* shaped,
                           BfError* error)
{
    const double stretch = bf_factor_of(shaping->stretch_percent);
    const double decay = bf_factor_of(shaping->decay_percent);
    const double high_decay = bf_factor_of(shaping->high_decay_percent);
    const Setting settings[] = {
        [STEP_ONSET] = {.is_on = shaping->trim_onset},
        [STEP_MINIMUM_PHASE] = {.is_on = shaping->minimum_phase},
        [STEP_STRETCH] = {stretch != 1, {stretch}},
        [STEP_DECAY] = {decay != 1 || high_decay != 1, {decay, high_decay}},
    };
    BfStatus status = BF_OK;
    for (Step step = STEP_ONSET; step < STEP_DECAY && status == BF_OK; ++step) {
        status = advance_all(chains, count, step, settings[step], error);
    }
    // Before the decay, so that moving that does not disturb it.
    if (status == BF_OK && count == 2 && shaping->second.is_aligned) {
        BfAlignment alignment = {0};
        status = bf_find_alignment(chains[0].latest, chains[1].latest, &alignment, error);
        shaped->aligned_ms = alignment.frames * 1000 / chains->latest->rate;
        shaped->is_flipped = alignment.is_inverted;
    }
    if (status == BF_OK) {
        status = advance_all(chains, count, STEP_DECAY, settings[STEP_DECAY], error);
    }
    if (status == BF_OK && count == 2) {
        status = delay_earlier(chains, shaped->aligned_ms + shaping->second.delay_ms, error);
    }
    return status;
}

// The most taps that the steps which are on make of `source`, at any of their settings.
static double reach_of(const Chain* chain, const BfResponse* source)
{
    double reach = bf_response_sounding_length(source);
    if (chain->settings[STEP_STRETCH].is_on) {
        reach = bf_stretch_reach(reach, source->latency);
    }
    return chain->settings[STEP_DECAY].is_on ? BF_MOST_DECAY * reach : reach;
}

static double reach_of_both(const Chain chains[2], const BfResponse* first,
                            const BfResponse* second, double aligned_ms)
{
    const bool is_stretched = chains->settings[STEP_STRETCH].is_on;
    const double ms = BF_MOST_SECOND_DELAY_MS +
                      fabs(aligned_ms) * (is_stretched ? BF_MOST_STRETCH / BF_LEAST_STRETCH : 1);
    return fmax(reach_of(&chains[0], first), reach_of(&chains[1], second)) +
           BF_MOST_STRETCH * fmax(first->latency, second->latency) + ceil(ms * first->rate / 1000) +
           BF_FINE_DELAY_TAIL;
}

BfStatus bf_join_sources(const BfResponse* first, const BfShapingContext* context,
                         const BfShaping* shaping, BfJoined* joined, BfShaped* shaped,
                         BfError* error)
{
    *joined = (BfJoined){.gain = 1};
    BfShapingCache* cache =
        context->cache && *context->cache ? *context->cache : calloc(1, sizeof *cache);
    if (!cache) {
        return BF_FAIL_MEMORY(error);
    }
    Chain* chains = cache->chains;
    const BfResponse* second = context->second;
    chains[0].latest = first;
    chains[1].latest = second;
    BfStatus status = run_chains(chains, second ? 2 : 1, shaping, shaped, error);
    const double gain = pow(10, shaping->gain_db / 20);
    if (status == BF_OK && (second || shaping->pan != 0 || shaping->sum_inputs)) {
        const double share = second ? shaping->second.blend_percent / 100 : 0;
        const double polarity = shaping->second.is_inverted != shaped->is_flipped ? -1 : 1;
        const double second_gain = polarity * pow(10, shaping->second.gain_db / 20);
        const Part parts[] = {{chains[0].latest, gain * (1 - share), shaping->pan / 100},
                              {chains[1].latest, second_gain * share, shaping->second.pan / 100}};
        status = blend_parts(parts, second ? 2 : 1, shaping->sum_inputs, &joined->response, error);
    } else if (status == BF_OK) {
        joined->gain = gain;
        if (chains->latest != first) {
            status = bf_response_copy(chains->latest, &joined->response, error);
        }
    }
    joined->dropped = shaping->trim_onset ? chains->dropped : 0;
    shaped->reach = (uint32_t)fmin(second ? reach_of_both(chains, first, second, shaped->aligned_ms)
                                          : reach_of(chains, first),
                                   BF_MAX_TAPS);
    if (context->cache) {
        *context->cache = cache;
    } else {
        bf_shaping_cache_free(cache);
    }
    return status;
}
