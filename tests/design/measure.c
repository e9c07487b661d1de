#include "tests/design/measure.h"

#include "tests/support/suite.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

enum {
    PROBES_AT_EACH_END = 40,
};

BfStatus try_design(const char* line, BfDesignTarget target, BfResponse** response, BfError* error)
{
    BfDesigned designed;
    const BfStatus status = bf_design_command(bf_span_of(line), target, &designed, error);
    *response = designed.response;
    return status;
}

BfResponse* design(uint32_t rate, const char* format, ...)
{
    char line[4096];
    va_list values;
    va_start(values, format);
    vsnprintf(line, sizeof line, format, values);
    va_end(values);
    BfError error;
    BfResponse* response = NULL;
    assert_ok(try_design(line, (BfDesignTarget){rate, 1, 0, .finder = NULL}, &response, &error),
              error);
    return response;
}

double complex gain_at(const BfFir* fir, uint32_t rate, double hz)
{
    const double complex step = cexp(-2 * M_PI * hz / rate * (double complex)I);
    double complex gain = 0;
    for (uint32_t t = fir->length; t > 0; --t) {
        gain = gain * step + fir->taps[t - 1];
    }
    return gain;
}

double db_at(const BfFir* fir, uint32_t rate, double hz)
{
    return 20 * log10(cabs(gain_at(fir, rate, hz)));
}

double worst_error(const BfFir* fir, uint32_t rate, double level, double low, double high)
{
    const double ripple_hz = (double)rate / fir->length;
    double worst = 0;
    for (int p = 0; p < PROBES_AT_EACH_END && low <= high; ++p) {
        const double near = fmin(p * ripple_hz / 10, high - low);
        const double far = (high - low) * pow((p + 1.0) / PROBES_AT_EACH_END, 3);
        const double probes[] = {low + near, high - near, low + far};
        for (size_t k = 0; k < 3; ++k) {
            worst = fmax(worst, fabs(cabs(gain_at(fir, rate, probes[k])) - level));
        }
    }
    return worst;
}
