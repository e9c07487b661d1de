#include "tests/design/measure.h"
#include "tests/support/signals.h"
#include "tests/support/suite.h"

#include <math.h>
#include <stdbool.h>

#define HALF_DB (-6.0206)
#define STOPPED 1e-5 // -100 dB
#define FLAT 1.1e-3  // 0.01 dB

static const char* const phases[] = {"minimum", "linear"};

static const struct {
    uint32_t rate;
    double hz;
} cutoffs[] = {
    {48000, 20},    {48000, 80},  {48000, 1000}, {48000, 8000}, {44100, 11000},  {48000, 16000},
    {44100, 21000}, {8000, 3400}, {96000, 300},  {192000, 500}, {768000, 20000}, {8000, 7.5},
};

static void assert_stopped(const BfResponse* response, double low, double high)
{
    const double worst = worst_error(response->firs, response->rate, 0, low, high);
    ck_assert_msg(worst < STOPPED, "%.1f dB between %g and %g Hz", 20 * log10(worst), low, high);
}

static void assert_passed(const BfResponse* response, double low, double high)
{
    ck_assert_double_lt(worst_error(response->firs, response->rate, 1, low, high), FLAT);
}

static void check_cut(uint32_t rate, double hz, bool is_linear)
{
    // Linear phase is done half the cutoff away on both sides, minimum phase an octave away.
    const double above = hz * (is_linear ? 1.5 : 2);
    BfResponse* low = design(rate, "/design/lowpass %.9g phase=%s", hz, phases[is_linear]);
    assert_near(db_at(low->firs, rate, hz), HALF_DB, 0.01);
    assert_passed(low, 0, hz / 2);
    assert_stopped(low, fmin(above, rate / 2.0), rate / 2.0);
    BfResponse* high = design(rate, "/design/highpass %.9g phase=%s", hz, phases[is_linear]);
    assert_near(db_at(high->firs, rate, hz), HALF_DB, 0.01);
    assert_stopped(high, 0, hz / 2);
    assert_passed(high, fmin(above, rate / 2.0), rate / 2.0);
    bf_response_free(low);
    bf_response_free(high);
}

START_TEST(cuts_are_6_db_down_at_the_cutoff_and_100_db_in_the_stop_band)
{
    check_cut(cutoffs[_i / 2].rate, cutoffs[_i / 2].hz, _i % 2);
}
END_TEST

// Short windows are where the design formulas are least exact.
START_TEST(so_are_cuts_at_random_high_frequencies)
{
    Random random = random_new(0);
    for (int n = 0; n < 200; ++n) {
        check_cut(48000, 2000 + random_below(&random, 21000), n % 4 > 0);
    }
}
END_TEST

START_TEST(band_pass_and_band_stop_meet_both_edges)
{
    BfResponse* pass = design(48000, "/design/bandpass 300 3400 phase=%s", phases[_i]);
    BfResponse* stop = design(48000, "/design/bandstop 300 3400 phase=%s", phases[_i]);
    for (int edge = 0; edge < 2; ++edge) {
        assert_near(db_at(pass->firs, 48000, edge ? 3400 : 300), HALF_DB, 0.01);
        assert_near(db_at(stop->firs, 48000, edge ? 3400 : 300), HALF_DB, 0.01);
    }
    assert_stopped(pass, 0, 150);
    assert_passed(pass, 600, 1700);
    assert_stopped(pass, 6800, 24000);
    assert_passed(stop, 0, 150);
    assert_stopped(stop, 600, 1700);
    assert_passed(stop, 6800, 24000);
    bf_response_free(pass);
    bf_response_free(stop);
}
END_TEST

START_TEST(a_narrow_notch_is_deep_and_leaves_its_neighbours)
{
    BfResponse* notch = design(8000, "/design/bandstop 45 55 phase=%s", phases[_i]);
    assert_stopped(notch, 50, 50);
    assert_near(db_at(notch->firs, 8000, 45), HALF_DB, 0.01);
    assert_near(db_at(notch->firs, 8000, 55), HALF_DB, 0.01);
    assert_passed(notch, 0, 40);
    assert_passed(notch, 62, 4000);
    bf_response_free(notch);
}
END_TEST

static const char* const crossovers[] = {
    "2000 phase=linear",
    "120 700 5000 phase=linear",
    "1000 1100 phase=linear width=500",
    "2000",
    "120 700 5000",
    "300 3000 slope=24",
    "300 3000 slope=12",
    "200 400 800 slope=36",
    "2000 slope=240",
};

