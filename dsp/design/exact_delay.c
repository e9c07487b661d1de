#include "dsp/design/exact_delay.h"

#include "dsp/design/taps.h"

#include <math.h>

#define KAISER_BETA 13.8
// A part of a frame that moves no frequency by -130 dB.
#define NEGLIGIBLE 1e-7

enum {
    LEAD = 47,
    TAPS = 2 * (LEAD + 1),
};

BfStatus bf_delay_exactly(BfResponse* response, double frames, BfError* error)
{
    if (fabs(frames - round(frames)) < NEGLIGIBLE) {
        return bf_delay_filters(response, round(frames), error);
    }
    const double whole = floor(frames);
    float sinc[TAPS];
    for (int t = 0; t < TAPS; ++t) {
        const double x = t - LEAD - (frames - whole);
        const double place = x / (LEAD + 1);
        sinc[t] = (float)(sin(M_PI * x) / (M_PI * x) *
                          bf_bessel_i0(KAISER_BETA * sqrt(1 - place * place)) /
                          bf_bessel_i0(KAISER_BETA));
    }
    response->latency += (uint32_t)fmax(0, LEAD - whole);
    const BfStatus status = bf_convolve_filters(response, &(BfFilter){sinc, TAPS}, error);
    return status != BF_OK ? status : bf_delay_filters(response, fmax(0, whole - LEAD), error);
}
