// A filter that is made from another by the parameters.
#include "dsp/base/fork.h"
#include "dsp/convolver/arguments.h"
#include "dsp/convolver/effects.h"
#include "dsp/convolver/filter.h"
#include "dsp/convolver/level.h"
#include "dsp/filter/headroom.h"
#include "dsp/load/remedy.h"

#include <stdlib.h>

#define LOUD_DB 19.5 // what prints as +20

static BfStatus warn_of_loudness(BinfoldFilter* filter, BfError* error)
{
    double db = 0;
    const BfStatus status = bf_response_loud_gain(filter->response, LOUD_DB, &db, error);
    if (status != BF_OK || db < LOUD_DB) {
        return status;
    }
    const BfLoaded* loaded = filter->reading.loaded;
    bf_error_set(&filter->loudness, "%s%sthe filter is very loud, with a gain of up to %+.0f dB",
                 loaded->source_count ? loaded->sources->path : "",
                 loaded->source_count ? ": " : "", db);
    bf_add_remedy(filter->reading.wording, BF_REMEDY_LEVEL, &filter->loudness);
    filter->notes = calloc(loaded->note_count + 1, sizeof *filter->notes);
    if (!filter->notes) {
        return BF_FAIL_MEMORY(error);
    }
    for (size_t n = 0; n < loaded->note_count; ++n) {
        filter->notes[n] = loaded->notes[n];
    }
    filter->notes[loaded->note_count] =
        (BinfoldNote){true, filter->loudness.param, filter->loudness.message};
    return BF_OK;
}

// Gives `shaped`, whose parent is the filter to shape, its response.
static BfStatus shape(BinfoldFilter* shaped, BfError* error)
{
    BinfoldFilter* plain = shaped->parent;
    BfLoaded* loaded = plain->reading.loaded;
    BF_TRY(bf_settle_gains(shaped, error));
    BfShaping shaping = bf_shaping_of(&shaped->values);
    BfShapingContext context = {plain->is_shaped ? NULL : loaded->second,
                                .source_rate = bf_source_rate(loaded) ? bf_source_rate(loaded)
                                                                      : loaded->met_rates[0],
                                .match_bias_db = bf_match_bias(plain, &shaped->values)};
    if (!context.second && bf_shapes_nothing(&shaped->values)) {
        shaped->response = plain->response;
        shaped->shaped.reach = bf_response_sounding_length(bf_as_played(plain->response));
        return BF_OK;
    }
    if (loaded->scene && loaded->scene->turns &&
        (context.second || shaping.pan != 0 || shaping.sum_inputs || shaping.tone.widening != 0)) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "while the head can turn, the filter cannot be blended with a second, "
                       "panned or widened, nor its inputs summed");
    }
    if (shaping.filter_latency == BF_LATENCY_AT_PEAK && loaded->is_series) {
        shaping.filter_latency = loaded->summed_peaks;
        context.source_rate = 0;
    }
    const bool is_alone = !plain->parent && atomic_load(&plain->references) == 1;
    if (is_alone) {
        shaped->own = loaded->response;
        plain->response = loaded->response = NULL;
    } else {
        BF_TRY(bf_response_copy(plain->response, &shaped->own, error));
        context.cache = &plain->cache;
    }
    shaped->response = shaped->own;
    pthread_mutex_lock(&plain->cache_lock);
    const BfStatus status =
        bf_apply_shaping(shaped->own, &shaping, &context, &shaped->shaped, error);
    pthread_mutex_unlock(&plain->cache_lock);
    if (is_alone) {
        bf_response_free(loaded->second);
        loaded->second = NULL;
    }
    return status;
}

BinfoldStatus binfold_filter_shape(BinfoldFilter** filter, const BinfoldValues* values,
                                   BinfoldError* error)
{
    BF_NEED(filter);
    BF_NEED(*filter);
    BinfoldFilter* plain = *filter;
    BfStatus status = bf_check_values(values, BINFOLD_OF_FILE, error);
    if (status == BF_OK && plain->is_shaped && bf_shapes_nothing(values)) {
        return BF_OK;
    }
    *filter = NULL;
    BinfoldFilter* shaped = status == BF_OK ? bf_filter_new() : NULL;
    if (!shaped) {
        binfold_filter_unref(plain);
        return status != BF_OK ? status : BF_FAIL_MEMORY(error);
    }
    shaped->parent = plain;
    shaped->reading = plain->reading;
    shaped->is_shaped = true;
    shaped->values = *values;
    bf_hold_forks();
    status = shape(shaped, error);
    bf_allow_forks();
    // Taps from memory are as loud as their maker knows them to be.
    if (status == BF_OK && plain->reading.steps) {
        status = warn_of_loudness(shaped, error);
    }
    if (status != BF_OK) {
        binfold_filter_unref(shaped);
        return status;
    }
    bf_filter_describe(shaped);
    *filter = shaped;
    return BF_OK;
}
