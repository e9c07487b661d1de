#include "dsp/measure/timing.h"

#include "dsp/filter/levels.h"
#include "dsp/measure/deconvolver.h"

#include <math.h>
#include <stdlib.h>

#define BLOCKS_A_SECOND 100
#define REACH 15       // blocks by which the delays of two takes may differ
#define FAINT 0.03     // of the loudest take: a fainter one does not say where the first is heard
#define LIKENESS 0.8   // of two markers, as a correlation
#define MOST_SLIP 0.1  // seconds
#define FINE_STEPS 32  // in a frame
#define SINC_FRAMES 32 // on each side

// The peaks of the whole recording, deconvolved. Block 0 is a sweep that ends as it begins.
typedef struct {
    float* peaks;
    int64_t count;
    int64_t frames; // in a block
} Envelope;

// The loudest block within reach of where a take is expected, if the first is at `block`.
static int64_t block_of(const Envelope* envelope, const BfProgramme* programme, uint32_t take,
                        int64_t block)
{
    block += (programme->takes[take].start - programme->takes->start) / envelope->frames;
    const int64_t last = envelope->count - 1;
    const int64_t from = block - REACH < 0 ? 0 : block - REACH < last ? block - REACH : last;
    const int64_t to = block + REACH < last ? block + REACH : last;
    return from + (int64_t)bf_loudest_of(envelope->peaks + from, (size_t)(to - from + 1));
}

static void place(Envelope* envelope, const BfProgramme* programme, BfPlacement* placement)
{
    const uint32_t count = programme->take_count;
    float* peaks = envelope->peaks;
    const double loudest = peaks[bf_loudest_of(peaks, (size_t)envelope->count)];
    int64_t best = 0;
    *placement = (BfPlacement){INT64_MAX, .sharpness = -INFINITY};
    for (int64_t block = 0; block < envelope->count; ++block) {
        double mean = 0;
        for (uint32_t take = 0; take < count; ++take) {
            const double peak = peaks[block_of(envelope, programme, take, block)];
            mean += bf_power_db(peak * peak) / count;
        }
        best = mean > placement->sharpness ? block : best;
        placement->sharpness = fmax(placement->sharpness, mean);
    }
    const int64_t length = programme->takes->sound.length;
    for (uint32_t take = 0; take < count; ++take) {
        const int64_t block = block_of(envelope, programme, take, best);
        const int64_t offset = block * envelope->frames - length - programme->takes[take].start;
        if (offset < placement->offset && (peaks[block] >= FAINT * loudest || count == 1)) {
            placement->offset = offset;
        }
    }
    if (placement->offset == INT64_MAX) {
        placement->offset = best * envelope->frames - length - programme->takes->start;
    }
    const int64_t first = placement->offset + programme->takes->start + length;
    const int64_t last = placement->offset + programme->takes[count - 1].start + length;
    for (int64_t block = 0; block < envelope->count; ++block) {
        const int64_t frame = block * envelope->frames;
        placement->has_more |=
            (frame < first - length || frame > last + length) && peaks[block] > loudest / 4;
    }
}

BfStatus bf_place_takes(const BfProgramme* programme, const BfAudio* recorded,
                        BfPlacement* placement, BfError* error)
{
    const BfFir sweep = programme->takes->sound;
    const int64_t frames = (int64_t)recorded->frames;
    Envelope envelope = {.frames = recorded->rate / BLOCKS_A_SECOND};
    envelope.count = (frames + sweep.length) / envelope.frames + 1;
    envelope.peaks = calloc((size_t)envelope.count, sizeof *envelope.peaks);
    if (!envelope.peaks) {
        return BF_FAIL_MEMORY(error);
    }
    BfDeconvolver whole;
    const BfStatus status =
        bf_deconvolver_init(&whole, sweep, recorded->rate, recorded->frames, error);
    for (uint32_t c = 0; status == BF_OK && c < recorded->channels; ++c) {
        bf_deconvolve(&whole, recorded, c, 0, 0, frames);
        for (int64_t t = 0; t < frames + sweep.length; ++t) {
            float* peak = &envelope.peaks[t / envelope.frames];
            *peak = fmaxf(*peak, (float)fabs(*bf_result_at(&whole, t - sweep.length)));
        }
    }
    if (status == BF_OK) {
        place(&envelope, programme, placement);
    }
    bf_dft_free(whole.dft);
    free(envelope.peaks);
    return status;
}

