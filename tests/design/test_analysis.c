#include "dsp/filter/dft.h"
#include "dsp/filter/levels.h"
#include "dsp/filter/spectrum.h"
#include "tests/design/measure.h"
#include "tests/support/signals.h"
#include "tests/support/suite.h"

#include <math.h>

START_TEST(the_transform_is_the_dft_and_its_inverse_returns_the_signal)
{
    const uint32_t size = 8U << _i;
    Random random = random_new((uint64_t)_i);
    Signal noise = signal_noise(&random, 1, size);
    const BfFir fir = {noise.data[0], size};
    BfError error;
    BfDft* dft = NULL;
    assert_ok(bf_dft_new(size / 2 + 1, &dft, &error), error);
    ck_assert_uint_eq(dft->size, size);

    bf_dft_forward_taps(dft, fir.taps, size);
    double worst = 0;
    for (uint32_t n = 0; n <= 64; ++n) {
        const uint32_t k = n < 2 ? n * size / 2 : random_below(&random, size / 2 + 1);
        const double complex exact = gain_at(&fir, size, k);
        worst = fmax(worst, hypot(dft->bins[k].re - creal(exact), dft->bins[k].im - cimag(exact)));
    }
    ck_assert_double_lt(worst, 1e-12 * size);

    bf_dft_inverse(dft);
    worst = 0;
    for (uint32_t t = 0; t < size; ++t) {
        worst = fmax(worst, fabs(dft->samples[t] - fir.taps[t]));
    }
    ck_assert_double_lt(worst, 1e-13);
    bf_dft_free(dft);
    signal_free(&noise);
}
END_TEST

START_TEST(peak_and_energy_look_at_every_path)
{
    BfResponse* response = empty_response(2, 2);
    ck_assert(bf_response_peak(response).value == 0);
    add_silent_path(response, 0, 0, 10)[3] = 0.625F;
    add_silent_path(response, 0, 1, 10)[2] = 0.5F;
    add_silent_path(response, 1, 1, 20)[17] = -0.75F;
    const BfPeak peak = bf_response_peak(response);
    ck_assert(peak.path == 2 && peak.frame == 17 && peak.value == -0.75F);
    assert_near(bf_response_energy(response), 0.25 + 0.5625, 1e-12);
    bf_response_free(response);
}
END_TEST

START_TEST(decay_time_is_that_of_a_known_envelope)
{
    const double seconds = _i ? 1.5 : 0.2;
    Random random = random_new(0);
    BfResponse* response = empty_response(1, 1);
    float* taps = add_silent_path(response, 0, 0, 100000);
    for (uint32_t t = 0; t < 95000; ++t) {
        taps[5000 + t] = (float)pow(10, -3 * (t / 48000.0) / seconds) * random_sample(&random);
    }
    assert_near(bf_response_decay_seconds(response), seconds, 0.03 * seconds);
    bf_response_free(response);
}
END_TEST

START_TEST(silence_a_tap_and_an_echo_have_no_decay_time)
{
    BfResponse* response = empty_response(1, 1);
    ck_assert(bf_response_decay_seconds(response) == 0);
    float* taps = add_silent_path(response, 0, 0, 5000);
    ck_assert(bf_response_decay_seconds(response) == 0);
    taps[100] = 1;
    ck_assert(bf_response_decay_seconds(response) == 0);
    taps[4000] = 0.3F;
    ck_assert(bf_response_decay_seconds(response) == 0);
    bf_response_free(response);
}
END_TEST

START_TEST(columns_outline_the_taps_and_pad_with_silence)
{
    float taps[] = {0.5F, 1, -1, -0.25F, 0.5F};
    const BfFir fir = {taps, 5};
    BfColumn columns[10];
    bf_filter_columns(&fir, 8, columns, 4);
    ck_assert(columns[0].low == 0.5F && columns[0].high == 1);
    ck_assert(columns[1].low == -1 && columns[1].high == -0.25F);
    ck_assert(columns[2].low == 0 && columns[2].high == 0.5F);
    assert_near(columns[0].level_db, 10 * log10(0.625), 1e-5);
    assert_near(columns[2].level_db, 10 * log10(0.125), 1e-5);
    ck_assert(columns[3].high == 0 && columns[3].level_db == BF_SILENCE_DB);

    bf_filter_columns(&fir, 5, columns, 10);
    for (int c = 0; c < 10; ++c) {
        ck_assert(columns[c].low == taps[c / 2] && columns[c].high == taps[c / 2]);
    }
}
END_TEST

START_TEST(the_unsmoothed_spectrum_is_exact)
{
    Random random = random_new(0);
    BfResponse* response = dense_response(&random, 1, 1, 20001);
    const double hz[] = {0, 19.7, 1000, 12345.6, 24000, 24001};
    float db[6];
    BfError error;
    assert_ok(bf_filter_spectrum_db(response->firs, 48000, 0, hz, 6, db, &error), error);
    for (int f = 0; f < 5; ++f) {
        assert_near(db[f], db_at(response->firs, 48000, hz[f]), 1e-4);
    }
    ck_assert(db[5] == BF_SILENCE_DB);
    bf_response_free(response);
}
END_TEST

// Two equal taps 0.1 s apart are a comb with a notch every 10 Hz, and a mean power of 2.
START_TEST(smoothing_takes_the_mean_power)
{
    BfResponse* response = empty_response(1, 1);
    float* taps = add_silent_path(response, 0, 0, 4801);
    taps[0] = taps[4800] = 1;
    const double hz[] = {10, 2005, 9000, 24000};
    float db[4];
    BfError error;
    assert_ok(bf_filter_spectrum_db(response->firs, 48000, 1 / 3.0, hz, 4, db, &error), error);
    assert_near(db[0], 6.02, 0.01);
    for (int f = 1; f < 4; ++f) {
        assert_near(db[f], 3.01, 0.05);
    }
    bf_response_free(response);
}
END_TEST

START_TEST(the_highest_gain_is_found_on_any_path)
{
    BfResponse* response = empty_response(1, 2);
    add_silent_path(response, 0, 0, 1)[0] = 1;
    float* taps = add_silent_path(response, 0, 1, 3);
    taps[0] = 1;
    taps[2] = -1;
    BfError error;
    BfHighestGain highest;
    assert_ok(bf_response_highest_gain(response, &highest, &error), error);
    assert_near(highest.db, 6.02, 0.01);
    assert_near(highest.hz, 12000, 1);
    bf_response_free(response);
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_loop_test(tests, the_transform_is_the_dft_and_its_inverse_returns_the_signal, 0, 14);
    tcase_add_test(tests, peak_and_energy_look_at_every_path);
    tcase_add_loop_test(tests, decay_time_is_that_of_a_known_envelope, 0, 2);
    tcase_add_test(tests, silence_a_tap_and_an_echo_have_no_decay_time);
    tcase_add_test(tests, columns_outline_the_taps_and_pad_with_silence);
    tcase_add_test(tests, the_unsmoothed_spectrum_is_exact);
    tcase_add_test(tests, smoothing_takes_the_mean_power);
    tcase_add_test(tests, the_highest_gain_is_found_on_any_path);
}
