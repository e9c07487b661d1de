#include "dsp/design/shaping.h"

#include "dsp/design/bands.h"
#include "dsp/design/taps.h"
#include "dsp/filter/levels.h"

#include <math.h>
#include <string.h>

#define FADED_SHARE 0.1

static double to_ms(double frames, uint32_t rate)
{
    return frames * 1000 / rate;
}

static BfStatus check_request(const BfShaping* shaping, BfError* error)
{
    const struct {
        const char* name;
        double value;
        const char* unit;
    } amounts[] = {
        {"low cut", shaping->lowcut_hz, "Hz"},     {"high cut", shaping->highcut_hz, "Hz"},
        {"pre-delay", shaping->predelay_ms, "ms"}, {"trim", shaping->trim_start_ms, "ms"},
        {"length", shaping->length_ms, "ms"},
    };
    for (size_t a = 0; a < sizeof amounts / sizeof *amounts; ++a) {
        if (!isfinite(amounts[a].value) || amounts[a].value < 0) {
            return BF_FAIL(error, BF_BAD_ARGUMENT, "a %s of %g %s makes no sense", amounts[a].name,
                           amounts[a].value, amounts[a].unit);
        }
    }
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
    const uint32_t dropped = (uint32_t)frames;
    for (uint32_t f = 0; f < response->filter_count; ++f) {
        BfFilter* filter = &response->filters[f];
        if (filter->length > dropped) {
            filter->length -= dropped;
            memmove(filter->taps, filter->taps + dropped, filter->length * sizeof *filter->taps);
        } else if (filter->length > 0) {
            filter->length = 1;
            filter->taps[0] = 0;
        }
    }
    return BF_OK;
}

// All filters fade over the same frames, so that their balance holds to the end.
static void shorten(BfResponse* response, double frames)
{
    if (response->latency + frames >= bf_response_length(response)) {
        return;
    }
    const uint32_t end = response->latency + (uint32_t)frames;
    const uint32_t faded = (uint32_t)(frames * FADED_SHARE);
    for (uint32_t f = 0; f < response->filter_count; ++f) {
        BfFilter* filter = &response->filters[f];
        filter->length = filter->length < end ? filter->length : end;
        for (uint32_t t = end - faded; t < filter->length; ++t) {
            filter->taps[t] *= (float)bf_fade_out(1 - (end - t) / (faded + 1.0));
        }
    }
}

static BfStatus declare_latency(BfResponse* response, uint32_t declared, uint32_t source_rate,
                                double trimmed, BfError* error)
{
    if (declared == BF_LATENCY_AT_PEAK) {
        response->latency = bf_response_peak(response).frame;
        return BF_OK;
    }
    const double frames = round((double)declared * response->rate / source_rate) - trimmed;
    if (frames <= 0) {
        return BF_OK;
    }
    if (response->latency + frames >= bf_response_length(response)) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "a filter latency of %u frames lies past the end of the filter", declared);
    }
    response->latency += (uint32_t)frames;
    return BF_OK;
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

BfStatus bf_apply_shaping(BfResponse* response, const BfShaping* shaping, uint32_t source_rate,
                          double* normalize_gain, BfError* error)
{
    *normalize_gain = 1;
    const uint32_t rate = response->rate;
    const double trimmed = bf_ms_to_frames(shaping->trim_start_ms, rate);
    BfStatus status = check_request(shaping, error);
    if (status == BF_OK) {
        status = trim_start(response, trimmed, error);
    }
    if (status == BF_OK && shaping->length_ms > 0) {
        shorten(response, fmax(1, bf_ms_to_frames(shaping->length_ms, rate)));
    }
    if (status == BF_OK) {
        status = declare_latency(response, shaping->filter_latency,
                                 source_rate ? source_rate : rate, trimmed, error);
    }
    if (status == BF_OK) {
        status = cut(response, shaping, error);
    }
    if (status == BF_OK) {
        status = bf_delay_filters(response, bf_ms_to_frames(shaping->predelay_ms, rate), error);
    }
    if (status == BF_OK && shaping->normalize) {
        *normalize_gain = normalize(response);
    }
    return status;
}
