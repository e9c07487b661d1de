// Linear-phase bands. Each is a difference of low-passes about one centre tap, so neighbours are
// complementary by construction.
#include "dsp/design/bands.h"

#include "dsp/design/taps.h"

#include <math.h>

// The ripples of two edges, or of an edge and its mirror image, may add up, and Kaiser's formulas
// are a few dB out for short windows. What is left is over 100 dB.
#define ATTENUATION_DB 115.0
#define KAISER_BETA (0.1102 * (ATTENUATION_DB - 8.7))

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

BfStatus bf_design_sinc(const BfBands* bands, BfResponse* response, BfError* error)
{
    double side = 0;
    for (size_t e = 0; e < bands->edge_count; ++e) {
        side = fmax(side, reach(bands, e, response->rate));
    }
    for (size_t f = 0; f < bf_bands_filter_count(bands); ++f) {
        float* taps = NULL;
        const BfStatus status = bf_append_filter(response, 2 * side + 1, &taps, error);
        if (status != BF_OK) {
            return status;
        }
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
