// Each file goes through a chain of steps, the slowest first. A step keeps its result, which holds
// until its own setting or an earlier one changes. So a moving control costs only its own step and
// those after it.
#include "dsp/shape/sources.h"

#include "dsp/base/limits.h"
#include "dsp/design/edits.h"
#include "dsp/design/fine_delay.h"
#include "dsp/design/minimum_phase.h"
#include "dsp/shape/blend.h"
#include "dsp/shape/decay.h"
#include "dsp/shape/stretch.h"

#include <math.h>
#include <stdlib.h>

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
    BfStatus status = BF_OK;
    switch (step) {
    case STEP_ONSET:
        chain->dropped = bf_drop_to_onset(response);
        return BF_OK;
    case STEP_MINIMUM_PHASE:
        return bf_make_minimum_phase(response, error);
    case STEP_STRETCH:
        return bf_stretch(response, values[0], error);
    case STEP_DECAY:
        status = chain->octaves ? BF_OK : bf_octaves_new(response, &chain->octaves, error);
        return status != BF_OK
                   ? status
                   : bf_change_decay(response, chain->octaves, values[0], values[1], error);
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
    BfStatus status = BF_OK;
    for (size_t c = 0; c < count && status == BF_OK; ++c) {
        status = advance(&chains[c], step, setting, error);
    }
    return status;
}

// Only delays are possible, so it is the earlier of the two that moves.
static BfStatus delay_earlier(Chain chains[2], double second_ms, BfError* error)
{
    const double frames = second_ms * chains->latest->rate / 1000;
    const double latency = fmax(chains[0].latest->latency, chains[1].latest->latency);
    BfStatus status = BF_OK;
    for (size_t c = 0; c < 2 && status == BF_OK; ++c) {
        const double delay = latency - chains[c].latest->latency + fmax(0, c ? frames : -frames);
        status = advance(&chains[c], STEP_DELAY, (Setting){delay > 0, {delay}}, error);
    }
    return status;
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
    *joined = (BfJoined){0};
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
    if (status == BF_OK && (second || shaping->pan != 0 || shaping->sum_inputs)) {
        const double share = second ? shaping->second.blend_percent / 100 : 0;
        const double polarity = shaping->second.is_inverted != shaped->is_flipped ? -1 : 1;
        const BfBlendPart parts[] = {
            {chains[0].latest, 1 - share, shaping->pan / 100},
            {chains[1].latest, polarity * share, shaping->second.pan / 100}};
        status = bf_blend(parts, second ? 2 : 1, shaping->sum_inputs, &joined->response, error);
    } else if (status == BF_OK && chains->latest != first) {
        status = bf_response_copy(chains->latest, &joined->response, error);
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
