#include "dsp/design/parametric.h"

#include <math.h>

static BfSection section_of(const BfEqBand* band, uint32_t rate)
{
    const double corner = bf_warp(band->hz, rate);
    const double damping = 1 / band->q;
    const double root = pow(10, band->db / 40);
    switch (band->kind) {
    case BF_EQ_PEAK:
        return (BfSection){corner, damping / root, 1, damping * root, 1};
    case BF_EQ_LOW_SHELF:
        return bf_low_shelf(band->hz, band->db, band->q, rate);
    case BF_EQ_HIGH_SHELF:
        return bf_high_shelf(band->hz, band->db, band->q, rate);
    case BF_EQ_LOWPASS:
        return (BfSection){corner, damping, 0, 0, 1};
    case BF_EQ_HIGHPASS:
        return (BfSection){corner, damping, 1, 0, 0};
    case BF_EQ_BANDPASS:
        return (BfSection){corner, damping, 0, damping, 0};
    case BF_EQ_NOTCH:
        return (BfSection){corner, damping, 1, 0, 1};
    case BF_EQ_ALLPASS:
        return (BfSection){corner, damping, 1, -damping, 1};
    case BF_EQ_FIRST_ORDER_LOWPASS: // with s + 1 above and below
        return (BfSection){corner, 2, 0, 1, 1};
    default:
        return (BfSection){corner, 2, 1, 1, 0};
    }
}

BfStatus bf_section_of_band(const BfEqBand* band, uint32_t rate, BfSection* section, BfError* error)
{
    if (!(band->hz < rate / 2.0)) {
        return BF_FAIL(error, BF_BAD_FILE, "%g Hz is not under half the sample rate of %u Hz",
                       band->hz, rate);
    }
    *section = section_of(band, rate);
    return BF_OK;
}

BfStatus bf_design_parametric(const BfEqBand* bands, size_t count, BfResponse* response,
                              BfError* error)
{
    BfSection sections[BF_MAX_EQ_BANDS];
    for (size_t b = 0; b < count; ++b) {
        BF_TRY(bf_section_of_band(&bands[b], response->rate, &sections[b], error));
    }
    return bf_design_sections(sections, count, response, error);
}

size_t bf_butterworth_bands(bool is_highpass, double hz, unsigned order, BfEqBand* bands)
{
    for (unsigned pair = 0; pair < order / 2; ++pair) {
        bands[pair] = (BfEqBand){is_highpass ? BF_EQ_HIGHPASS : BF_EQ_LOWPASS, hz, 0,
                                 1 / bf_butterworth_damping(order, pair)};
    }
    if (order % 2) {
        bands[order / 2] = (BfEqBand){
            is_highpass ? BF_EQ_FIRST_ORDER_HIGHPASS : BF_EQ_FIRST_ORDER_LOWPASS, hz, 0, 1};
    }
    return (order + 1) / 2;
}
