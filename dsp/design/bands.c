#include "dsp/design/bands.h"

#include "dsp/design/section.h"
#include "dsp/filter/dft.h"

#include <complex.h>
#include <math.h>

// The ripples of two edges, or of an edge and its mirror image, may add up, and Kaiser's formulas
// are a few dB out for short windows. What is left is over 100 dB.
#define ATTENUATION_DB 115.0
#define KAISER_BETA (0.1102 * (ATTENUATION_DB - 8.7))

// The dropped taps' magnitudes sum to less than this, so no frequency moves by more than -114 dB.
#define DROPPED_GAIN 2e-6
// Time constants of the slowest pole until then, about.
#define TIME_CONSTANTS 18

enum {
    DEFAULT_SLOPE = 120,
    MOST_SECTIONS = BF_MAX_EDGES * BF_MAX_SLOPE / BF_SLOPE_STEP,
};

// --- Linear phase. Each band is a difference of low-passes about one centre tap, so neighbours are
// complementary by construction.

// The transition is narrowed where it would reach 0 Hz, half the rate or the next transition.
static double transition_hz(const BfBands* bands, size_t edge, uint32_t rate)
{
    const double hz = bands->edges_hz[edge];
    const double below = edge > 0 ? hz - bands->edges_hz[edge - 1] : 2 * hz;
    const double above =
        edge + 1 < bands->edge_count ? bands->edges_hz[edge + 1] - hz : rate - 2 * hz;
    return fmin(bands->width_hz > 0 ? bands->width_hz : hz, fmin(below, above));
}

// Taps on each side of the centre.
static double reach(const BfBands* bands, size_t edge, uint32_t rate)
{
    const double radians = 2 * M_PI * transition_hz(bands, edge, rate) / rate;
    return ceil((ATTENUATION_DB - 7.95) / (2.285 * radians) / 2) + 1;
}

static void add_lowpass(float* centre, const BfBands* bands, size_t edge, uint32_t rate,
                        double gain)
{
    const double side = reach(bands, edge, rate);
    const double cutoff = 2 * bands->edges_hz[edge] / rate;
    const double scale = gain / bf_bessel_i0(KAISER_BETA);
    centre[0] += (float)(gain * cutoff);
    for (ptrdiff_t t = 1; t <= (ptrdiff_t)side; ++t) {
        const double x = (double)t;
        const double window = bf_bessel_i0(KAISER_BETA * sqrt(1 - x * x / (side * side)));
        centre[t] += (float)(scale * window * sin(M_PI * cutoff * x) / (M_PI * x));
        centre[-t] = centre[t];
    }
}

// Band 0 lies below the first edge, and band `edge_count` above the last.
static void add_band(float* centre, const BfBands* bands, size_t band, uint32_t rate)
{
    if (band < bands->edge_count) {
        add_lowpass(centre, bands, band, rate, 1);
    } else {
        centre[0] += 1;
    }
    if (band > 0) {
        add_lowpass(centre, bands, band - 1, rate, -1);
    }
}

static BfStatus design_sinc(const BfBands* bands, BfResponse* response, BfError* error)
{
    double side = 0;
    for (size_t e = 0; e < bands->edge_count; ++e) {
        side = fmax(side, reach(bands, e, response->rate));
    }
    for (size_t f = 0; f < bf_bands_fir_count(bands); ++f) {
        float* taps = NULL;
        BF_TRY(bf_append_fir(response, 2 * side + 1, &taps, error));
        float* centre = taps + (size_t)side;
        const bool passes_second = bands->kind == BF_HIGHPASS || bands->kind == BF_BANDPASS;
        add_band(centre, bands, passes_second ? 1 : f, response->rate);
        if (bands->kind == BF_BANDSTOP) {
            add_band(centre, bands, 2, response->rate);
        }
    }
    response->latency += (uint32_t)side;
    return BF_OK;
}

// --- Minimum phase: Butterworth filters, applied twice. Edges are warped.

// A band goes through the high-pass of each edge below it and the low-pass of the edge above, and
// takes on the phase of the edges above that, so that all bands stay in step.
static size_t crossover_sections(const BfBands* bands, const double* edges, unsigned order,
                                 size_t band, BfSection* sections)
{
    // With an odd order the two sides of an edge are in opposite phase, unless one is inverted.
    const double polarity = order % 2 && bands->kind == BF_CROSSOVER ? -1 : 1;
    BfSection* next = sections;
    for (size_t e = 0; e < bands->edge_count; ++e) {
        if (e <= band) {
            const BfSection cut = {edges[e], .high = e < band, .low = e == band};
            next += bf_linkwitz_riley_sections(cut, order, next);
            next[-1].high *= polarity;
            continue;
        }
        for (unsigned pair = 0; pair < order / 2; ++pair) {
            const double damping = bf_butterworth_damping(order, pair);
            *next++ = (BfSection){edges[e], damping, 1, -damping, 1};
        }
        if (order % 2) {
            *next++ = (BfSection){edges[e], 2, -1, 0, 1};
        }
    }
    return (size_t)(next - sections);
}

