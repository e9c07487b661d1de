#include "dsp/shape/octaves.h"

#include "dsp/base/memory.h"
#include "dsp/design/edits.h"
#include "dsp/design/taps.h"
#include "dsp/filter/dft.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DIRECT_SHARE 0.1 // -20 dB
#define DIRECT_MS 2.5
#define RINGING_SECONDS 0.1 // of the lowest band, which must not wrap around onto the tail

const double bf_octave_hz[BF_OCTAVE_COUNT] = {125,  250,  500,  1000,  2000, 2800,
                                              4000, 5600, 8000, 11200, 16000};

// Each band falls to nothing at its neighbours' centres.
static double band_gain(size_t band, double hz)
{
    const double centre = bf_octave_hz[band];
    const size_t next = hz < centre ? band - 1 : band + 1;
    return next < BF_OCTAVE_COUNT ? bf_fade_out((hz - centre) / (bf_octave_hz[next] - centre)) : 1;
}

static void split_filter(BfOctaves* octaves, const BfResponse* response, uint32_t f, BfDft* dft,
                         BfComplex* spectrum)
{
    const BfFilter* filter = &response->filters[f];
    const double bin_hz = response->rate / (double)dft->size;
    bf_dft_forward_taps(dft, filter->taps, filter->length);
    memcpy(spectrum, dft->bins, dft->bin_count * sizeof *spectrum);
    for (size_t b = 0; b < BF_OCTAVE_COUNT; ++b) {
        for (size_t k = 0; k < dft->bin_count; ++k) {
            const double gain = band_gain(b, (double)k * bin_hz);
            dft->bins[k] = (BfComplex){gain * spectrum[k].re, gain * spectrum[k].im};
        }
        bf_dft_inverse(dft);
        float* taps = octaves->bands[b]->filters[f].taps;
        for (uint32_t t = 0; t < filter->length; ++t) {
            taps[t] = (float)dft->samples[t];
        }
    }
}

// `energies` has room for `count`, and is only scratch.
static BfEnvelope envelope_of(const BfResponse* response, uint32_t start, double* energies,
                              size_t count)
{
    memset(energies, 0, count * sizeof *energies);
    for (uint32_t f = 0; f < response->filter_count; ++f) {
        const BfFilter filter = response->filters[f];
        for (uint32_t t = 0; t < filter.length; ++t) {
            energies[t / BF_ENVELOPE_STEP] += (double)filter.taps[t] * filter.taps[t];
        }
    }
    return bf_envelope_fit(energies, count, start);
}

static BfStatus fill(BfOctaves* octaves, const BfResponse* response, BfError* error)
{
    uint64_t taps = 0;
    size_t length = 0;
    for (uint32_t f = 0; f < response->filter_count; ++f) {
        taps += response->filters[f].length;
        length = response->filters[f].length > length ? response->filters[f].length : length;
    }
    BfStatus status =
        bf_memory_check(taps * BF_OCTAVE_COUNT * sizeof(float), "a change of decay", error);
    for (size_t b = 0; status == BF_OK && b < BF_OCTAVE_COUNT; ++b) {
        status = bf_response_copy(response, &octaves->bands[b], error);
    }
    BfDft* dft = NULL;
    if (status == BF_OK) {
        status = bf_dft_new(length + (size_t)(RINGING_SECONDS * response->rate), &dft, error);
    }
    if (status != BF_OK) {
        return status;
    }
    BfComplex* spectrum = malloc(dft->bin_count * sizeof *spectrum);
    if (!spectrum) {
        bf_dft_free(dft);
        return BF_FAIL_MEMORY(error);
    }
    for (uint32_t f = 0; f < response->filter_count; ++f) {
        split_filter(octaves, response, f, dft, spectrum);
    }
    const double direct = fmax(bf_response_onset(response, DIRECT_SHARE), response->latency);
    octaves->start = (uint32_t)(direct + bf_ms_to_frames(DIRECT_MS, response->rate));
    const size_t steps = length / BF_ENVELOPE_STEP + 1;
    octaves->whole = envelope_of(response, octaves->start, dft->samples, steps);
    for (size_t b = 0; b < BF_OCTAVE_COUNT; ++b) {
        octaves->envelopes[b] = envelope_of(octaves->bands[b], octaves->start, dft->samples, steps);
    }
    free(spectrum);
    bf_dft_free(dft);
    return BF_OK;
}

BfStatus bf_octaves_new(const BfResponse* response, BfOctaves** octaves, BfError* error)
{
    *octaves = calloc(1, sizeof **octaves);
    if (!*octaves) {
        return BF_FAIL_MEMORY(error);
    }
    const BfStatus status = fill(*octaves, response, error);
    if (status != BF_OK) {
        bf_octaves_free(*octaves);
        *octaves = NULL;
    }
    return status;
}

void bf_octaves_free(BfOctaves* octaves)
{
    for (size_t b = 0; octaves && b < BF_OCTAVE_COUNT; ++b) {
        bf_response_free(octaves->bands[b]);
    }
    free(octaves);
}
