// Each octave gets the gain that turns its envelope into the same envelope on a slower or a faster
// clock. A slower one would go on to raise the noise floor, and then run out of taps. So before the
// envelope ends the gain returns to 1, and what the longer tail lacks from there on is added as
// grains of the last clean stretch.
#include "dsp/shape/decay.h"

#include "dsp/design/edits.h"
#include "dsp/design/taps.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define HIGH_FROM_HZ 1000.0
#define HIGH_OCTAVES 2.0          // until the highs' factor counts in full
#define FADED_SHARE 0.05          // of the new length
#define GRAINS_RANGE (8 * M_LN10) // grains go on to 80 dB under the envelope's first knot
#define RAMPS_IN_WINDOW 32 // gains are straight between so many points in an envelope's window
// Neighbouring octaves overlap. As grains from different places they sum to 3/4 of their power.
#define GRAIN_POWER (4.0 / 3)
#define GOLDEN_RATIO 0.618034

typedef struct {
    const BfResponse* taps;
    const BfEnvelope* envelope;
    double factor;
} Band;

// A stretch of the new taps, and where in the band it comes from.
typedef struct {
    uint32_t first;
    uint32_t end;
    uint32_t shift; // 0 for the band in its own place, else a grain from this much earlier
} Piece;

static double grain_length(const BfEnvelope* envelope)
{
    return (envelope->end - envelope->start) / 2;
}

static double wanted_level(const Band* band, double frame)
{
    const double start = band->envelope->start;
    return bf_envelope_at(band->envelope, start + (frame - start) / band->factor);
}

// Less the gain of 1 that the band already has in the taps.
static double gain_in_place(const Band* band, double frame)
{
    const BfEnvelope* envelope = band->envelope;
    const double power = exp(wanted_level(band, frame) - bf_envelope_at(envelope, frame));
    const double left = (envelope->end - frame) / (grain_length(envelope) / 2);
    const double share = band->factor < 1 ? 1 : bf_fade_out(1 - left);
    return sqrt(1 + share * (power - 1)) - 1;
}

// Grains overlap by half, and the powers of two neighbours sum to what is lacking.
static double gain_of_grain(const Band* band, Piece grain, double frame)
{
    const double source = bf_envelope_at(band->envelope, frame - grain.shift);
    const double lacking = exp(wanted_level(band, frame) - source) -
                           exp(bf_envelope_at(band->envelope, frame) - source);
    return sin(M_PI * (frame - grain.first) / (grain.end - grain.first)) *
           sqrt(GRAIN_POWER * fmax(0, lacking));
}

static void add_ramp(float* restrict to, const float* restrict from, int count, float gain,
                     float slope)
{
    for (int t = 0; t < count; ++t) {
        to[t] += (gain + slope * (float)t) * from[t];
    }
}

static void add_piece(BfResponse* response, const Band* band, Piece piece)
{
    const uint32_t ramp =
        (uint32_t)fmax(BF_ENVELOPE_STEP, band->envelope->window / RAMPS_IN_WINDOW);
    double gain = 0;
    for (uint32_t first = piece.first, end = 0; first < piece.end; first = end) {
        end = first + ramp < piece.end ? first + ramp : piece.end;
        const double next =
            piece.shift ? gain_of_grain(band, piece, end) : gain_in_place(band, end);
        for (uint32_t f = 0; f < response->filter_count; ++f) {
            const BfFilter to = response->filters[f];
            const BfFilter from = band->taps->filters[f];
            const double count = fmin(fmin(end, to.length), from.length + piece.shift) - first;
            if (count > 0) {
                add_ramp(to.taps + first, from.taps + (first - piece.shift), (int)count,
                         (float)gain, (float)((next - gain) / (end - first)));
            }
        }

        gain = next;
    }
}

// Each grain starts at another place, so that the tail has no period.
static void add_grains(BfResponse* response, const Band* band, uint32_t length)
{
    const BfEnvelope* envelope = band->envelope;
    const uint32_t hop = (uint32_t)(grain_length(envelope) / 2);
    const uint32_t from = (uint32_t)envelope->end - hop;
    for (uint32_t g = 0, first = from; first < length; ++g, first += hop) {
        if (envelope->levels[0] - wanted_level(band, first) > GRAINS_RANGE) {
            return;
        }
        const uint32_t earlier = (uint32_t)(fmod(g * GOLDEN_RATIO, 1) * hop / 2);
        add_piece(response, band, (Piece){first, first + 2 * hop, first - from + hop + earlier});
    }
}

static void change_band(BfResponse* response, const Band* band, uint32_t length)
{
    const BfEnvelope* envelope = band->envelope;
    if (!envelope->knot_count || band->factor == 1) {
        return;
    }
    const uint32_t end = band->factor < 1 ? length : (uint32_t)envelope->end;
    add_piece(response, band, (Piece){(uint32_t)envelope->start, end, 0});
    if (band->factor > 1) {
        add_grains(response, band, length);
    }
}

// What follows `start` becomes `growth` times as long, by zeros or by a cut.
static BfStatus resize(BfResponse* response, BfFilter* filter, uint32_t start, double growth,
                       BfError* error)
{
    const double tail = fmax(0, (double)filter->length - start);
    const double length = filter->length - tail + ceil(tail * growth);
    const BfStatus status = bf_check_length(length, error);
    if (status != BF_OK) {
        return status;
    }
    if (length > filter->length) {
        float* taps = calloc((size_t)length, sizeof *taps);
        if (!taps) {
            return BF_FAIL_MEMORY(error);
        }
        memcpy(taps, filter->taps, filter->length * sizeof *taps);
        bf_response_replace(response, filter, (BfFilter){taps, (uint32_t)length});
    }
    filter->length = (uint32_t)length;
    return BF_OK;
}

BfStatus bf_change_decay(BfResponse* response, const BfOctaves* octaves, double factor,
                         double high_factor, BfError* error)
{
    // With no envelope to follow, a shorter filter would only be cut off.
    const double growth =
        octaves->whole.knot_count ? fmin(factor * fmax(1, high_factor), BF_MOST_DECAY) : 1;
    uint32_t length = 0;
    for (uint32_t f = 0; f < response->filter_count; ++f) {
        BfFilter* filter = &response->filters[f];
        const BfStatus status = resize(response, filter, octaves->start, growth, error);
        if (status != BF_OK) {
            return status;
        }
        length = filter->length > length ? filter->length : length;
    }
    for (size_t b = 0; b < BF_OCTAVE_COUNT; ++b) {
        const double height = log2(bf_octave_hz[b] / HIGH_FROM_HZ) / HIGH_OCTAVES;
        Band band = {octaves->bands[b], &octaves->envelopes[b],
                     factor * pow(high_factor, fmin(fmax(height, 0), 1))};
        // A band of nothing but noise is shortened with the rest, and never raised.
        if (!band.envelope->knot_count && band.factor < 1) {
            band.envelope = &octaves->whole;
        }
        change_band(response, &band, length);
    }
    for (uint32_t f = 0; f < response->filter_count; ++f) {
        BfFilter* filter = &response->filters[f];
        const double change = fabs((double)filter->length - octaves->bands[0]->filters[f].length);
        const double tail = fmax(0, (double)filter->length - octaves->start);
        bf_end_filter(filter, filter->length, (uint32_t)fmin(change, FADED_SHARE * tail));
    }
    bf_drop_trailing_zeros(response);
    return BF_OK;
}
