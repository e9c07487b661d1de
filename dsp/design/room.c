#include "dsp/design/room.h"

#include "dsp/design/taps.h"
#include "dsp/filter/dft.h"
#include "dsp/filter/spectrum.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#define NEPERS_IN_60_DB (3 * M_LN10)
#define DECAYS_KEPT 1.2      // the slowest frequency is followed down to -72 dB
#define GRAIN_SECONDS 0.02   // at least: short against a decay, long enough to tell 125 Hz from 250
#define FIRST_REFLECTION 0.1 // of the size
#define RUMBLE_HZ 40.0       // a room's lows only muddy the sound below this
#define LEVEL_HZ 1000.0
#define LEVEL_OCTAVES 3.0
#define INAUDIBLE 1e-15 // where decays stop, far above the denormals

enum {
    REFLECTION_COUNT = 24,
};

// Our own generator, since a seed must give the same room with any C library. This is SplitMix64.
static uint64_t random_bits(uint64_t* state)
{
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static double random_fraction(uint64_t* state)
{
    return ldexp((double)(random_bits(state) >> 11), -53);
}

double bf_room_length(const BfRoom* room, uint32_t rate)
{
    return bf_ms_to_frames(room->size_ms + DECAYS_KEPT * bf_curve_highest(&room->decay_ms), rate);
}

typedef struct {
    double level;
    double fall; // from one grain to the next
} Partial;

// Random phases under even magnitudes: noise with less chance colour than filtered noise has.
static void make_grain(BfDft* dft, Partial* partials, uint64_t* random)
{
    uint64_t bits = 0;
    for (size_t k = 1; k < dft->size / 2; ++k, bits >>= 2) {
        bits = k % 32 == 1 ? random_bits(random) : bits;
        const double level = partials[k].level;
        dft->bins[k] =
            (BfComplex){level * ((double)(bits & 1) * 2 - 1), level * ((double)(bits & 2) - 1)};
        partials[k].level = level > INAUDIBLE ? level * partials[k].fall : 0;
    }
    dft->bins[0] = dft->bins[dft->size / 2] = (BfComplex){0, 0};
    bf_dft_inverse(dft);
}

// The tail is grains of noise that overlap by half, each with the spectrum of its moment. Their
// window is a sine, so the powers of two neighbours always sum to one.
static BfStatus add_tail(const BfRoom* room, uint32_t rate, uint64_t* random, const BfFir* fir,
                         BfError* error)
{
    BfDft* dft = NULL;
    BF_TRY(bf_dft_new((size_t)(GRAIN_SECONDS * rate), &dft, error));
    const size_t hop = dft->size / 2;
    Partial* partials = calloc(hop, sizeof *partials);
    double* window = calloc(dft->size, sizeof *window);
    const bool has_memory = partials && window;
    for (size_t k = 0; has_memory && k < hop; ++k) {
        const double ms = bf_curve_at(&room->decay_ms, (double)k * rate / (double)dft->size);
        partials[k] = (Partial){1, exp(-NEPERS_IN_60_DB * (double)hop / (ms * rate / 1000))};
        window[k] = window[dft->size - 1 - k] = sin(M_PI * ((double)k + 0.5) / (double)dft->size);
    }
    for (size_t centre = 0; has_memory && centre < fir->length + hop; centre += hop) {
        make_grain(dft, partials, random);
        for (size_t t = centre ? 0 : hop; t < dft->size && centre + t < fir->length + hop; ++t) {
            fir->taps[centre + t - hop] += (float)(window[t] * dft->samples[t]);
        }
    }
    free(partials);
    free(window);
    bf_dft_free(dft);
    return has_memory ? BF_OK : BF_FAIL_MEMORY(error);
}

// The tail swells while the reflections come, and its end is faded so that it does not just stop.
static void fade_ends(const BfFir* fir, uint32_t swell)
{
    for (uint32_t t = 0; t < swell; ++t) {
        fir->taps[t] *= (float)bf_fade_out(1 - (double)t / swell);
    }
    const uint32_t faded = fir->length / 16;
    for (uint32_t t = 0; t < faded; ++t) {
        fir->taps[fir->length - 1 - t] *= (float)bf_fade_out(1 - (double)t / faded);
    }
}

// Reflections come ever closer together and ever weaker. Each has a slot of its own, because two
// that nearly coincide make a comb filter.
static void add_reflections(const BfRoom* room, uint32_t span, uint64_t* random, const BfFir* fir)
{
    double times[REFLECTION_COUNT];
    double gains[REFLECTION_COUNT];
    double energy = 0;
    for (int r = 0; r < REFLECTION_COUNT; ++r) {
        const double slot = (r + 0.8 * random_fraction(random)) / REFLECTION_COUNT;
        times[r] = FIRST_REFLECTION + (1 - FIRST_REFLECTION) * pow(slot, 0.7);
        gains[r] = (0.5 + 0.5 * random_fraction(random)) / (0.4 + times[r]);
        gains[r] *= random_bits(random) & 1 ? 1 : -1;
        energy += gains[r] * gains[r];
    }
    const double scale = sqrt(pow(10, room->early_db / 10) * bf_filter_energy(fir) / energy);
    for (int r = 0; r < REFLECTION_COUNT; ++r) {
        fir->taps[(uint32_t)(times[r] * span)] += (float)(scale * gains[r]);
    }
}

// Two one-pole low-passes for the tone, and one high-pass against rumble.
static void colour(const BfFir* fir, double tone_hz, uint32_t rate)
{
    // The pole that is 3 dB down at the tone, or as near as the rate allows.
    const double bend = 2 - cos(2 * M_PI * fmin(tone_hz / rate, 0.5));
    const double tone = 1 - (bend - sqrt(bend * bend - 1));
    const double rumble = 1 - exp(-2 * M_PI * RUMBLE_HZ / rate);
    double once = 0;
    double twice = 0;
    double lows = 0;
    for (uint32_t t = 0; t < fir->length; ++t) {
        once += tone * (fir->taps[t] - once);
        twice += tone * (once - twice);
        lows += rumble * (twice - lows);
        fir->taps[t] = (float)(twice - lows);
    }
}

static BfStatus set_power(const BfFir* fir, double power, uint32_t rate, BfError* error)
{
    const double hz = LEVEL_HZ;
    float db = 0;
    const BfStatus status = bf_filter_spectrum_db(fir, rate, LEVEL_OCTAVES, &hz, 1, &db, error);
    const float gain = (float)sqrt(power / pow(10, db / 10));
    for (uint32_t t = 0; t < fir->length; ++t) {
        fir->taps[t] *= gain;
    }
    return status;
}

BfStatus bf_design_room(const BfRoom* room, uint32_t input, uint32_t output, double power,
                        BfResponse* response, BfError* error)
{
    const uint32_t rate = response->rate;
    float* taps = NULL;
    BF_TRY(bf_append_fir(response, bf_room_length(room, rate), &taps, error));
    const BfFir* fir = &response->firs[response->fir_count - 1];
    // The reflections draw from a stream of their own, so they fall alike at every rate.
    uint64_t early_random = (uint64_t)room->seed << 32 | input << 16 | output;
    uint64_t tail_random = random_bits(&early_random);
    BF_TRY(add_tail(room, rate, &tail_random, fir, error));
    const uint32_t span = (uint32_t)bf_ms_to_frames(room->size_ms, rate);
    fade_ends(fir, span);
    if (span > 0) {
        add_reflections(room, span, &early_random, fir);
    }
    colour(fir, room->tone_hz, rate);
    return set_power(fir, power, rate, error);
}
