#include "tests/design/measure.h"
#include "tests/support/suite.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const char* const phases[] = {"minimum", "linear"};

START_TEST(the_curve_is_met_at_between_and_beyond_its_points)
{
    const uint32_t rate = _i / 2 ? 96000 : 44100;
    BfResponse* eq =
        design(rate, "/design/eq 50:6 200:0 1000:0 4000:-12 16000:3 phase=%s", phases[_i % 2]);
    const double wanted[][2] = {{0, 6},       {20, 6},    {50, 6},    {100, 3},
                                {200, 0},     {500, 0},   {2000, -6}, {4000, -12},
                                {8000, -4.5}, {16000, 3}, {22000, 3}};
    for (size_t p = 0; p < sizeof wanted / sizeof *wanted; ++p) {
        assert_near(db_at(eq->firs, rate, wanted[p][0]), wanted[p][1], 0.1);
    }
    ck_assert_uint_eq(eq->latency, _i % 2 ? eq->firs->length / 2 : 0);
    bf_response_free(eq);
}
END_TEST

START_TEST(linear_phase_is_a_pure_delay_by_the_latency)
{
    BfResponse* eq = design(48000, "/design/eq 500:6 5000:-6 phase=linear");
    for (int hz = 100; hz < 24000; hz *= 3) {
        const double complex delay = cexp(2 * M_PI * hz / 48000 * eq->latency * (double complex)I);
        assert_near(carg(gain_at(eq->firs, 48000, hz) * delay), 0, 1e-6);
    }
    bf_response_free(eq);
}
END_TEST

// Only a minimum-phase filter is undone by the causal filter of the opposite curve.
START_TEST(opposite_minimum_phase_curves_cancel_in_phase_too)
{
    BfResponse* up = design(48000, "/design/eq 200:0 1000:12 5000:0");
    BfResponse* down = design(48000, "/design/eq 200:0 1000:-12 5000:0");
    for (int hz = 50; hz < 24000; hz *= 2) {
        const double complex both = gain_at(up->firs, 48000, hz) * gain_at(down->firs, 48000, hz);
        ck_assert_double_lt(cabs(both - 1), 0.025);
    }
    ck_assert_double_gt(carg(gain_at(up->firs, 48000, 400)), 0.3);
    bf_response_free(up);
    bf_response_free(down);
}
END_TEST

START_TEST(a_gentle_curve_is_short_and_a_given_length_is_kept)
{
    BfResponse* gentle = design(48000, "/design/eq 2000:0 16000:3");
    ck_assert_uint_le(gentle->firs->length, 256);
    BfResponse* fixed = design(48000, "/design/eq 30:6 60:0 length=10 phase=linear");
    ck_assert_uint_eq(fixed->firs->length, 479);
    ck_assert_uint_eq(fixed->latency, 239);
    bf_response_free(gentle);
    bf_response_free(fixed);
}
END_TEST

static double headphone_db(double hz)
{
    return round(10 * (3 * sin(2.5 * log(hz)) - 6)) / 10;
}

// As AutoEq writes it: whole hertz from 20, about a twelfth of an octave apart, and tenths of a dB.
START_TEST(a_graphic_eq_line_is_met_at_all_its_points)
{
    char line[4000] = "GraphicEQ:";
    for (int hz = 20; hz < 20000; hz += (hz + 9) / 18) {
        const size_t used = strlen(line);
        snprintf(line + used, sizeof line - used, "%s %d %.1f", hz > 20 ? ";" : "", hz,
                 headphone_db(hz));
    }
    BfResponse* eq = design(48000, "%s", line);
    double worst = 0;
    for (int hz = 20; hz < 20000; hz += (hz + 9) / 18) {
        worst = fmax(worst, fabs(db_at(eq->firs, 48000, hz) - headphone_db(hz)));
    }
    ck_assert_double_lt(worst, 0.1);
    ck_assert_uint_eq(eq->latency, 0);
    bf_response_free(eq);
}
END_TEST

static const char* const spellings[] = {
    "GraphicEQ: 500 -1.5; 4000 2.5",
    "GraphicEQ:500 -1.5;4000 2.5;",
    "GraphicEQ: 500 -1,5 ; 4000 +2,5",
};

START_TEST(a_graphic_eq_line_gives_the_same_taps_however_it_is_spelled)
{
    BfResponse* plain = design(8000, "/design/eq 500:-1.5 4000:2.5");
    BfResponse* other = design(8000, "%s", spellings[_i]);
    ck_assert_uint_eq(other->firs->length, plain->firs->length);
    ck_assert_mem_eq(other->firs->taps, plain->firs->taps, plain->firs->length * sizeof(float));
    bf_response_free(plain);
    bf_response_free(other);
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_loop_test(tests, the_curve_is_met_at_between_and_beyond_its_points, 0, 4);
    tcase_add_test(tests, linear_phase_is_a_pure_delay_by_the_latency);
    tcase_add_test(tests, opposite_minimum_phase_curves_cancel_in_phase_too);
    tcase_add_test(tests, a_gentle_curve_is_short_and_a_given_length_is_kept);
    tcase_add_test(tests, a_graphic_eq_line_is_met_at_all_its_points);
    tcase_add_loop_test(tests, a_graphic_eq_line_gives_the_same_taps_however_it_is_spelled, 0,
                        sizeof spellings / sizeof *spellings);
}