// A low-pass at 1, with (s^2 + centre^2) / (width s) in place of s, or the reciprocal of that. Each
// pair of its poles becomes two sections, one on either side of the centre.
static size_t two_sided_sections(bool passes, const double* edges, unsigned order,
                                 BfSection* sections)
{
    const double width = edges[1] - edges[0];
    const double centre = sqrt(edges[0] * edges[1]);
    BfSection lowpass[BF_MAX_SLOPE / BF_SLOPE_STEP];
    const size_t count =
        bf_linkwitz_riley_sections((BfSection){.corner = 1, .low = 1}, order, lowpass);
    for (size_t s = 0; s < count; ++s) {
        const double half = lowpass[s].damping / 2;
        const double complex middle = (half + I * sqrt(1 - half * half)) * width / 2;
        const double complex root = middle + csqrt(middle * middle - centre * centre);
        const bool is_real = half == 1;
        const double ratio = is_real ? 1 : cabs(root) / centre;
        const double damping = is_real ? width / centre : 2 * creal(root) / cabs(root);
        for (size_t side = 0; side < 2; ++side) {
            const double corner = side ? centre * ratio : centre / ratio;
            sections[2 * s + side] =
                passes ? (BfSection){corner, damping, .band = width / corner}
                       : (BfSection){corner, damping, 1, 0, pow(centre / corner, 2)};
        }
    }
    return 2 * count;
}

// A first guess, from the edge that is nearest to 0 Hz, to half the rate or to its partner.
static double likely_length(const BfBands* bands, unsigned order, uint32_t rate)
{
    double radians = 1;
    for (size_t e = 0; e < bands->edge_count; ++e) {
        radians = fmin(radians, sin(2 * M_PI * bands->edges_hz[e] / rate));
    }
    if (bands->kind == BF_BANDPASS || bands->kind == BF_BANDSTOP) {
        radians = fmin(radians, M_PI * (bands->edges_hz[1] - bands->edges_hz[0]) / rate);
    }
    return TIME_CONSTANTS / (radians * sin(M_PI / (2 * order)));
}

// A steep band has too many sections to run an impulse through, so its gain is written down bin by
// bin. Taps that outlast the transform wrap around, so it is doubled until they end well inside.
static BfStatus append_band(const BfSection* sections, size_t count, double length, double dropped,
                            BfResponse* response, BfError* error)
{
    BfStatus status = BF_OK;
    for (float* taps = NULL; !taps && status == BF_OK;) {
        BfDft* dft = NULL;
        BF_TRY(bf_check_length(length, error));
        BF_TRY(bf_dft_new((size_t)(length * 1.25), &dft, error));
        for (size_t k = 0; k < dft->bin_count; ++k) {
            const double warped = tan(M_PI * (double)k / (double)dft->size);
            const double complex gain = bf_sections_gain(sections, count, warped);
            dft->bins[k] = (BfComplex){creal(gain), cimag(gain)};
        }
        bf_dft_inverse(dft);
        size_t kept = dft->size;
        for (double sum = 0; kept > 1 && (sum += fabs(dft->samples[kept - 1])) <= dropped;) {
            --kept;
        }
        length = (double)kept;
        if (length * 1.2 < (double)dft->size) {
            status = bf_append_fir(response, length, &taps, error);
        }
        for (size_t t = 0; taps && t < kept; ++t) {
            taps[t] = (float)dft->samples[t];
        }
        bf_dft_free(dft);
    }
    return status;
}

static BfStatus design_linkwitz_riley(const BfBands* bands, BfResponse* response, BfError* error)
{
    const unsigned order = (bands->slope ? bands->slope : DEFAULT_SLOPE) / BF_SLOPE_STEP;
    double edges[BF_MAX_EDGES] = {0};
    for (size_t e = 0; e < bands->edge_count; ++e) {
        edges[e] = bf_warp(bands->edges_hz[e], response->rate);
    }
    for (size_t f = 0; f < bf_bands_fir_count(bands); ++f) {
        BfSection sections[MOST_SECTIONS];
        const size_t count =
            bands->kind == BF_BANDPASS || bands->kind == BF_BANDSTOP
                ? two_sided_sections(bands->kind == BF_BANDPASS, edges, order, sections)
                : crossover_sections(bands, edges, order, bands->kind == BF_HIGHPASS ? 1 : f,
                                     sections);
        BF_TRY(append_band(sections, count, likely_length(bands, order, response->rate),
                           DROPPED_GAIN / (bands->is_precise ? 100 : 1), response, error));
    }
    return BF_OK;
}

size_t bf_bands_fir_count(const BfBands* bands)
{
    return bands->kind == BF_CROSSOVER ? bands->edge_count + 1 : 1;
}

BfStatus bf_check_edge(double hz, uint32_t rate, BfError* error)
{
    if (!(hz >= BF_LOWEST_EDGE_HZ && hz < rate / 2.0)) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "a cutoff of %g Hz is out of range: it must be at least %g Hz, and under "
                       "half the sample rate of %u Hz",
                       hz, BF_LOWEST_EDGE_HZ, rate);
    }
    return BF_OK;
}

BfStatus bf_design_bands(const BfBands* bands, BfResponse* response, BfError* error)
{
    for (size_t e = 0; e < bands->edge_count; ++e) {
        const double hz = bands->edges_hz[e];
        BF_TRY(bf_check_edge(hz, response->rate, error));
        if (e > 0 && hz <= bands->edges_hz[e - 1]) {
            return BF_FAIL(error, BF_BAD_ARGUMENT, "cutoffs must rise, but %g Hz follows %g Hz", hz,
                           bands->edges_hz[e - 1]);
        }
    }
    return bands->phase == BF_PHASE_LINEAR ? design_sinc(bands, response, error)
                                           : design_linkwitz_riley(bands, response, error);
}
