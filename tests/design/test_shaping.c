#include "dsp/filter/levels.h"
#include "dsp/shape/shaping.h"
#include "tests/design/shaped.h"
#include "tests/support/signals.h"
#include "tests/support/suite.h"

#include <float.h>
#include <math.h>
#include <string.h>

// The same one every time.
static BfResponse* noise_response(uint32_t length)
{
    Random random = random_new(0);
    return dense_response(&random, 1, 2, length);
}

// Returns the gain of normalizing.
static double shape(BfResponse* response, BfShaping shaping)
{
    BfError error;
    BfShaped shaped;
    assert_ok(bf_apply_shaping(response, &shaping, &(BfShapingContext){0}, &shaped, &error), error);
    return shaped.normalize_gain;
}

START_TEST(no_shaping_and_a_length_past_the_end_change_nothing)
{
    BfResponse* original = noise_response(4800);
    BfResponse* shaped = noise_response(4800);
    ck_assert(shape(shaped, (BfShaping){.length_ms = _i * 100}) == 1);
    ck_assert(shaped->latency == 0 && shaped->firs[1].length == 4800);
    assert_same_taps(shaped->firs[1].taps, original->firs[1].taps, 4800);
    bf_response_free(original);
    bf_response_free(shaped);
}
END_TEST

START_TEST(trim_length_and_predelay_move_taps_and_fade_the_last_tenth)
{
    BfResponse* original = noise_response(9600);
    BfResponse* shaped = noise_response(9600);
    shape(shaped, (BfShaping){.trim_start_ms = 10, .length_ms = 100, .predelay_ms = 5});
    ck_assert_uint_eq(shaped->latency, 0);
    for (uint32_t f = 0; f < 2; ++f) {
        const float* from = original->firs[f].taps + 480;
        const float* to = shaped->firs[f].taps + 240;
        ck_assert_uint_eq(shaped->firs[f].length, 240 + 4800);
        ck_assert(bf_filter_energy(&(BfFir){shaped->firs[f].taps, 240}) == 0);
        assert_same_taps(to, from, 4320);
        assert_near(to[4320] / from[4320], 1, 1e-3);
        assert_near(to[4560] / from[4560], 0.5, 0.01);
        assert_near(to[4799] / from[4799], 0, 1e-3);
    }
    bf_response_free(original);
    bf_response_free(shaped);
}
END_TEST

START_TEST(a_trim_may_silence_the_shorter_paths)
{
    BfResponse* response = empty_response(1, 2);
    add_silent_path(response, 0, 0, 10)[0] = 1;
    add_silent_path(response, 0, 1, 100)[50] = 1;
    shape(response, (BfShaping){.trim_start_ms = 1});
    ck_assert(bf_filter_energy(&response->firs[0]) == 0);
    ck_assert(response->firs[1].length == 52 && response->firs[1].taps[2] == 1);
    bf_response_free(response);
}
END_TEST

START_TEST(length_counts_from_the_latency_that_loading_added)
{
    BfResponse* response = noise_response(4800);
    response->latency = 30;
    shape(response, (BfShaping){.trim_start_ms = 1, .length_ms = 10});
    ck_assert(response->latency == 30 && bf_response_length(response) == 510);
    bf_response_free(response);
}
END_TEST

START_TEST(declared_latency_follows_the_rate_the_trim_and_the_peak)
{
    const struct {
        BfShaping shaping;
        uint32_t source_rate;
        uint32_t latency;
    } cases[] = {
        {{.filter_latency = 441}, 44100, 7 + 480},
        {{.filter_latency = 100, .trim_start_ms = 1, .predelay_ms = 3}, 0, 7 + 52},
        {{.filter_latency = 10, .trim_start_ms = 1}, 0, 7},
        {{.filter_latency = BF_LATENCY_AT_PEAK, .predelay_ms = 3}, 44100, 600},
        {{.filter_latency = BF_LATENCY_AT_PEAK, .trim_start_ms = 1}, 0, 552},
    };
    for (size_t c = 0; c < sizeof cases / sizeof *cases; ++c) {
        BfResponse* response = lone_tap(600, 1000);
        response->latency = 7;
        BfError error;
        BfShaped shaped;
        assert_ok(bf_apply_shaping(response, &cases[c].shaping,
                                   &(BfShapingContext){.source_rate = cases[c].source_rate},
                                   &shaped, &error),
                  error);
        ck_assert_uint_eq(response->latency, cases[c].latency);
        bf_response_free(response);
    }
}
END_TEST

START_TEST(the_cuts_alone_are_a_band_pass)
{
    BfResponse* response = lone_tap(0, 1);
    shape(response, (BfShaping){.lowcut_hz = 100, .highcut_hz = 5000, .phase = (BfPhase)_i});
    const BfFir* fir = response->firs;
    assert_near(db_at(fir, 48000, 100), -6.02, 0.01);
    assert_near(db_at(fir, 48000, 5000), -6.02, 0.01);
    ck_assert_double_lt(worst_error(fir, 48000, 0, 0, 50), 1e-5);
    ck_assert_double_lt(worst_error(fir, 48000, 1, 200, 2500), 1e-4);
    ck_assert_double_lt(worst_error(fir, 48000, 0, 10000, 24000), 1e-5);
    ck_assert_uint_eq(response->latency,
                      _i == BF_PHASE_LINEAR ? bf_response_peak(response).frame : 0);
    bf_response_free(response);
}
END_TEST

