#include "tests/load/files.h"

#include "tests/support/signals.h"

#include <complex.h>
#include <math.h>
#include <sndfile.h>
#include <stdio.h>

enum {
    LENGTH = 500,
    FREQUENCIES = 400,
    LONGEST_DELAY = 44, // frames of the lower rate: 1 ms at 44.1 kHz
};

typedef enum {
    FIRST_TAP,
    LAST_TAP,
    NOISE,      // full of dips, and at full level from frame 0
    DIFFERENCE, // falls steadily to 40 dB below its peak, and lower
    RESONANCE,
    SHAPE_COUNT,
} Shape;

static const uint32_t rates[] = {44100, 48000, 96000, 192000};
static const uint32_t odd_pairs[][2] = {{8000, 768000}, {768000, 8000}, {44101, 47999}};

static void fill(Shape shape, float* taps)
{
    Random random = random_new(0);
    for (int t = 0; t < LENGTH; ++t) {
        const float shapes[SHAPE_COUNT] = {
            [FIRST_TAP] = (float)(t == 0),
            [LAST_TAP] = (float)(t == LENGTH - 1),
            [NOISE] = random_sample(&random) * expf((float)t / -40),
            [DIFFERENCE] = (float)((t == 0) - (t == 1)),
            [RESONANCE] = cosf((float)t / 5) * expf((float)t / -50),
        };
        taps[t] = shapes[shape];
    }
}

// `frequency` is in cycles a frame, and time counts from `latency`.
static double complex response_at(const BfFir* fir, uint32_t latency, double frequency)
{
    const double complex turn = cexp(-2 * M_PI * I * frequency);
    double complex sum = 0;
    for (uint32_t t = fir->length; t-- > 0;) {
        sum = sum * turn + fir->taps[t];
    }
    return sum * cexp(2 * M_PI * I * frequency * latency);
}

// The largest change from 20 Hz to 0.45 of the lower rate, wherever the response is within 40 dB of
// its peak. It is the size of the complex difference, so a change of phase or delay counts too.
static double worst_change_db(const BfFir* original, uint32_t rate, const BfLoaded* loaded,
                              uint32_t channel)
{
    const BfResponse* response = loaded->response;
    const double top = 0.45 * fmin(rate, response->rate);
    double peak = 0;
    for (int f = 0; f < FREQUENCIES; ++f) {
        peak = fmax(peak, cabs(response_at(original, 0, top * f / (FREQUENCIES - 1) / rate)));
    }
    double worst = 0;
    for (int f = 0; f < FREQUENCIES; ++f) {
        const double hz = 20 + (top - 20) * f / (FREQUENCIES - 1);
        const double complex before = response_at(original, 0, hz / rate);
        const double complex after = response_at(filter_on(loaded, channel, channel),
                                                 response->latency, hz / response->rate);
        worst = cabs(before) < peak / 100 ? worst : fmax(worst, cabs(after / before - 1));
    }
    return -20 * log10(1 - fmin(worst, 0.999));
}

static void assert_response_survives(uint32_t from, uint32_t to)
{
    for (Shape shape = 0; shape < SHAPE_COUNT; ++shape) {
        float taps[LENGTH];
        fill(shape, taps);
        save_sound("ir.wav", SF_FORMAT_WAV | SF_FORMAT_FLOAT, from, 1, LENGTH, taps);
        BfLoaded* loaded = load_ok("ir.wav", (Loading){.rate = to});
        const double change = worst_change_db(&(BfFir){taps, LENGTH}, from, loaded, 0);
        const double delay = loaded->response->latency * fmin(from, to) / to;
        printf("%u to %u Hz, shape %d: %.4f dB, latency %u\n", from, to, shape, change,
               loaded->response->latency);
        ck_assert_double_le(change, 0.05);
        ck_assert_double_le(delay, shape == LAST_TAP && from <= 4.5 * to ? 0 : LONGEST_DELAY);
        bf_loaded_free(loaded);
    }
}

START_TEST(the_response_survives_between_the_usual_rates)
{
    assert_response_survives(rates[_i / 4], rates[_i % 4]);
}
END_TEST

START_TEST(the_response_survives_between_odd_rates)
{
    assert_response_survives(odd_pairs[_i][0], odd_pairs[_i][1]);
}
END_TEST

START_TEST(files_at_different_rates_stay_aligned)
{
    float taps[LENGTH];
    fill(NOISE, taps);
    const char* const files[] = {"a.wav", "b.wav", "c.wav"};
    for (size_t f = 0; f < COUNT(files); ++f) {
        save_sound(files[f], SF_FORMAT_WAV | SF_FORMAT_FLOAT, rates[f], 1, LENGTH, taps);
    }
    BfLoaded* loaded = load_ok(NULL, (Loading){.files = files,
                                               .file_count = COUNT(files),
                                               .rate = 48000,
                                               .layout = layout_named("parallel")});
    for (uint32_t f = 0; f < COUNT(files); ++f) {
        ck_assert_double_le(worst_change_db(&(BfFir){taps, LENGTH}, rates[f], loaded, f), 0.05);
    }
    ck_assert_uint_gt(loaded->response->latency, 0);
    ck_assert_ptr_nonnull(note_with(loaded, "frames of latency"));
    bf_loaded_free(loaded);
}
END_TEST

START_TEST(a_config_counts_frames_at_the_rate_of_its_files)
{
    save_numbered("ir.wav", 44100, 1, 1);
    save_text("test.conf", "/impulse/dirac 1 1 0.5 403\n/impulse/read 1 1 1 301 0 0 1 ir.wav\n");
    float taps[LENGTH] = {[301] = 1, [403] = 0.5F};
    BfLoaded* loaded = load_ok("test.conf", (Loading){.rate = 96000});
    ck_assert_double_le(worst_change_db(&(BfFir){taps, LENGTH}, 44100, loaded, 0), 0.05);
    ck_assert_uint_eq(loaded->response->latency, 0);
    bf_loaded_free(loaded);
}
END_TEST

void add_tests(TCase* tests)
{
    use_empty_folders(tests);
    tcase_add_loop_test(tests, the_response_survives_between_the_usual_rates, 0, 16);
    tcase_add_loop_test(tests, the_response_survives_between_odd_rates, 0, COUNT(odd_pairs));
    tcase_add_test(tests, files_at_different_rates_stay_aligned);
    tcase_add_test(tests, a_config_counts_frames_at_the_rate_of_its_files);
}
