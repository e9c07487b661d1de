#include "dsp/design/bands.h"

size_t bf_bands_filter_count(const BfBands* bands)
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
        const BfStatus status = bf_check_edge(hz, response->rate, error);
        if (status != BF_OK) {
            return status;
        }
        if (e > 0 && hz <= bands->edges_hz[e - 1]) {
            return BF_FAIL(error, BF_BAD_ARGUMENT, "cutoffs must rise, but %g Hz follows %g Hz", hz,
                           bands->edges_hz[e - 1]);
        }
    }
    return bands->phase == BF_PHASE_LINEAR ? bf_design_sinc(bands, response, error)
                                           : bf_design_linkwitz_riley(bands, response, error);
}