START_TEST(cutting_a_long_filter_is_its_direct_sum_with_the_cuts)
{
    const BfShaping shaping = {.lowcut_hz = 800, .highcut_hz = 9000, .phase = (BfPhase)_i};
    BfResponse* cuts = lone_tap(0, 1);
    BfResponse* original = noise_response(30000);
    BfResponse* shaped = noise_response(30000);
    shape(cuts, shaping);
    shape(shaped, shaping);
    const Signal input = {1, 30000, {original->firs[1].taps}};
    const Signal output = {1, shaped->firs[1].length, {shaped->firs[1].taps}};
    ck_assert_uint_eq(output.frames, 30000 + cuts->firs->length - 1);
    ck_assert_double_lt(residual_db(cuts, &input, &output, 0), -140);
    bf_response_free(cuts);
    bf_response_free(original);
    bf_response_free(shaped);
}
END_TEST

START_TEST(a_cut_keeps_gaps_exactly_silent)
{
    BfResponse* response = lone_tap(20000, 60000);
    response->firs->taps[50000] = 1;
    shape(response, (BfShaping){.highcut_hz = 5000});
    float* taps = response->firs->taps;
    ck_assert(bf_filter_energy(&(BfFir){taps, 20000}) == 0);
    ck_assert(bf_filter_energy(&(BfFir){taps + 21000, 29000}) == 0);
    assert_same_taps(taps + 20000, taps + 50000, 1000);
    bf_response_free(response);
}
END_TEST

START_TEST(normalize_gives_the_loudest_output_unit_energy_by_one_gain)
{
    BfResponse* response = empty_response(2, 2);
    add_silent_path(response, 0, 0, 1)[0] = 3;
    add_silent_path(response, 1, 0, 1)[0] = 4;
    add_silent_path(response, 1, 1, 1)[0] = 1;
    assert_near(shape(response, (BfShaping){.normalize = true}), 0.2, 1e-12);
    assert_near(response->firs[1].taps[0], 0.8, 1e-7);
    assert_near(response->firs[2].taps[0], 0.2, 1e-7);
    bf_response_free(response);

    BfResponse* silent = empty_response(1, 1);
    add_silent_path(silent, 0, 0, 5);
    ck_assert(shape(silent, (BfShaping){.normalize = true}) == 1);
    bf_response_free(silent);
}
END_TEST

static const struct {
    BfShaping shaping;
    const char* cause;
} refusals[] = {
    {{.predelay_ms = 1e300}, "over the limit"},
    {{.predelay_ms = 349520}, "over the limit"},
    {{.trim_start_ms = 10}, "leaves nothing of a filter of 10 ms"},
    {{.filter_latency = 480}, "past the end"},
    {{.lowcut_hz = 0.5}, "at least 1 Hz"},
    {{.highcut_hz = 24000}, "under half the sample rate"},
    {{.lowcut_hz = 500, .highcut_hz = 400}, "must lie below the high cut"},
};

START_TEST(impossible_shaping_is_refused_with_its_cause)
{
    BfResponse* response = lone_tap(0, 480);
    BfError error;
    BfShaped shaped;
    ck_assert_int_ne(
        bf_apply_shaping(response, &refusals[_i].shaping, &(BfShapingContext){0}, &shaped, &error),
        BF_OK);
    ck_assert_msg(strstr(error.message, refusals[_i].cause), "%s", error.message);
    bf_response_free(response);
}
END_TEST

START_TEST(a_trim_cannot_leave_only_latency)
{
    BfResponse* response = lone_tap(240, 480);
    response->latency = 240;
    BfError error;
    BfShaped shaped;
    const BfShaping shaping = {.trim_start_ms = 5};
    ck_assert_int_eq(bf_apply_shaping(response, &shaping, &(BfShapingContext){0}, &shaped, &error),
                     BF_BAD_ARGUMENT);
    bf_response_free(response);
}
END_TEST

START_TEST(a_cut_that_overshoots_the_largest_float_is_refused)
{
    BfResponse* response = lone_tap(0, 480);
    for (int t = 0; t < 480; ++t) {
        response->firs->taps[t] = FLT_MAX;
    }
    BfError error;
    BfShaped shaped;
    const BfShaping shaping = {.highcut_hz = 1000};
    ck_assert_int_eq(bf_apply_shaping(response, &shaping, &(BfShapingContext){0}, &shaped, &error),
                     BF_OVER_LIMIT);
    bf_response_free(response);
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_loop_test(tests, no_shaping_and_a_length_past_the_end_change_nothing, 0, 2);
    tcase_add_test(tests, trim_length_and_predelay_move_taps_and_fade_the_last_tenth);
    tcase_add_test(tests, a_trim_may_silence_the_shorter_paths);
    tcase_add_test(tests, length_counts_from_the_latency_that_loading_added);
    tcase_add_test(tests, declared_latency_follows_the_rate_the_trim_and_the_peak);
    tcase_add_loop_test(tests, the_cuts_alone_are_a_band_pass, 0, 2);
    tcase_add_loop_test(tests, cutting_a_long_filter_is_its_direct_sum_with_the_cuts, 0, 2);
    tcase_add_test(tests, a_cut_keeps_gaps_exactly_silent);
    tcase_add_test(tests, normalize_gives_the_loudest_output_unit_energy_by_one_gain);
    tcase_add_loop_test(tests, impossible_shaping_is_refused_with_its_cause, 0,
                        sizeof refusals / sizeof *refusals);
    tcase_add_test(tests, a_trim_cannot_leave_only_latency);
    tcase_add_test(tests, a_cut_that_overshoots_the_largest_float_is_refused);
}