START_TEST(crossover_bands_sum_flat)
{
    BfResponse* crossover = design(48000, "/design/crossover %s", crossovers[_i]);
    BfResponse* summed = empty_response(1, 1);
    float* sum = add_silent_path(summed, 0, 0, bf_response_length(crossover));
    for (uint32_t o = 0; o < crossover->outputs; ++o) {
        const BfFir* band = filter_between(crossover, 0, o);
        for (uint32_t t = 0; t < band->length; ++t) {
            sum[t] += band->taps[t];
        }
    }
    double worst = 0;
    for (int step = 0; step <= 270; ++step) {
        worst = fmax(worst, fabs(db_at(summed->firs, 48000, 10 * exp2(step / 24.0))));
    }
    ck_assert_double_lt(worst, 0.01);
    if (crossover->latency > 0) {
        sum[crossover->latency] -= 1;
        ck_assert_double_lt(worst_error(summed->firs, 48000, 0, 0, 24000), 1e-6);
    }
    bf_response_free(crossover);
    bf_response_free(summed);
}
END_TEST

START_TEST(each_crossover_band_keeps_to_itself)
{
    BfResponse* ways = design(48000, "/design/crossover 300 3000 phase=%s", phases[_i]);
    ck_assert_uint_eq(ways->outputs, 3);
    const double insides[3][2] = {{0, 150}, {600, 1500}, {6000, 24000}};
    for (uint32_t band = 0; band < 3; ++band) {
        const BfFir* fir = filter_between(ways, 0, band);
        for (uint32_t range = 0; range < 3; ++range) {
            const double* hz = insides[range];
            ck_assert_double_lt(worst_error(fir, 48000, band == range, hz[0], hz[1]),
                                band == range ? FLAT : STOPPED);
        }
        assert_near(db_at(fir, 48000, band < 2 ? 300 : 3000), HALF_DB, 0.01);
    }
    bf_response_free(ways);
}
END_TEST

START_TEST(linear_phase_is_symmetric_about_its_latency)
{
    BfResponse* response = design(48000, "/design/bandpass 500 5000 phase=linear");
    const BfFir* fir = response->firs;
    ck_assert_uint_eq(fir->length, 2 * response->latency + 1);
    uint32_t unlike = 0;
    for (uint32_t t = 0; t < fir->length; ++t) {
        unlike += fir->taps[t] != fir->taps[fir->length - 1 - t];
    }
    ck_assert_uint_eq(unlike, 0);
    bf_response_free(response);
}
END_TEST

// Far below half the rate, the bilinear transform is the analogue filter: 1 / (s^2 + s√2 + 1)^2.
START_TEST(a_slope_of_24_is_the_textbook_filter_in_magnitude_and_phase)
{
    BfResponse* response = design(192000, "/design/lowpass 200 slope=24");
    ck_assert_uint_eq(response->latency, 0);
    for (int octave = -3; octave <= 2; ++octave) {
        const double complex s = exp2(octave) * (double complex)I;
        const double complex wanted = cpow(s * s + M_SQRT2 * s + 1, -2);
        const double complex gain = gain_at(response->firs, 192000, 200 * exp2(octave));
        ck_assert_double_lt(cabs(gain / wanted - 1), 1e-3);
    }
    bf_response_free(response);
}
END_TEST

START_TEST(width_sets_the_transition)
{
    BfResponse* response = design(48000, "/design/lowpass 10000 phase=linear width=200");
    assert_passed(response, 0, 9900);
    assert_stopped(response, 10100, 24000);
    bf_response_free(response);
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_loop_test(tests, cuts_are_6_db_down_at_the_cutoff_and_100_db_in_the_stop_band, 0,
                        2 * sizeof cutoffs / sizeof *cutoffs);
    tcase_add_test(tests, so_are_cuts_at_random_high_frequencies);
    tcase_add_loop_test(tests, band_pass_and_band_stop_meet_both_edges, 0, 2);
    tcase_add_loop_test(tests, a_narrow_notch_is_deep_and_leaves_its_neighbours, 0, 2);
    tcase_add_loop_test(tests, crossover_bands_sum_flat, 0, sizeof crossovers / sizeof *crossovers);
    tcase_add_loop_test(tests, each_crossover_band_keeps_to_itself, 0, 2);
    tcase_add_test(tests, linear_phase_is_symmetric_about_its_latency);
    tcase_add_test(tests, a_slope_of_24_is_the_textbook_filter_in_magnitude_and_phase);
    tcase_add_test(tests, width_sets_the_transition);
}
