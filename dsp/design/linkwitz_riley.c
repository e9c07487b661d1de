// Minimum-phase bands: Butterworth filters squared, through the bilinear transform. Their response
// is written down bin by bin and transformed to taps, which end where they no longer matter.
#include "dsp/design/bands.h"

#include "dsp/design/section.h"
#include "dsp/design/taps.h"
#include "dsp/filter/dft.h"

#include <math.h>

// The dropped taps' magnitudes sum to less than this, so no frequency moves by more than -114 dB.
#define DROPPED_GAIN 2e-6
// Time constants of the slowest pole until then, about.
#define TIME_CONSTANTS 18
// How far from the cutoff the prototype is followed. Any further and its powers overflow.
#define FARTHEST 1e6

enum {
    DEFAULT_SLOPE = 120,
};

typedef struct {
    const BfBands* bands;
    unsigned order;                                   // of the Butterworth filter
    double damping[BF_MAX_SLOPE / BF_SLOPE_STEP / 2]; // of each pair of its poles
    double edges[BF_MAX_EDGES];                       // warped: tan(pi hz / rate)
} Design;

// The low-pass prototype at `x` times its cutoff. Every other shape is this at another x.
static BfComplex prototype(const Design* design, double x)
{
    x = fabs(x) < FARTHEST ? x : copysign(FARTHEST, x);
    BfComplex poles = {1, design->order % 2 ? x : 0};
    for (unsigned k = 0; k < design->order / 2; ++k) {
        poles = bf_complex_product(poles, (BfComplex){1 - x * x, design->damping[k] * x});
    }
    const double power = bf_complex_power(poles);
    const BfComplex butterworth = {poles.re / power, -poles.im / power};
    return bf_complex_product(butterworth, butterworth);
}

// A band goes through the high-pass of each edge below it and the low-pass of the edge above, and
// takes on the phase of the edges above that, so that all bands stay in step.
static BfComplex crossover_band(const Design* design, size_t band, double warped)
{
    // With an odd order the two sides of an edge are in opposite phase, unless one is inverted.
    const double polarity = design->order % 2 ? -1 : 1;
    BfComplex gain = {1, 0};
    for (size_t e = 0; e < design->bands->edge_count; ++e) {
        const double x = warped / design->edges[e];
        const BfComplex low = e >= band ? prototype(design, x) : (BfComplex){0, 0};
        const BfComplex high = e != band ? prototype(design, -1 / x) : (BfComplex){0, 0};
        gain = bf_complex_product(
            gain, (BfComplex){low.re + polarity * high.re, low.im + polarity * high.im});
    }
    return gain;
}

static BfComplex gain_at(const Design* design, size_t band, double warped)
{
    const double* edges = design->edges;
    const BfBandKind kind = design->bands->kind;
    if (kind == BF_CROSSOVER) {
        return crossover_band(design, band, warped);
    }
    const double x = design->bands->edge_count == 1
                         ? warped / edges[0]
                         : (warped - edges[0] * edges[1] / warped) / (edges[1] - edges[0]);
    return prototype(design, kind == BF_LOWPASS || kind == BF_BANDPASS ? x : -1 / x);
}

// A first guess, from the edge that is nearest to 0 Hz, to half the rate or to its partner.
static double likely_length(const Design* design, uint32_t rate)
{
    const BfBands* bands = design->bands;
    double radians = 1;
    for (size_t e = 0; e < bands->edge_count; ++e) {
        radians = fmin(radians, sin(2 * M_PI * bands->edges_hz[e] / rate));
    }
    if (bands->kind == BF_BANDPASS || bands->kind == BF_BANDSTOP) {
        radians = fmin(radians, M_PI * (bands->edges_hz[1] - bands->edges_hz[0]) / rate);
    }
    return TIME_CONSTANTS / (radians * sin(M_PI / (2 * design->order)));
}

// Leaves the taps in the transform's samples, and returns how many matter.
static size_t render(const Design* design, size_t band, BfDft* dft)
{
    for (size_t k = 0; k < dft->bin_count; ++k) {
        // A hair above 0 Hz, where the high-pass would divide by zero.
        const double warped = fmax(tan(M_PI * (double)k / (double)dft->size), 1e-20);
        dft->bins[k] = gain_at(design, band, warped);
    }
    bf_dft_inverse(dft);
    size_t length = dft->size;
    for (double dropped = 0; length > 1; --length) {
        dropped += fabs(dft->samples[length - 1]);
        if (dropped > DROPPED_GAIN / (design->bands->is_precise ? 100 : 1)) {
            break;
        }
    }
    return length;
}

// Taps that outlast the transform wrap around, so it is doubled until they end well inside.
static BfStatus append_band(const Design* design, size_t band, BfResponse* response, BfError* error)
{
    double length = likely_length(design, response->rate);
    BfStatus status = BF_OK;
    for (bool is_done = false; !is_done && status == BF_OK;) {
        BfDft* dft = NULL;
        status = bf_check_length(length, error);
        if (status == BF_OK) {
            status = bf_dft_new((size_t)(length * 1.25), &dft, error);
        }
        if (status != BF_OK) {
            return status;
        }
        length = (double)render(design, band, dft);
        is_done = length * 1.2 < (double)dft->size;
        if (is_done) {
            status = bf_append_samples(response, dft->samples, (size_t)length, error);
        }
        bf_dft_free(dft);
    }
    return status;
}

BfStatus bf_design_linkwitz_riley(const BfBands* bands, BfResponse* response, BfError* error)
{
    Design design = {bands, .order = (bands->slope ? bands->slope : DEFAULT_SLOPE) / BF_SLOPE_STEP};
    for (unsigned k = 0; k < design.order / 2; ++k) {
        design.damping[k] = bf_butterworth_damping(design.order, k);
    }
    for (size_t e = 0; e < bands->edge_count; ++e) {
        design.edges[e] = tan(M_PI * bands->edges_hz[e] / response->rate);
    }
    BfStatus status = BF_OK;
    for (size_t band = 0; band < bf_bands_filter_count(bands) && status == BF_OK; ++band) {
        status = append_band(&design, band, response, error);
    }
    return status;
}
