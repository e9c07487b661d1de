#include "dsp/measure/deconvolver.h"

#include "dsp/filter/outputs.h"

#include <math.h>
#include <string.h>

#define FLOOR 1e-3      // of the sweep's power in its band: where the result is 6 dB down
#define BAND_RATIO 1.25 // of the bands in which that power is found

BfStatus bf_deconvolver_init(BfDeconvolver* self, BfFir sweep, uint32_t rate, size_t frames,
                             BfError* error)
{
    *self = (BfDeconvolver){.rate = rate};
    BF_TRY(bf_dft_new(frames + sweep.length, &self->dft, error));
    BfDft* dft = self->dft;
    bf_dft_forward_taps(dft, sweep.taps, sweep.length);
    bf_dft_keep(dft);
    for (size_t low = 1, high; low < dft->bin_count; low = high) {
        high = (size_t)fmin(ceil(BAND_RATIO * (double)low), (double)dft->bin_count);
        double power = 0;
        for (size_t k = low; k < high; ++k) {
            power += bf_complex_power(dft->kept[k]) / (double)(high - low);
        }
        self->level = fmax(self->level, power);
        self->slope = fmax(self->slope, power * (double)low);
    }
    return BF_OK;
}

// The share of a bin that is kept, over the sweep's power there. It falls steeply outside the band,
// where rumble and the offset that distortion causes can be far louder than the sweep.
static double weight_at(const BfDeconvolver* self, size_t bin)
{
    const double sloping = self->slope / (double)(bin + 1);
    const double floor = FLOOR * (sloping < self->level ? sloping : self->level);
    const double power = bf_complex_power(self->dft->kept[bin]);
    return power / (power * power + floor * floor);
}

void bf_deconvolve(BfDeconvolver* self, const BfAudio* recorded, uint32_t channel, int64_t zero,
                   int64_t from, int64_t to)
{
    BfDft* dft = self->dft;
    from = from > 0 ? from : 0;
    to = to < (int64_t)recorded->frames ? to : (int64_t)recorded->frames;
    // An offset would begin and end with a step.
    double mean = 0;
    for (int64_t t = from; t < to; ++t) {
        mean += recorded->planes[channel][t] / (double)(to - from);
    }
    memset(dft->samples, 0, dft->size * sizeof *dft->samples);
    for (int64_t t = from; t < to; ++t) {
        *bf_result_at(self, t - zero) = recorded->planes[channel][t] - mean;
    }
    bf_dft_forward(dft);
    for (size_t k = 0; k < dft->bin_count; ++k) {
        const BfComplex sweep = dft->kept[k];
        const double scale = weight_at(self, k);
        dft->bins[k] =
            bf_complex_product(dft->bins[k], (BfComplex){sweep.re * scale, -sweep.im * scale});
    }
    bf_dft_inverse(dft);
}

void bf_reconvolve(BfDeconvolver* self)
{
    BfDft* dft = self->dft;
    bf_dft_forward(dft);
    for (size_t k = 0; k < dft->bin_count; ++k) {
        dft->bins[k] = bf_complex_product(dft->bins[k], dft->kept[k]);
    }
    bf_dft_inverse(dft);
}

double bf_swept_share(const BfDeconvolver* self, double hz)
{
    const size_t bin = (size_t)lround(fmin(hz / self->rate, 0.5) * (double)self->dft->size);
    return bf_complex_power(self->dft->kept[bin]) * weight_at(self, bin);
}

// From the moments at which the sweep passes three frequencies, a quarter of its band apart.
BfStatus bf_sweep_pace(const BfDeconvolver* self, BfFir sweep, double* pace, BfError* error)
{
    double low = 0;
    double high = 0;
    for (double hz = 10; hz < self->rate / 2.0; hz *= 1.05) { // NOLINT(clang-analyzer-security*)
        high = bf_swept_share(self, hz) > 0.999 ? hz : high;
        low = low > 0 ? low : high;
    }
    *pace = 0;
    if (high <= low) {
        return BF_OK;
    }
    const double step = pow(high / low, 0.25);
    double frames[3];
    BF_TRY(bf_group_delay(&sweep, self->rate, 1 / 12.0,
                          (double[]){low * step, low * step * step, high / step}, 3, frames,
                          error));
    const double whole = frames[2] - frames[0];
    const bool is_even = fabs(frames[1] - frames[0] - whole / 2) < 0.03 * whole;
    *pace = is_even ? whole / (2 * log(step)) : 0;
    return BF_OK;
}
