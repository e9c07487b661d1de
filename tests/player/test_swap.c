// Changing engines: exact for the same filter, smooth for any other, and bounded.
#include "dsp/design/taps.h"
#include "tests/player/rig.h"
#include "tests/support/suite.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define INAUDIBLE_DB (-110.0)

// The largest change of any one sample, against the peak.
static double worst_change_db(const Signal* a, const Signal* b)
{
    double change = 0;
    double peak = 0;
    for (size_t t = 0; t < a->frames; ++t) {
        change = fmax(change, fabs((double)a->data[0][t] - b->data[0][t]));
        peak = fmax(peak, fabsf(a->data[0][t]));
    }
    return 20 * log10(change / peak);
}

START_TEST(a_copy_of_the_filter_is_inaudible)
{
    const uint32_t length = (uint32_t[]){1, 2048, RATE}[_i];
    Random random = random_new((uint64_t)_i);
    BfResponse* response = dense_response(&random, 1, 1, length);
    Rig steady = rig_new(NULL, signal_sine(3 * RATE), 1, 64);
    Rig swapped = rig_new(NULL, signal_sine(3 * RATE), 1, 64);
    rig_offer(&steady, response, BF_HAND_OVER_FADE);
    rig_finish(&steady);
    rig_offer(&swapped, response, BF_HAND_OVER_FADE);
    rig_run(&swapped, RATE + 13);
    rig_offer(&swapped, response, BF_HAND_OVER_FADE);
    rig_finish(&swapped);

    const double change = worst_change_db(&steady.output, &swapped.output);
    printf("a swap of %u taps for their copy: %.1f dB at the worst sample\n", length, change);
    fflush(stdout);
    ck_assert_double_lt(change, INAUDIBLE_DB);
    ck_assert_uint_eq(bf_player_status(swapped.player).swaps, 2);
    ck_assert_uint_eq(bf_player_status(swapped.player).engines, 1);
    rig_free(&steady);
    rig_free(&swapped);
    bf_response_free(response);
}
END_TEST

START_TEST(changes_of_plan_stay_exact_however_fast_they_come)
{
    Random random = random_new(0);
    BfResponse* response = dense_response(&random, 2, 2, 20000);
    Rig rig = rig_new(NULL, signal_noise(&random, 2, 2 * RATE), 2, 0);
    for (uint32_t change = 0; change < 40; ++change) {
        const uint32_t block = (uint32_t[]){256, 64, 100, 1024}[change % 4];
        rig_offer_plan(&rig, response, block, 0, BF_HAND_OVER_SAME);
        bf_player_set_freewheel(rig.player, change % 3 == 0);
        rig_run(&rig, 1 + random_below(&random, 2000));
    }
    rig_finish(&rig);
    ck_assert_double_lt(residual_db(response, &rig.input, &rig.output, 0), EXACT_DB);
    ck_assert_uint_gt(bf_player_status(rig.player).swaps, BF_MAX_RINGING + 1);
    rig_free(&rig);
    bf_response_free(response);
}
END_TEST

