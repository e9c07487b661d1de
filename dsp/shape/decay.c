#include "dsp/shape/decay.h"

#include "dsp/base/memory.h"
#include "dsp/design/edits.h"
#include "dsp/design/taps.h"
#include "dsp/filter/dft.h"

#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

// --- How a sound dies away, smoothed to a few straight lines in dB, and without its noise floor.

#define ENVELOPE_STEP 16U // frames in each of the energies that an envelope is fitted to
#define MOST_KNOTS 32U

// Times are in frames. Each knot is the mean level of a window, and the windows follow each other.
typedef struct {
    size_t knot_count; // 0 where there is no decay to be found, else at least 2
    double levels[MOST_KNOTS];
    double first_knot;
    double window; // at first, the time to fall by 10 dB
    double start;  // where the decay begins
    double end;    // where it sinks into noise, or is about to be cut off
} Envelope;

// The part of the sound that is taken for its noise floor: late, but before a fade at the end.
#define FLOOR_FROM 0.7
#define FLOOR_TO 0.9
#define LEAST_OVER_FLOOR 4.0 // 6 dB
#define LEAST_FALL 1.4       // from one window to the next: 1.5 dB
#define MOST_FALL 1e8        // from the first: any lower is the rounding of the taps

enum {
    LEAST_WINDOWS = 4,
};

static double mean_between(const double* energies, size_t first, size_t end)
{
    double sum = 0;
    for (size_t s = first; s < end; ++s) {
        sum += energies[s];
    }
    return end > first ? sum / (double)(end - first) : 0;
}

// The step by which all but `db` of the energy over the floor has passed.
static size_t step_at(const double* energies, size_t first, size_t count, double floor, double db)
{
    double total = 0;
    double sum = 0;
    for (size_t s = first; s < count; ++s) {
        sum += energies[s] - floor;
        total = fmax(total, sum);
    }
    double left = total * (1 - pow(10, db / 10));
    while (first < count && left > 0) {
        left -= energies[first++] - floor;
    }
    return first;
}

// Fits what follows the frame `start`, in `count` energies.
static Envelope fit_envelope(const double* energies, size_t count, size_t start)
{
    const size_t first = start / ENVELOPE_STEP + 1;
    if (first >= count) {
        return (Envelope){0};
    }
    const double span = (double)(count - first);
    const double floor = mean_between(energies, first + (size_t)(FLOOR_FROM * span),
                                      first + (size_t)(FLOOR_TO * span));
    size_t from = step_at(energies, first, count, floor, -5);
    size_t window = step_at(energies, first, count, floor, -15) - from + 1;
    double least = LEAST_OVER_FLOOR * floor;
    // A sound that is cut off long before it has died away has no floor.
    if (window > (count - first) / LEAST_WINDOWS + 1) {
        from = first;
        window = (count - first) / LEAST_WINDOWS + 1;
        least = 0;
    }

    Envelope envelope = {.window = (double)window * ENVELOPE_STEP};
    double most = INFINITY;
    size_t end = from;
    for (; envelope.knot_count < MOST_KNOTS && end + window <= count; end += window) {
        const double power = mean_between(energies, end, end + window);
        if (power <= least || power > most) {
            break;
        }
        envelope.levels[envelope.knot_count++] = log(power);
        least = fmax(least, power / MOST_FALL);
        most = power / LEAST_FALL;
    }
    if (envelope.knot_count < 2) {
        return (Envelope){0};
    }
    envelope.first_knot = (double)from * ENVELOPE_STEP + envelope.window / 2;
    envelope.start = fmax((double)start, envelope.first_knot - envelope.window);
    envelope.end = (double)end * ENVELOPE_STEP;
    return envelope;
}

// The natural logarithm of the power at any frame. Past the end it keeps its mean slope.
static double envelope_at(const Envelope* envelope, double frame)
{
    const double* levels = envelope->levels;
    const size_t last = envelope->knot_count - 1;
    const double place = (frame - envelope->first_knot) / envelope->window;
    if (place >= (double)last) {
        return levels[last] + (place - (double)last) * (levels[last] - levels[0]) / (double)last;
    }
    const size_t knot = place > 0 ? (size_t)place : 0;
    return levels[knot] + (place - (double)knot) * (levels[knot + 1] - levels[knot]);
}

// --- A response split into bands of an octave or half of one, which sum to it again, with the
// envelope of each.

#define OCTAVE_COUNT 11U

// An envelope is that of all filters together, from just after the direct sound.
struct BfOctaves {
    BfResponse* bands[OCTAVE_COUNT]; // each has the response's filters, in zero phase
    Envelope envelopes[OCTAVE_COUNT];
    Envelope whole;
    uint32_t start; // the frame after the direct sound
};

