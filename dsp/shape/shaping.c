#include "dsp/shape/shaping.h"

#include "dsp/base/limits.h"
#include "dsp/design/bands.h"
#include "dsp/design/edits.h"
#include "dsp/design/taps.h"
#include "dsp/filter/headroom.h"
#include "dsp/filter/levels.h"
#include "dsp/filter/loudness.h"
#include "dsp/shape/tone_taps.h"

#include <math.h>

// Too small to hear, and large enough that a control which moves the loudness only a little leaves
// the taps that it does not touch as they were.
#define MATCH_STEP_DB 0.1

static double to_ms(double frames, uint32_t rate)
{
    return frames * 1000 / rate;
}

static BfStatus check_request(const BfShaping* shaping, BfError* error)
{
    if (shaping->highcut_hz > 0 && shaping->lowcut_hz >= shaping->highcut_hz) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "the low cut at %g Hz must lie below the high cut at %g Hz",
                       shaping->lowcut_hz, shaping->highcut_hz);
    }
    return BF_OK;
}

static BfStatus trim_start(BfResponse* response, double frames, BfError* error)
{
    if (frames == 0) {
        return BF_OK;
    }
    const double longest = fmax(0, (double)bf_response_length(response) - response->latency);
    if (frames >= longest) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "trimming %g ms leaves nothing of a filter of %g ms",
                       to_ms(frames, response->rate), to_ms(longest, response->rate));
    }
    bf_drop_start(response, (uint32_t)frames);
    return BF_OK;
}

// `dropped` frames went before the stretch, and `trimmed` after it.
static BfStatus declare_latency(BfResponse* response, const BfShaping* shaping,
                                uint32_t source_rate, double dropped, double trimmed,
                                BfError* error)
{
    const uint32_t declared = shaping->filter_latency;
    if (declared == BF_LATENCY_AT_PEAK) {
        response->latency = bf_response_peak(response).frame;
        return BF_OK;
    }
    const double resampled =
        (double)declared * response->rate / (source_rate ? source_rate : response->rate);
    const double frames =
        round((resampled - dropped) * bf_factor_of(shaping->stretch_percent)) - trimmed;
    if (frames <= 0 || shaping->minimum_phase || shaping->reverse) {
        return BF_OK;
    }
    if (response->latency + frames >= bf_response_length(response)) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "a filter latency of %u frames lies past the end of the filter", declared);
    }
    response->latency += (uint32_t)frames;
    return BF_OK;
}

// Everything that moves taps in time, but the pre-delay.
static BfStatus arrange(BfResponse* response, const BfShaping* shaping,
                        const BfShapingContext* context, BfShaped* shaped, BfError* error)
{
    BfJoined joined;
    BfStatus status = bf_join_sources(response, context, shaping, &joined, shaped, error);
    if (joined.response) {
        const BfResponse unshaped = *response;
        *response = *joined.response;
        *joined.response = unshaped;
        bf_response_free(joined.response);
        if (!isfinite(bf_response_energy(response))) {
            return BF_FAIL(error, BF_OVER_LIMIT, "the filter's taps are too large to be shaped");
        }
    }
    const uint32_t rate = response->rate;
    const double trimmed = bf_ms_to_frames(shaping->trim_start_ms, rate);
    status = status != BF_OK ? status : trim_start(response, trimmed, error);
    if (status == BF_OK && shaping->length_ms > 0) {
        bf_shorten(response, fmax(1, bf_ms_to_frames(shaping->length_ms, rate)));
    }
    if (status == BF_OK && shaping->reverse) {
        status = bf_reverse(response, error);
    }
    if (status == BF_OK && shaping->fade_in_ms > 0) {
        bf_fade_in(response, bf_ms_to_frames(shaping->fade_in_ms, rate));
    }
    return status != BF_OK ? status
                           : declare_latency(response, shaping, context->source_rate,
                                             joined.dropped, trimmed, error);
}

// A silent filter has no gain that would do, and is left as it is.
static BfStatus match(BfResponse* response, double* gain, BfError* error)
{
    double lu = 0;
    const BfStatus status = bf_response_loudness(response, &lu, error);
    if (status == BF_OK && lu > BF_SILENCE_DB) {
        *gain = pow(10, round(-lu / MATCH_STEP_DB) * MATCH_STEP_DB / 20);
        bf_scale_filters(response, *gain);
    }
    return status;
}