START_TEST(five_hundred_rapid_swaps_leave_no_click_and_no_load)
{
    enum {
        FILTERS = 7,
        SWAPS = 500,
        LONGEST_PAUSE = 1500
    };
    const uint32_t length = (uint32_t[]){500, RATE / 2}[_i];
    Random random = random_new((uint64_t)_i);
    BfResponse* responses[FILTERS];
    for (int f = 0; f < FILTERS; ++f) {
        responses[f] = dense_response(&random, 1, 1, length);
    }
    BfResponse* last = tap_response(0.125F, 5);
    Rig rig = rig_new(NULL, signal_sine(SWAPS * LONGEST_PAUSE / 2 + 2 * RATE), 1, 64);
    uint32_t most_engines = 0;
    for (int swap = 0; swap < SWAPS; ++swap) {
        rig_offer(&rig, responses[swap % FILTERS], BF_HAND_OVER_FADE);
        rig_run(&rig, 1 + random_below(&random, LONGEST_PAUSE));
        const uint32_t engines = bf_player_status(rig.player).engines;
        most_engines = engines > most_engines ? engines : most_engines;
        bf_player_collect(rig.player);
    }
    rig_offer(&rig, last, BF_HAND_OVER_FADE);
    rig_finish(&rig);

    const BinfoldState status = bf_player_status(rig.player);
    printf("%u taps: %u offers took over, %u engines at most, roughness %.2f\n", length,
           (unsigned)status.swaps, most_engines, roughness(&rig.output));
    fflush(stdout);
    ck_assert_double_lt(roughness(&rig.output), SMOOTH);
    ck_assert_uint_le(most_engines, BF_MAX_RINGING + 1);
    ck_assert_uint_gt(status.swaps, 80);
    ck_assert_uint_eq(status.engines, 1);
    ck_assert_float_lt(largest_deviation(&rig, rig.at - 1000, rig.at, 0.125F, 5), ROUNDING);
    rig_free(&rig);
    for (int f = 0; f < FILTERS; ++f) {
        bf_response_free(responses[f]);
    }
    bf_response_free(last);
}
END_TEST

// Fills the ring with engines that have long tails, whose only late tap is too small to matter.
static BfResponse* crowd(Rig* rig)
{
    BfResponse* response = tap_response(1e-9F, 2 * RATE);
    response->firs[0].taps[0] = 1;
    for (uint32_t engine = 0; engine <= BF_MAX_RINGING; ++engine) {
        rig_offer(rig, response, BF_HAND_OVER_FADE);
        rig_run(rig, FADE);
    }
    ck_assert_uint_eq(bf_player_status(rig->player).engines, BF_MAX_RINGING + 1);
    return response;
}

START_TEST(a_new_filter_does_not_wait_for_long_tails)
{
    Rig rig = rig_new(NULL, signal_sine(RATE), 1, 64);
    BfResponse* crowded = crowd(&rig);
    BfResponse* response = tap_response(0.5F, 0);
    const size_t due = rig.at + GRACE + 2 * FADE;
    // A change of plan on its heels must not make it patient, whether or not it was taken.
    rig_offer(&rig, response, BF_HAND_OVER_FADE);
    rig_run(&rig, _i ? 64 : 0);
    rig_offer(&rig, response, BF_HAND_OVER_SAME);
    rig_finish(&rig);
    ck_assert_float_lt(largest_deviation(&rig, due, RATE, 0.5F, 0), ROUNDING);
    rig_free(&rig);
    bf_response_free(crowded);
    bf_response_free(response);
}
END_TEST

// Each engine is given one impulse. All tails are heard to the end, but for the faint one.
START_TEST(the_engine_with_the_least_sound_left_makes_room)
{
    Random random = random_new(0);
    BfResponse* loud = dense_response(&random, 1, 1, 2 * RATE);
    BfResponse* faint = dense_response(&random, 1, 1, 2 * RATE);
    bf_scale_firs(faint, 1e-4);
    Rig rig = rig_new(NULL, signal_silent(1, RATE), 1, 64);
    for (uint32_t engine = 0; engine <= BF_MAX_RINGING; ++engine) {
        rig_offer(&rig, engine == (uint32_t)_i ? faint : loud, BF_HAND_OVER_FADE);
        rig.input.data[0][rig.at + FADE] = 1;
        rig_run(&rig, 2 * FADE);
    }
    rig_offer(&rig, loud, BF_HAND_OVER_FADE);
    rig_finish(&rig);
    ck_assert_uint_eq(bf_player_status(rig.player).swaps, BF_MAX_RINGING + 2);
    rig.input.data[0][(size_t)(2 * _i + 1) * FADE] = 0;
    ck_assert_double_lt(residual_db(loud, &rig.input, &rig.output, 0), -80);
    rig_free(&rig);
    bf_response_free(loud);
    bf_response_free(faint);
}
END_TEST