#define DIRECT_SHARE 0.1 // -20 dB
#define DIRECT_MS 2.5
#define RINGING_SECONDS 0.1 // of the lowest band, which must not wrap around onto the tail

// The bands' centres. The outer bands take in all beyond them. In the treble, where air makes the
// decay change fastest with frequency, they are half octaves.
static const double octave_hz[OCTAVE_COUNT] = {125,  250,  500,  1000,  2000, 2800,
                                               4000, 5600, 8000, 11200, 16000};

// Each band falls to nothing at its neighbours' centres.
static double band_gain(size_t band, double hz)
{
    const double centre = octave_hz[band];
    const size_t next = hz < centre ? band - 1 : band + 1;
    return next < OCTAVE_COUNT ? bf_fade_out((hz - centre) / (octave_hz[next] - centre)) : 1;
}

static void split_filter(BfOctaves* octaves, const BfResponse* response, uint32_t f, BfDft* dft)
{
    const BfFir* fir = &response->firs[f];
    const double bin_hz = response->rate / (double)dft->size;
    bf_dft_forward_taps(dft, fir->taps, fir->length);
    bf_dft_keep(dft);
    for (size_t b = 0; b < OCTAVE_COUNT; ++b) {
        for (size_t k = 0; k < dft->bin_count; ++k) {
            const double gain = band_gain(b, (double)k * bin_hz);
            dft->bins[k] = (BfComplex){gain * dft->kept[k].re, gain * dft->kept[k].im};
        }
        bf_dft_inverse(dft);
        float* taps = octaves->bands[b]->firs[f].taps;
        for (uint32_t t = 0; t < fir->length; ++t) {
            taps[t] = (float)dft->samples[t];
        }
    }
}

// `energies` has room for `count`, and is only scratch.
static Envelope envelope_of(const BfResponse* response, uint32_t start, double* energies,
                            size_t count)
{
    memset(energies, 0, count * sizeof *energies);
    for (uint32_t f = 0; f < response->fir_count; ++f) {
        const BfFir fir = response->firs[f];
        for (uint32_t t = 0; t < fir.length; ++t) {
            energies[t / ENVELOPE_STEP] += (double)fir.taps[t] * fir.taps[t];
        }
    }
    return fit_envelope(energies, count, start);
}

// Takes the response's memory, and a transform of the whole of it, for each band.
static BfStatus split_into_octaves(BfOctaves* octaves, const BfResponse* response, BfError* error)
{
    uint64_t taps = 0;
    size_t length = 0;
    for (uint32_t f = 0; f < response->fir_count; ++f) {
        taps += response->firs[f].length;
        length = response->firs[f].length > length ? response->firs[f].length : length;
    }
    BfStatus status =
        bf_memory_check(taps * OCTAVE_COUNT * sizeof(float), "a change of decay", error);
    for (size_t b = 0; status == BF_OK && b < OCTAVE_COUNT; ++b) {
        status = bf_response_copy(response, &octaves->bands[b], error);
    }
    BfDft* dft = NULL;
    if (status == BF_OK) {
        status = bf_dft_new(length + (size_t)(RINGING_SECONDS * response->rate), &dft, error);
    }
    if (status != BF_OK) {
        return status;
    }
    for (uint32_t f = 0; f < response->fir_count; ++f) {
        split_filter(octaves, response, f, dft);
    }
    const double direct = fmax(bf_response_onset(response, DIRECT_SHARE), response->latency);
    octaves->start = (uint32_t)(direct + bf_ms_to_frames(DIRECT_MS, response->rate));
    const size_t steps = length / ENVELOPE_STEP + 1;
    octaves->whole = envelope_of(response, octaves->start, dft->samples, steps);
    for (size_t b = 0; b < OCTAVE_COUNT; ++b) {
        octaves->envelopes[b] = envelope_of(octaves->bands[b], octaves->start, dft->samples, steps);
    }
    bf_dft_free(dft);
    return BF_OK;
}

void bf_octaves_free(BfOctaves* octaves)
{
    for (size_t b = 0; octaves && b < OCTAVE_COUNT; ++b) {
        bf_response_free(octaves->bands[b]);
    }
    free(octaves);
}

// --- Each octave gets the gain that turns its envelope into the same envelope on a slower or a
// faster clock. A slower one would go on to raise the noise floor, and then run out of taps. So
// before the envelope ends the gain returns to 1, and what the longer tail lacks from there on is
// added as grains of the last clean stretch.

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
    const Envelope* envelope;
    double factor;
} Band;

