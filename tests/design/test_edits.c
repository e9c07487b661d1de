// Onset, fade-in, reverse, stretch and minimum phase.
#include "dsp/filter/levels.h"
#include "tests/design/shaped.h"

#include <math.h>

// Two paths of a tap each, the second inverted and later.
static BfResponse* two_arrivals(uint32_t first, uint32_t second)
{
    BfResponse* response = empty_response(1, 2);
    add_silent_path(response, 0, 0, 2000)[first] = 1;
    add_silent_path(response, 0, 1, 1500)[second] = -0.5F;
    return response;
}

START_TEST(the_onset_is_found_over_noise_and_all_paths_lose_the_same)
{
    BfResponse* late = two_arrivals(700, 730);
    late->firs->taps[100] = 0.005F;
    BfResponse* shaped =
        shaped_copy(late, NULL, (BfShaping){.trim_onset = true, .filter_latency = 700}, NULL);
    ck_assert(shaped->firs[0].taps[10] == 1 && shaped->firs[1].taps[40] == -0.5F);
    ck_assert_uint_eq(shaped->latency, 10);
    bf_response_free(shaped);
    bf_response_free(late);
}
END_TEST

START_TEST(a_linear_phase_design_has_no_silence_to_trim)
{
    BfResponse* band = design(48000, "/design/lowpass 2000 phase=linear");
    BfResponse* shaped = shaped_copy(band, NULL, (BfShaping){.trim_onset = true}, NULL);
    ck_assert(shaped->latency > 0 && shaped->latency == band->latency);
    assert_same_taps(shaped->firs->taps, band->firs->taps, band->latency + 1);
    bf_response_free(shaped);
    bf_response_free(band);
}
END_TEST

START_TEST(a_fade_in_is_half_a_cosine_and_leaves_the_rest)
{
    BfResponse* room = noisy_room(0, 4800, 1, -200);
    BfResponse* shaped = shaped_copy(room, NULL, (BfShaping){.fade_in_ms = 10}, NULL);
    for (int t = 0; t < 480; ++t) {
        assert_near(shaped->firs->taps[t], room->firs->taps[t] * pow(sin(M_PI * t / 960), 2), 1e-6);
    }
    assert_same_taps(shaped->firs->taps + 480, room->firs->taps + 480, 4320);
    bf_response_free(shaped);
    bf_response_free(room);
}
END_TEST

START_TEST(reverse_turns_all_paths_about_the_last_sound)
{
    BfResponse* forward = two_arrivals(100, 900);
    const BfShaping shaping = {.reverse = true, .filter_latency = _i ? BF_LATENCY_AT_PEAK : 100};
    BfResponse* shaped = shaped_copy(forward, NULL, shaping, NULL);
    ck_assert_uint_eq(bf_response_length(shaped), 901);
    ck_assert(shaped->firs[0].taps[800] == 1 && shaped->firs[1].taps[0] == -0.5F);
    ck_assert_uint_eq(shaped->latency, _i ? 800 : 0);
    bf_response_free(shaped);
    bf_response_free(forward);
}
END_TEST

static const double stretches[] = {50, 77.7, 120, 200};

START_TEST(stretch_moves_the_response_in_frequency_and_keeps_its_level_and_phase)
{
    const double factor = stretches[_i] / 100;
    BfResponse* band = design(48000, "/design/bandpass 1000 4000 phase=linear");
    BfResponse* shaped =
        shaped_copy(band, NULL, (BfShaping){.stretch_percent = stretches[_i]}, NULL);
    ck_assert_uint_eq(shaped->latency, band->latency * (factor > 1 ? 2 : 1));
    ck_assert_uint_eq(bf_response_peak(shaped).frame, shaped->latency);
    for (int hz = 800; hz < 5000; hz += 400) {
        assert_near(db_at(shaped->firs, 48000, hz / factor), db_at(band->firs, 48000, hz), 0.01);
    }
    bf_response_free(shaped);
    bf_response_free(band);
}
END_TEST