START_TEST(only_one_heavy_engine_rings)
{
    BfResponse* response = tap_response(1, RATE);
    const BfDimensions dimensions = bf_dimensions_of(response);
    BfPlan plan = bf_plan(&dimensions, &(BfPlanRequest){.block = 64, .threads = 1});
    plan.load = 0.5;
    Rig rig = rig_new(NULL, signal_sine(RATE), 1, 64);
    for (int swap = 0; swap < 10; ++swap) {
        BfEngine* engine = NULL;
        BfError error;
        assert_ok(bf_engine_new(response, &plan, &(BfEngineOptions){0}, &engine, &error), error);
        assert_ok(bf_player_offer(rig.player, engine, response, (BfTreatment){0}, BF_HAND_OVER_FADE,
                                  &error),
                  error);
        rig_run(&rig, RATE / 10);
        ck_assert_uint_le(bf_player_status(rig.player).engines, 2);
    }
    ck_assert_uint_gt(bf_player_status(rig.player).swaps, 2);
    rig_free(&rig);
    bf_response_free(response);
}
END_TEST

START_TEST(freewheel_reaches_every_engine)
{
    Random random = random_new(0);
    BfResponse* response = dense_response(&random, 2, 2, 5 * RATE);
    Rig rig = rig_new(NULL, signal_noise(&random, 2, 6 * RATE), 2, 8192);
    rig_offer(&rig, response, BF_HAND_OVER_FADE);
    rig_run(&rig, 64);
    bf_player_set_freewheel(rig.player, true);
    rig_run(&rig, RATE);
    rig_offer(&rig, response, BF_HAND_OVER_SAME);
    rig_finish(&rig);
    ck_assert_uint_eq(bf_player_status(rig.player).late, 0);
    rig_free(&rig);
    bf_response_free(response);
}
END_TEST

START_TEST(at_once_is_whole_from_its_first_frame)
{
    Rig rig = rig_new(NULL, signal_sine(10000), 1, 64);
    BfResponse* crowded = crowd(&rig);
    BfResponse* response = tap_response(-1, 0);
    rig_run(&rig, 60);
    const size_t offered = rig.at;
    rig_offer(&rig, crowded, BF_HAND_OVER_AT_ONCE);
    rig_offer(&rig, response, BF_HAND_OVER_FADE);
    rig_finish(&rig);
    ck_assert_float_lt(largest_deviation(&rig, offered, rig.at, -1, 0), ROUNDING);
    ck_assert_uint_eq(bf_player_status(rig.player).engines, 1);
    ck_assert_double_gt(roughness(&rig.output), 100 * SMOOTH); // and so a click would be noticed
    rig_free(&rig);
    bf_response_free(crowded);
    bf_response_free(response);
}
END_TEST

START_TEST(after_silence_there_is_no_fade)
{
    Random random = random_new(0);
    BfResponse* first = tap_response(1, 0);
    BfResponse* second = tap_response(0.5F, 0);
    Rig rig = rig_new(NULL, signal_noise(&random, 1, 12000), 1, 64);
    memset(rig.input.data[0] + 1000, 0, 9000 * sizeof(float));
    rig_offer(&rig, first, BF_HAND_OVER_FADE);
    rig_run(&rig, 10000);
    rig_offer(&rig, second, BF_HAND_OVER_FADE);
    rig_finish(&rig);
    ck_assert_float_lt(largest_deviation(&rig, 10000, 12000, 0.5F, 0), ROUNDING);
    rig_free(&rig);
    bf_response_free(first);
    bf_response_free(second);
}
END_TEST

START_TEST(silence_is_faded_to_and_from)
{
    BfResponse* response = tap_response(1, 0);
    BfResponse* silence = NULL;
    if (_i) {
        silence = _i == 1 ? tap_response(0, 100) : empty_response(1, 1);
    }
    Rig rig = rig_new(NULL, signal_sine(15000), 1, 0);
    rig_offer(&rig, response, BF_HAND_OVER_FADE);
    rig_run(&rig, 2460);
    rig_offer(&rig, silence, BF_HAND_OVER_FADE);
    rig_run(&rig, 9600);
    rig_offer(&rig, response, BF_HAND_OVER_FADE);
    rig_finish(&rig);
    ck_assert_double_lt(roughness(&rig.output), SMOOTH);
    ck_assert_float_lt(largest_deviation(&rig, 2460 + FADE, 12060, 0, 0), ROUNDING);
    ck_assert_float_lt(largest_deviation(&rig, 12060 + FADE, 15000, 1, 0), ROUNDING);
    rig_free(&rig);
    bf_response_free(response);
    bf_response_free(silence);
}
END_TEST