// A stretch of the new taps, and where in the band it comes from.
typedef struct {
    uint32_t first;
    uint32_t end;
    uint32_t shift; // 0 for the band in its own place, else a grain from this much earlier
} Piece;

static double grain_length(const Envelope* envelope)
{
    return (envelope->end - envelope->start) / 2;
}

static double wanted_level(const Band* band, double frame)
{
    const double start = band->envelope->start;
    return envelope_at(band->envelope, start + (frame - start) / band->factor);
}

// Less the gain of 1 that the band already has in the taps.
static double gain_in_place(const Band* band, double frame)
{
    const Envelope* envelope = band->envelope;
    const double power = exp(wanted_level(band, frame) - envelope_at(envelope, frame));
    const double left = (envelope->end - frame) / (grain_length(envelope) / 2);
    const double share = band->factor < 1 ? 1 : bf_fade_out(1 - left);
    return sqrt(1 + share * (power - 1)) - 1;
}

// Grains overlap by half, and the powers of two neighbours sum to what is lacking.
static double gain_of_grain(const Band* band, Piece grain, double frame)
{
    const double source = envelope_at(band->envelope, frame - grain.shift);
    const double lacking =
        exp(wanted_level(band, frame) - source) - exp(envelope_at(band->envelope, frame) - source);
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
    const uint32_t ramp = (uint32_t)fmax(ENVELOPE_STEP, band->envelope->window / RAMPS_IN_WINDOW);
    double gain = 0;
    for (uint32_t first = piece.first, end = 0; first < piece.end; first = end) {
        end = first + ramp < piece.end ? first + ramp : piece.end;
        const double next =
            piece.shift ? gain_of_grain(band, piece, end) : gain_in_place(band, end);
        for (uint32_t f = 0; f < response->fir_count; ++f) {
            const BfFir to = response->firs[f];
            const BfFir from = band->taps->firs[f];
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
    const Envelope* envelope = band->envelope;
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
    const Envelope* envelope = band->envelope;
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
static BfStatus resize(BfResponse* response, BfFir* fir, uint32_t start, double growth,
                       BfError* error)
{
    const double tail = fmax(0, (double)fir->length - start);
    const double length = fir->length - tail + ceil(tail * growth);
    BF_TRY(bf_check_length(length, error));
    if (length > fir->length) {
        float* taps = calloc((size_t)length, sizeof *taps);
        if (!taps) {
            return BF_FAIL_MEMORY(error);
        }
        memcpy(taps, fir->taps, fir->length * sizeof *taps);
        bf_response_replace(response, fir, (BfFir){taps, (uint32_t)length});
    }
    fir->length = (uint32_t)length;
    return BF_OK;
}

BfStatus bf_change_decay(BfResponse* response, BfOctaves** known, double factor, double high_factor,
                         BfError* error)
{
    if (!*known) {
        BfOctaves* made = calloc(1, sizeof *made);
        const BfStatus status =
            made ? split_into_octaves(made, response, error) : BF_FAIL_MEMORY(error);
        if (status != BF_OK) {
            bf_octaves_free(made);
            return status;
        }
        *known = made;
    }
    const BfOctaves* octaves = *known;
    // With no envelope to follow, a shorter filter would only be cut off.
    const double growth =
        octaves->whole.knot_count ? fmin(factor * fmax(1, high_factor), BF_MOST_DECAY) : 1;
    uint32_t length = 0;
    for (uint32_t f = 0; f < response->fir_count; ++f) {
        BfFir* fir = &response->firs[f];
        BF_TRY(resize(response, fir, octaves->start, growth, error));
        length = fir->length > length ? fir->length : length;
    }
    for (size_t b = 0; b < OCTAVE_COUNT; ++b) {
        const double height = log2(octave_hz[b] / HIGH_FROM_HZ) / HIGH_OCTAVES;
        Band band = {octaves->bands[b], &octaves->envelopes[b],
                     factor * pow(high_factor, fmin(fmax(height, 0), 1))};
        // A band of nothing but noise is shortened with the rest, and never raised.
        if (!band.envelope->knot_count && band.factor < 1) {
            band.envelope = &octaves->whole;
        }
        change_band(response, &band, length);
    }
    for (uint32_t f = 0; f < response->fir_count; ++f) {
        BfFir* fir = &response->firs[f];
        const double change = fabs((double)fir->length - octaves->bands[0]->firs[f].length);
        const double tail = fmax(0, (double)fir->length - octaves->start);
        bf_end_filter(fir, fir->length, (uint32_t)fmin(change, FADED_SHARE * tail));
    }
    bf_drop_trailing_zeros(response);
    return BF_OK;
}
