// Measuring loudness, and matching it.
#include "dsp/design/taps.h"
#include "dsp/filter/spectrum.h"
#include "tests/design/shaped.h"

#include <math.h>
#include <stdlib.h>

// The table in ITU-R BS.1770, for 48 kHz.
static const struct Biquad {
    double b0, b1, b2, a1, a2;
} standard[] = {
    {1.53512485958697, -2.69169618940638, 1.19839281085285, -1.69065929318241, 0.73248077421585},
    {1, -2, 1, -1.99004745483398, 0.99007225036621},
};

static double loudness_by_definition(const BfFir* fir, uint32_t rate)
{
    double out = 0;
    double in = 0;
    for (int step = 0; step < 1000; ++step) {
        const double hz = 20 * pow(1000, (step + 0.5) / 1000);
        const double complex z = cexp(-2 * I * M_PI * hz / 48000);
        double weight = 1;
        for (const struct Biquad* s = standard; s < standard + 2; ++s) {
            weight *=
                pow(cabs((s->b0 + (s->b1 + s->b2 * z) * z) / (1 + (s->a1 + s->a2 * z) * z)), 2);
        }
        in += weight;
        out += weight * pow(cabs(gain_at(fir, rate, hz)), 2);
    }
    return 10 * log10(out / in);
}

START_TEST(match_brings_pink_noise_back_to_its_loudness_at_every_rate)
{
    const char* lines[] = {"/design/lowpass 100 slope=24 gain=30", "/design/highpass 6000 gain=-20",
                           "/design/delay 3 gain=6"};
    const uint32_t rates[] = {44100, 96000, 192000};
    BfResponse* filter = design(rates[_i % 3], "%s", lines[_i / 3]);
    BfShaped shaped;
    BfResponse* matched =
        shaped_copy(filter, NULL, (BfShaping){.match = true, .normalize = true}, &shaped);
    assert_near(loudness_by_definition(matched->firs, matched->rate), 0, 0.1);
    assert_near(db_at(matched->firs, matched->rate, _i < 3 ? 50 : 9000) -
                    db_at(filter->firs, filter->rate, _i < 3 ? 50 : 9000),
                20 * log10(shaped.match_gain), 1e-4);
    ck_assert(shaped.normalize_gain == 1);
    bf_response_free(matched);
    bf_response_free(filter);
}
END_TEST

START_TEST(match_counts_all_channels_and_comes_before_the_cuts)
{
    BfResponse* split = empty_response(1, 2);
    add_silent_path(split, 0, 0, 1)[0] = 1;
    add_silent_path(split, 0, 1, 400000)[262144] = 1;
    split->firs[1].taps[0] = 1; // an echo as long as a transform, which folds onto it
    BfShaped shaped;
    bf_response_free(
        shaped_copy(split, NULL, (BfShaping){.match = true, .highcut_hz = 500}, &shaped));
    assert_near(20 * log10(shaped.match_gain), -4.8, 1e-9);
    bf_response_free(split);
}
END_TEST

START_TEST(silence_is_left_alone)
{
    BfResponse* silent = empty_response(1, 1);
    add_silent_path(silent, 0, 0, 100);
    BfShaped shaped;
    bf_response_free(shaped_copy(silent, NULL, (BfShaping){.match = true}, &shaped));
    ck_assert(shaped.match_gain == 1);
    bf_response_free(silent);
}
END_TEST

// Dense and sparse, flat and steep, and with some far louder than the rest.
START_TEST(the_rough_loudness_of_a_large_matrix_is_near_the_exact)
{
    Random random = random_new((uint64_t)_i);
    BfResponse* response = dense_response(&random, 16, 16, _i % 2 ? 3 : 2000);
    for (uint32_t f = 0; f < response->fir_count; ++f) {
        const BfFir fir = response->firs[f];
        const float pole = _i >= 2 && f % 5 == 0 ? 0.99F : 0;
        for (uint32_t t = 1; t < fir.length; ++t) {
            fir.taps[t] += pole * fir.taps[t - 1];
        }
    }
    double lu[2];
    BfError error;
    for (int is_rough = 0; is_rough <= 1; ++is_rough) {
        assert_ok(bf_response_loudness(response, is_rough, &lu[is_rough], &error), error);
    }
    ck_assert_double_eq_tol(lu[1], lu[0], 0.3);
    bf_response_free(response);
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_loop_test(tests, match_brings_pink_noise_back_to_its_loudness_at_every_rate, 0, 9);
    tcase_add_test(tests, match_counts_all_channels_and_comes_before_the_cuts);
    tcase_add_test(tests, silence_is_left_alone);
    tcase_add_loop_test(tests, the_rough_loudness_of_a_large_matrix_is_near_the_exact, 0, 4);
}