START_TEST(stretch_scales_a_rooms_times_with_no_latency)
{
    const double factor = stretches[_i] / 100;
    BfResponse* room = noisy_room(1000, 48000, 0.8, -200);
    room->firs->taps[1000] = 10;
    BfResponse* shaped =
        shaped_copy(room, NULL, (BfShaping){.stretch_percent = stretches[_i]}, NULL);
    ck_assert_uint_eq(shaped->latency, 0);
    ck_assert_int_eq(bf_response_peak(shaped).frame, lround(1000 * factor));
    assert_near(bf_response_decay_seconds(shaped) / bf_response_decay_seconds(room), factor,
                0.05 * factor);
    bf_response_free(shaped);
    bf_response_free(room);
}
END_TEST

START_TEST(stretch_keeps_the_lows_of_a_filter_that_starts_at_once)
{
    BfResponse* tap = lone_tap(0, 1);
    BfResponse* shaped =
        shaped_copy(tap, NULL, (BfShaping){.stretch_percent = stretches[_i]}, NULL);
    assert_near(db_at(shaped->firs, 48000, 100), 0, 0.05);
    bf_response_free(shaped);
    bf_response_free(tap);
}
END_TEST

START_TEST(minimum_phase_reflects_a_zero_and_drops_the_delay)
{
    BfResponse* response = lone_tap(51, 200);
    response->firs->taps[50] = 0.5F;
    response->firs->taps[199] = 1e-20F;
    BfResponse* shaped =
        shaped_copy(response, NULL, (BfShaping){.minimum_phase = true, .filter_latency = 50}, NULL);
    for (uint32_t t = 0; t < 200; ++t) {
        assert_near(shaped->firs->taps[t], t < 2 ? 1 - 0.5 * t : 0, 1e-6);
    }
    ck_assert_uint_eq(shaped->latency, 0);
    bf_response_free(shaped);
    bf_response_free(response);
}
END_TEST

START_TEST(minimum_phase_keeps_the_magnitudes_of_a_linear_phase_crossover)
{
    BfResponse* bands = design(48000, "/design/crossover 2000 phase=linear");
    BfResponse* shaped = shaped_copy(bands, NULL, (BfShaping){.minimum_phase = true}, NULL);
    ck_assert_uint_eq(shaped->latency, 0);
    for (uint32_t f = 0; f < 2; ++f) {
        for (int hz = 1600; hz <= 2400; hz += 100) {
            assert_near(db_at(&shaped->firs[f], 48000, hz), db_at(&bands->firs[f], 48000, hz),
                        0.05);
        }
    }
    ck_assert_uint_le(bf_response_peak(shaped).frame, 1); // the high band swings at once
    bf_response_free(shaped);
    bf_response_free(bands);
}
END_TEST

START_TEST(minimum_phase_keeps_the_delay_and_the_polarity_between_paths)
{
    BfResponse* ears = two_arrivals(700, 730);
    BfResponse* shaped = shaped_copy(ears, NULL, (BfShaping){.minimum_phase = true}, NULL);
    assert_near(shaped->firs[0].taps[0], 1, 1e-6);
    assert_near(shaped->firs[1].taps[30], -0.5, 1e-6);
    bf_response_free(shaped);
    bf_response_free(ears);
}
END_TEST

void add_tests(TCase* tests)
{
    const int count = sizeof stretches / sizeof *stretches;
    tcase_add_test(tests, the_onset_is_found_over_noise_and_all_paths_lose_the_same);
    tcase_add_test(tests, a_linear_phase_design_has_no_silence_to_trim);
    tcase_add_test(tests, a_fade_in_is_half_a_cosine_and_leaves_the_rest);
    tcase_add_loop_test(tests, reverse_turns_all_paths_about_the_last_sound, 0, 2);
    tcase_add_loop_test(
        tests, stretch_moves_the_response_in_frequency_and_keeps_its_level_and_phase, 0, count);
    tcase_add_loop_test(tests, stretch_scales_a_rooms_times_with_no_latency, 0, count);
    tcase_add_loop_test(tests, stretch_keeps_the_lows_of_a_filter_that_starts_at_once, 0, count);
    tcase_add_test(tests, minimum_phase_reflects_a_zero_and_drops_the_delay);
    tcase_add_test(tests, minimum_phase_keeps_the_magnitudes_of_a_linear_phase_crossover);
    tcase_add_test(tests, minimum_phase_keeps_the_delay_and_the_polarity_between_paths);
}