START_TEST(a_change_of_latency_does_not_click)
{
    const BfMix mix = (BfMix[]){{.wet = 1}, {.wet = 0.5F, .dry = 0.5F}, {.bypass = true}}[_i];
    BfResponse* response = tap_response(1, 0);
    Rig rig = rig_new(NULL, signal_sine(RATE), 1, 0);
    bf_player_set_mix(rig.player, mix);
    static const uint32_t latencies[] = {0, 4196, 100, 0};
    for (size_t l = 0; l < 4; ++l) {
        rig_offer_plan(&rig, response, 64, latencies[l], BF_HAND_OVER_SAME);
        rig_run(&rig, RATE / 4);
        ck_assert_uint_eq(bf_player_status(rig.player).latency, latencies[l]);
        ck_assert_float_lt(largest_deviation(&rig, rig.at - 5000, rig.at, 1, latencies[l]),
                           ROUNDING);
    }
    ck_assert_double_lt(roughness(&rig.output), SMOOTH);
    rig_free(&rig);
    bf_response_free(response);
}
END_TEST

START_TEST(an_engine_is_retired_once_it_has_rung_out)
{
    BfResponse* response = tap_response(1, 5000);
    Rig rig = rig_new(NULL, signal_sine(10000), 1, 64);
    rig_offer(&rig, response, BF_HAND_OVER_FADE);
    rig_run(&rig, 1000);
    bf_player_collect(rig.player);
    rig_offer(&rig, response, BF_HAND_OVER_FADE);
    rig_run(&rig, FADE + 4900);
    ck_assert(!bf_player_wants_collecting(rig.player));
    rig_run(&rig, 200);
    ck_assert(bf_player_wants_collecting(rig.player));
    bf_player_collect(rig.player);
    ck_assert(!bf_player_wants_collecting(rig.player));
    rig_free(&rig);
    bf_response_free(response);
}
END_TEST

START_TEST(a_filter_of_another_shape_is_refused)
{
    Random random = random_new(0);
    BfResponse* response = dense_response(&random, 2, 3, 10);
    BfPlayer* player = player_new(RATE, 2, 2);
    BfError error;
    ck_assert_int_eq(bf_player_offer(player, engine_for(response, 64, 0), response,
                                     (BfTreatment){0}, BF_HAND_OVER_FADE, &error),
                     BF_BAD_ARGUMENT);
    ck_assert_ptr_nonnull(strstr(error.message, "2 in, 3 out"));
    player_free(player);
    bf_response_free(response);
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_loop_test(tests, a_copy_of_the_filter_is_inaudible, 0, 3);
    tcase_add_test(tests, changes_of_plan_stay_exact_however_fast_they_come);
    tcase_add_loop_test(tests, five_hundred_rapid_swaps_leave_no_click_and_no_load, 0, 2);
    tcase_add_loop_test(tests, a_new_filter_does_not_wait_for_long_tails, 0, 2);
    tcase_add_loop_test(tests, the_engine_with_the_least_sound_left_makes_room, 0, BF_MAX_RINGING);
    tcase_add_test(tests, only_one_heavy_engine_rings);
    tcase_add_test(tests, freewheel_reaches_every_engine);
    tcase_add_test(tests, at_once_is_whole_from_its_first_frame);
    tcase_add_test(tests, after_silence_there_is_no_fade);
    tcase_add_loop_test(tests, silence_is_faded_to_and_from, 0, 3);
    tcase_add_loop_test(tests, a_change_of_latency_does_not_click, 0, 3);
    tcase_add_test(tests, an_engine_is_retired_once_it_has_rung_out);
    tcase_add_test(tests, a_filter_of_another_shape_is_refused);
}
