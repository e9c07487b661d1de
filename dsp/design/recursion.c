#include "dsp/design/recursion.h"

#include "dsp/base/limits.h"
#include "dsp/design/taps.h"

#include <math.h>
#include <string.h>

#define FIRST_STRETCH 256U // taps; longer than any order
#define LEFT_OVER 1e-8     // of the sum of the taps' magnitudes

// Schur and Cohn's test: each step lowers the order, and its reflection must be under 1.
BfStatus bf_check_stable(const BfCoefficients* filter, BfError* error)
{
    double a[BF_MAX_ORDER + 1];
    memcpy(a, filter->a, sizeof a);
    bool is_stable = a[0] != 0;
    for (uint32_t order = filter->order; order && is_stable; --order) {
        const double reflection = a[order] / a[0];
        is_stable = fabs(reflection) < 1;
        for (uint32_t k = 0; 2 * k <= order; ++k) {
            const double early = a[k];
            const double late = a[order - k];
            a[k] = early - reflection * late;
            a[order - k] = late - reflection * early;
        }
    }
    return is_stable ? BF_OK
                     : BF_FAIL(error, BF_BAD_FILE,
                               "the filter is unstable: its sound would never die away");
}

// The bilinear transform, backwards.
BfSection bf_section_of_biquad(const BfCoefficients* filter)
{
    const double* a = filter->a;
    const double* b = filter->b;
    const double top = a[0] - a[1] + a[2];
    const double bottom = a[0] + a[1] + a[2];
    const double corner = sqrt(bottom / top);
    return (BfSection){corner, 2 * (a[0] - a[2]) / (top * corner), (b[0] - b[1] + b[2]) / top,
                       2 * (b[0] - b[2]) / (top * corner), (b[0] + b[1] + b[2]) / bottom};
}

typedef struct {
    const BfCoefficients* filter;
    double state[BF_MAX_ORDER + 1];
} Running;

static double next_tap(Running* running, double x)
{
    const BfCoefficients* filter = running->filter;
    const double y = (filter->b[0] * x + running->state[0]) / filter->a[0];
    for (uint32_t k = 1; k <= filter->order; ++k) {
        running->state[k - 1] = running->state[k] + filter->b[k] * x - filter->a[k] * y;
    }
    return y;
}

// Goes on until a quarter of the taps so far adds nothing. Past the limit if they never end.
static uint32_t ring_length(const BfCoefficients* filter)
{
    Running running = {.filter = filter};
    double sum = 0;
    uint32_t length = 0;
    for (uint32_t end = FIRST_STRETCH; length <= BF_MAX_TAPS; end += end / 4 + BF_MAX_ORDER) {
        const uint32_t start = length;
        double stretch = 0;
        for (; length < end; ++length) {
            stretch += fabs(next_tap(&running, length == 0));
        }
        sum += stretch;
        if (stretch <= LEFT_OVER * sum) {
            return start ? start : 1;
        }
    }
    return length;
}

BfStatus bf_design_recursion(const BfCoefficients* filter, BfResponse* response, BfError* error)
{
    const uint32_t length = ring_length(filter);
    if (length > BF_MAX_TAPS) {
        return BF_FAIL(error, BF_OVER_LIMIT, "the filter would ring for over the limit of %u taps",
                       BF_MAX_TAPS);
    }
    float* taps = NULL;
    BF_TRY(bf_append_fir(response, length, &taps, error));
    Running running = {.filter = filter};
    for (uint32_t t = 0; t < length; ++t) {
        taps[t] = (float)next_tap(&running, t == 0);
    }
    return BF_OK;
}