// Designs one cut, and joins it in series to those in `cuts`, which has at most one filter.
static BfStatus add_cut(BfResponse* cuts, BfBandKind kind, double hz, BfPhase phase, BfError* error)
{
    const BfBands bands = {kind, {hz}, .edge_count = 1, .phase = phase};
    if (cuts->filter_count == 0) {
        const BfStatus status = bf_design_bands(&bands, cuts, error);
        return status == BF_OK ? bf_response_add_path(cuts, (BfPath){0}, error) : status;
    }
    BfResponse* next = NULL;
    BfStatus status = bf_response_new(cuts->rate, 1, 1, &next, error);
    if (status == BF_OK) {
        status = bf_design_bands(&bands, next, error);
    }
    if (status == BF_OK) {
        cuts->latency += next->latency;
        status = bf_convolve_filters(cuts, &next->filters[0], error);
    }
    bf_response_free(next);
    return status;
}

// The two cuts are joined first, so that the long filters are gone through once.
static BfStatus cut(BfResponse* response, const BfShaping* shaping, BfError* error)
{
    if (shaping->slope && shaping->slope != BF_STEEPEST_CUT && shaping->phase != BF_PHASE_LINEAR) {
        const BfCuts gentle = {shaping->lowcut_hz, shaping->highcut_hz, shaping->slope};
        return bf_apply_cuts(response, &gentle, error);
    }
    BfResponse* cuts = NULL;
    BfStatus status = bf_response_new(response->rate, 1, 1, &cuts, error);
    if (status == BF_OK && shaping->lowcut_hz > 0) {
        status = add_cut(cuts, BF_HIGHPASS, shaping->lowcut_hz, shaping->phase, error);
    }
    if (status == BF_OK && shaping->highcut_hz > 0) {
        status = add_cut(cuts, BF_LOWPASS, shaping->highcut_hz, shaping->phase, error);
    }
    if (status == BF_OK && cuts->filter_count > 0) {
        response->latency += cuts->latency;
        status = bf_convolve_filters(response, &cuts->filters[0], error);
        if (status == BF_OK && !isfinite(bf_response_energy(response))) {
            status = BF_FAIL(error, BF_OVER_LIMIT, "the filter's taps are too large to be cut");
        }
    }
    bf_response_free(cuts);
    return status;
}

// A silent filter has no gain that would do, and is left as it is.
static double normalize(BfResponse* response)
{
    const double energy = bf_response_energy(response);
    const double gain = energy > 0 ? 1 / sqrt(energy) : 1;
    bf_scale_filters(response, gain);
    return gain;
}

// One gain for all outputs, so that their balance holds.
static BfStatus take_headroom(BfResponse* response, double* decibels, BfError* error)
{
    BfHeadroom needs[BF_MAX_CHANNELS];
    const BfStatus status = bf_response_headroom(response, needs, error);
    for (uint32_t o = 0; status == BF_OK && o < response->outputs; ++o) {
        *decibels = fmax(*decibels, needs[o].tone_db);
    }
    if (*decibels > 0) {
        bf_scale_filters(response, pow(10, -*decibels / 20));
    }
    return status;
}

BfStatus bf_apply_shaping(BfResponse* response, const BfShaping* shaping,
                          const BfShapingContext* context, BfShaped* shaped, BfError* error)
{
    *shaped = (BfShaped){.normalize_gain = 1, .match_gain = 1};
    const uint32_t rate = response->rate;
    BfStatus status = check_request(shaping, error);
    if (status == BF_OK) {
        status = arrange(response, shaping, context, shaped, error);
    }
    if (status == BF_OK && shaping->match) {
        status = match(response, &shaped->match_gain, error);
    }
    const double uncut = bf_response_length(response);
    if (status == BF_OK) {
        status = cut(response, shaping, error);
    }
    if (status == BF_OK) {
        status = bf_delay_filters(response, bf_ms_to_frames(shaping->predelay_ms, rate), error);
    }
    if (status == BF_OK && shaping->normalize && !shaping->match) {
        shaped->normalize_gain = normalize(response);
    }
    if (status == BF_OK) {
        status = bf_apply_tone(response, &shaping->tone, error);
    }
    if (status == BF_OK && shaping->headroom) {
        status = take_headroom(response, &shaped->headroom_db, error);
    }
    shaped->reach =
        (uint32_t)fmin(shaped->reach + (bf_response_length(response) - uncut), BF_MAX_TAPS);
    return status;
}