// A marker as it was heard, through the filter that matches it. That leaves out other noises.
static double transform_marker(BfDft* dft, const BfTake* marker, const BfAudio* recorded,
                               uint32_t channel, int64_t offset, const BfComplex* played)
{
    const int64_t margin = (int64_t)(MOST_SLIP * recorded->rate);
    for (int64_t t = 0; t < (int64_t)dft->size; ++t) {
        dft->samples[t] = t < marker->sound.length + 2 * margin
                              ? bf_audio_at(recorded, channel, marker->start + offset - margin + t)
                              : 0;
    }
    bf_dft_forward(dft);
    double energy = 0;
    for (size_t k = 0; k < dft->bin_count; ++k) {
        dft->bins[k] = bf_complex_product(dft->bins[k], (BfComplex){played[k].re, -played[k].im});
        energy += 2 * bf_complex_power(dft->bins[k]) / (double)dft->size;
    }
    return energy;
}

// The top of the correlation in the samples, to a part of a frame.
static double find_top(const BfDft* dft, double* height)
{
    const int64_t size = (int64_t)dft->size;
    int64_t top = 0;
    for (int64_t t = -size / 2; t < size / 2; ++t) {
        top = dft->samples[t & (size - 1)] > dft->samples[top & (size - 1)] ? t : top;
    }
    double best = (double)top;
    *height = dft->samples[top & (size - 1)];
    for (int step = 1 - FINE_STEPS; step < FINE_STEPS; step += 2) {
        const double part = step / (2.0 * FINE_STEPS);
        double value = 0;
        for (int t = -SINC_FRAMES; t <= SINC_FRAMES; ++t) {
            const double x = M_PI * (t - part);
            value += dft->samples[(top + t) & (size - 1)] * sin(x) / x *
                     pow(cos(x / (2 * SINC_FRAMES + 2)), 2);
        }
        best = value > *height ? (double)top + part : best;
        *height = fmax(*height, value);
    }
    return best;
}

BfStatus bf_find_slip(const BfProgramme* programme, const BfAudio* recorded, int64_t offset,
                      double* slip, BfError* error)
{
    const BfTake* markers = programme->markers;
    const size_t size = 2 * (markers->sound.length + (size_t)(2 * MOST_SLIP * recorded->rate));
    BfDft* played[2] = {NULL, NULL};
    BfDft* dft = NULL;
    BfStatus status = bf_dft_new(size, &dft, error);
    for (int side = 0; status == BF_OK && side < 2; ++side) {
        if ((status = bf_dft_new(size, &played[side], error)) == BF_OK) {
            bf_dft_forward_taps(played[side], markers[side].sound.taps, markers[side].sound.length);
        }
    }
    double best = LIKENESS;
    *slip = NAN;
    for (uint32_t c = 0; status == BF_OK && c < recorded->channels; ++c) {
        double energy = transform_marker(dft, &markers[0], recorded, c, offset, played[0]->bins);
        bf_dft_keep(dft);
        energy *= transform_marker(dft, &markers[1], recorded, c, offset, played[1]->bins);
        for (size_t k = 0; k < dft->bin_count; ++k) {
            dft->bins[k] =
                bf_complex_product(dft->bins[k], (BfComplex){dft->kept[k].re, -dft->kept[k].im});
        }
        bf_dft_inverse(dft);
        double height = 0;
        const double lag = find_top(dft, &height);
        if (height > best * sqrt(energy)) {
            best = height / sqrt(energy);
            *slip = lag;
        }
    }
    bf_dft_free(dft);
    bf_dft_free(played[0]);
    bf_dft_free(played[1]);
    return status;
}
