#include "dsp/shape/shaping.h"

#include "dsp/base/limits.h"
#include "dsp/design/bands.h"
#include "dsp/design/ears.h"
#include "dsp/design/edits.h"
#include "dsp/design/taps.h"
#include "dsp/design/tone.h"
#include "dsp/filter/headroom.h"
#include "dsp/filter/levels.h"
#include "dsp/filter/spectrum.h"

#include <math.h>

// --- Cuts, shelves and width for settings that never move: folded into the taps, where they cost
// nothing. They give the filter the sound that the live stage would add, and lengthen it.

// `deed` is what was done to the taps.
static BfStatus check_finite(const BfResponse* response, const char* deed, BfError* error)
{
    if (!isfinite(bf_response_energy(response))) {
        return BF_FAIL(error, BF_OVER_LIMIT, "the filter's taps are too large %s", deed);
    }
    return BF_OK;
}

static void swap(BfResponse* one, BfResponse* other)
{
    const BfResponse kept = *one;
    *one = *other;
    *other = kept;
}

static BfStatus apply_sections(BfResponse* response, const BfSection* sections, size_t count,
                               BfError* error)
{
    if (!count) {
        return BF_OK;
    }
    BfResponse* kernel = NULL;
    BfStatus status = bf_response_new(response->rate, 1, 1, &kernel, error);
    if (status == BF_OK) {
        status = bf_design_sections(sections, count, kernel, error);
    }
    if (status == BF_OK) {
        status = bf_convolve_firs(response, &kernel->firs[0], error);
    }
    bf_response_free(kernel);
    return status == BF_OK ? check_finite(response, "for its tone controls", error) : status;
}

static BfStatus apply_gentle_cuts(BfResponse* response, const BfCuts* cuts, BfError* error)
{
    if (!bf_is_cut_slope(cuts->slope)) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "a cut cannot have a slope of %u dB, only of 6, 12, 24, 48 or 120",
                       cuts->slope);
    }
    BfStatus status =
        cuts->low_hz != 0 ? bf_check_edge(cuts->low_hz, response->rate, error) : BF_OK;
    if (status == BF_OK && cuts->high_hz != 0) {
        status = bf_check_edge(cuts->high_hz, response->rate, error);
    }
    if (status != BF_OK) {
        return status;
    }
    BfSection sections[BF_MAX_CUT_SECTIONS];
    const size_t count = bf_cut_sections(cuts, response->rate, sections);
    return apply_sections(response, sections, count, error);
}

static BfStatus check_shelf(const char* name, BfShelf shelf, uint32_t rate, BfError* error)
{
    const double highest = BF_HIGHEST_TONE * rate;
    if (shelf.db != 0 && shelf.hz != 0 && shelf.hz != BF_HIGH_SHELF_HZ &&
        !(shelf.hz >= BF_LOWEST_TONE_HZ && shelf.hz <= highest)) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "a %s shelf at %g Hz is out of range: at a sample rate of %u Hz it must be "
                       "from %g to %g Hz",
                       name, shelf.hz, rate, BF_LOWEST_TONE_HZ, highest);
    }
    return BF_OK;
}

// Gives `wide` the path `path` of `narrow`, mixed with its twin to the other output.
static BfStatus add_widened(BfResponse* wide, const BfResponse* narrow, BfPath path,
                            double widening, BfError* error)
{
    BfFir own = {0};
    BfFir other = {0};
    for (uint32_t p = 0; p < narrow->path_count; ++p) {
        if (narrow->paths[p].input == path.input) {
            *(narrow->paths[p].output == path.output ? &own : &other) =
                narrow->firs[narrow->paths[p].fir];
        }
    }
    const uint32_t length = own.length > other.length ? own.length : other.length;
    if (!length) {
        return BF_OK;
    }
    float* taps = NULL;
    BF_TRY(bf_append_fir(wide, length, &taps, error));
    for (uint32_t t = 0; t < length; ++t) {
        const double near = t < own.length ? own.taps[t] : 0;
        const double far = t < other.length ? other.taps[t] : 0;
        taps[t] = (float)(near + widening / 2 * (near - far));
    }
    path.fir = wide->fir_count - 1;
    return bf_response_add_path(wide, path, error);
}

static BfStatus widen(BfResponse* response, double widening, BfError* error)
{
    BfResponse* wide = NULL;
    BfStatus status = bf_response_new(response->rate, response->inputs, 2, &wide, error);
    for (uint32_t p = 0; status == BF_OK && p < 2 * response->inputs; ++p) {
        status = add_widened(wide, response, (BfPath){p / 2, p % 2, 0}, widening, error);
    }
    if (status == BF_OK) {
        wide->latency = response->latency;
        swap(response, wide);
        status = check_finite(response, "for its tone controls", error);
    }
    bf_response_free(wide);
    return status;
}

static BfStatus apply_tone(BfResponse* response, const BfTone* tone, BfError* error)
{
    BF_TRY(check_shelf("low", tone->low_shelf, response->rate, error));
    BF_TRY(check_shelf("high", tone->high_shelf, response->rate, error));
    if (tone->widening != 0 && response->outputs != 2) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "a width needs two outputs, left and right, but the filter has %u",
                       response->outputs);
    }
    const BfTone filled = bf_tone_in_range(tone, response->rate);
    BfSection sections[2];
    const size_t count = bf_shelf_sections(&filled, response->rate, sections);
    BF_TRY(apply_sections(response, sections, count, error));
    if (tone->widening != 0) {
        BF_TRY(widen(response, tone->widening, error));
    }
    return BF_OK;
}

// Too small to hear, and large enough that a control which moves the loudness only a little leaves
// the taps that it does not touch as they were.
#define MATCH_STEP_DB 0.1

