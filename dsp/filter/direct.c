#include "dsp/filter/direct.h"

enum {
    CHAINS = 8 // separate sums, so that one addition need not wait for the last
};

// The sum of taps[k] * newest[-k] for k below `count`.
static double window_sum(const float* taps, const float* newest, int64_t count)
{
    double chains[CHAINS] = {0};
    int64_t k = 0;
    for (; k + CHAINS <= count; k += CHAINS) {
        for (int64_t c = 0; c < CHAINS; ++c) {
            chains[c] += (double)taps[k + c] * (double)newest[-k - c];
        }
    }
    double sum = 0;
    for (; k < count; ++k) {
        sum += (double)taps[k] * (double)newest[-k];
    }
    for (int c = 0; c < CHAINS; ++c) {
        sum += chains[c];
    }
    return sum;
}

double bf_direct_sample(const BfResponse* response, const float* const* inputs, size_t frames,
                        uint32_t output, int64_t at)
{
    double sum = 0;
    for (uint32_t p = 0; p < response->path_count; ++p) {
        const BfPath path = response->paths[p];
        if (path.output != output) {
            continue;
        }
        const BfFir fir = response->firs[path.fir];
        const int64_t first = at < (int64_t)frames ? 0 : at - (int64_t)frames + 1;
        const int64_t end = at < (int64_t)fir.length ? at + 1 : (int64_t)fir.length;
        if (first < end) {
            sum += window_sum(fir.taps + first, inputs[path.input] + (at - first), end - first);
        }
    }
    return sum;
}