// --- The steps, in their order.

static double to_ms(double frames, uint32_t rate)
{
    return frames * 1000 / rate;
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

// Everything that moves taps in time, but the pre-delay. It leaves alone what follows a head's
// ears.
static BfStatus arrange(BfResponse* response, const BfShaping* shaping,
                        const BfShapingContext* context, BfShaped* shaped, BfError* error)
{
    BfResponse* after = bf_take_after(response);
    BfJoined joined;
    BfStatus status = bf_join_sources(response, context, shaping, &joined, shaped, error);
    if (joined.response) {
        swap(response, joined.response);
        bf_response_free(joined.response);
    }
    if (joined.gain != 1) {
        bf_scale_firs(response, joined.gain);
    }
    if (status == BF_OK && (joined.response || joined.gain > 1)) {
        status = check_finite(response, "to be shaped", error);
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
    status = status != BF_OK || !after ? status : bf_put_after(response, after, error);
    bf_response_free(after);
    return status != BF_OK ? status
                           : declare_latency(response, shaping, context->source_rate,
                                             joined.dropped, trimmed, error);
}

// A silent filter has no gain that would do, and is left as it is.
static BfStatus match(BfResponse* response, double bias_db, double* gain, BfError* error)
{
    double lu = 0;
    BF_TRY(bf_response_loudness(response, false, &lu, error));
    if (lu > BF_SILENCE_DB) {
        *gain = pow(10, round(-(lu + bias_db) / MATCH_STEP_DB) * MATCH_STEP_DB / 20);
        bf_scale_firs(response, *gain);
    }
    return BF_OK;
}

// The two cuts are joined first, so that the long filters are gone through once.
static BfStatus cut(BfResponse* response, const BfShaping* shaping, BfError* error)
{
    if (shaping->slope && shaping->slope != BF_STEEPEST_CUT && shaping->phase != BF_PHASE_LINEAR) {
        const BfCuts gentle = {shaping->lowcut_hz, shaping->highcut_hz, shaping->slope};
        return apply_gentle_cuts(response, &gentle, error);
    }
    const BfBands sides[] = {{BF_HIGHPASS, {shaping->lowcut_hz}, 1, .phase = shaping->phase},
                             {BF_LOWPASS, {shaping->highcut_hz}, 1, .phase = shaping->phase}};
    BfResponse* cuts = NULL;
    BfStatus status = bf_response_new(response->rate, 1, 1, &cuts, error);
    for (const BfBands* side = sides; side < sides + 2 && status == BF_OK; ++side) {
        status = side->edges_hz[0] > 0 ? bf_design_bands(side, cuts, error) : BF_OK;
    }
    if (status == BF_OK && cuts->fir_count == 2) {
        status = bf_convolve_firs(BF_BORROW(cuts->rate, cuts->firs, 1), &cuts->firs[1], error);
    }
    if (status == BF_OK && cuts->fir_count > 0) {
        response->latency += cuts->latency;
        status = bf_convolve_firs(response, &cuts->firs[0], error);
        status = status != BF_OK ? status : check_finite(response, "to be cut", error);
    }
    bf_response_free(cuts);
    return status;
}

// A silent filter has no gain that would do, and is left as it is.
static double normalize(BfResponse* response)
{
    const double energy = bf_response_energy(response);
    const double gain = energy > 0 ? 1 / sqrt(energy) : 1;
    bf_scale_firs(response, gain);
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
        bf_scale_firs(response, pow(10, -*decibels / 20));
    }
    return status;
}

// The steps that are filters and gains, and so can come after the rest.
static BfStatus follow(BfResponse* response, const BfShaping* shaping,
                       const BfShapingContext* context, BfShaped* shaped, BfError* error)
{
    BF_TRY(bf_lend_after(response, error));
    BF_TRY(shaping->match ? match(response, context->match_bias_db, &shaped->match_gain, error)
                          : BF_OK);
    BF_TRY(cut(response, shaping, error));
    BF_TRY(bf_delay_firs(response, bf_ms_to_frames(shaping->predelay_ms, response->rate), error));
    if (shaping->normalize && !shaping->match) {
        shaped->normalize_gain = normalize(response);
    }
    BF_TRY(apply_tone(response, &shaping->tone, error));
    return shaping->headroom ? take_headroom(response, &shaped->headroom_db, error) : BF_OK;
}

static bool lengthens(const BfShaping* shaping)
{
    return shaping->lowcut_hz > 0 || shaping->highcut_hz > 0 || shaping->predelay_ms > 0 ||
           shaping->tone.low_shelf.db != 0 || shaping->tone.high_shelf.db != 0;
}

BfStatus bf_apply_shaping(BfResponse* response, const BfShaping* shaping,
                          const BfShapingContext* context, BfShaped* shaped, BfError* error)
{
    *shaped = (BfShaped){.normalize_gain = 1, .match_gain = 1};
    if (shaping->highcut_hz > 0 && shaping->lowcut_hz >= shaping->highcut_hz) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "the low cut at %g Hz must lie below the high cut at %g Hz",
                       shaping->lowcut_hz, shaping->highcut_hz);
    }
    BF_TRY(arrange(response, shaping, context, shaped, error));
    BF_TRY(lengthens(shaping) && bf_can_part_at_ears(response) ? bf_part_at_ears(response, error)
                                                               : BF_OK);
    const double uncut = bf_response_length(bf_as_played(response));
    const BfStatus status = follow(response, shaping, context, shaped, error);
    bf_return_after(response);
    const double growth = bf_response_length(bf_as_played(response)) - uncut;
    shaped->reach = (uint32_t)fmin(shaped->reach + growth, BF_MAX_TAPS);
    return status;
}
