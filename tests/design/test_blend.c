#include "dsp/filter/levels.h"
#include "tests/design/shaped.h"

#include <math.h>

static double tap_of(const BfResponse* response, uint32_t input, uint32_t output, int64_t frame)
{
    const BfFir* fir = filter_between(response, input, output);
    return fir && frame >= 0 && frame < fir->length ? fir->taps[frame] : 0;
}

START_TEST(a_blend_is_the_weighted_sum_with_its_pans_polarity_and_delay)
{
    Random random = random_new(0);
    BfResponse* first = dense_response(&random, 2, 2, 300);
    BfResponse* second = empty_response(2, 2);
    add_noise_path(second, &random, 0, 0, 500);
    add_noise_path(second, &random, 1, 1, 100);
    const int delay = _i ? -24 : 24;
    const BfShaping shaping = {.pan = -50, .second = {30, 100, delay / 48.0, .is_inverted = true}};
    BfResponse* blend = shaped_copy(first, second, shaping, NULL);
    const double gains[2][2] = {{0.7, 0}, {0.7 * M_SQRT1_2, -0.3}};
    for (uint32_t p = 0; p < 4; ++p) {
        const uint32_t i = p / 2;
        const uint32_t o = p % 2;
        for (int t = 0; t < 600; ++t) {
            assert_near(tap_of(blend, i, o, t),
                        gains[o][0] * tap_of(first, i, o, delay < 0 ? t + delay : t) +
                            gains[o][1] * tap_of(second, i, o, delay > 0 ? t - delay : t),
                        2e-7);
        }
    }
    bf_response_free(blend);
    bf_response_free(first);
    bf_response_free(second);
}
END_TEST

START_TEST(each_end_of_the_blend_is_one_filter_bit_for_bit)
{
    BfResponse* rooms[] = {noisy_room(0, 900, 1, -200), noisy_room(0, 700, 1, -200)};
    BfResponse* blend =
        shaped_copy(rooms[0], rooms[1], (BfShaping){.second.blend_percent = 100 * _i}, NULL);
    assert_same_taps(blend->firs->taps, rooms[_i]->firs->taps, rooms[_i]->firs->length);
    bf_response_free(blend);
    bf_response_free(rooms[0]);
    bf_response_free(rooms[1]);
}
END_TEST

START_TEST(latencies_are_brought_level)
{
    BfResponse* taps[] = {lone_tap(0, 1), lone_tap(20, 41)};
    taps[1]->latency = 20;
    BfResponse* blend =
        shaped_copy(taps[_i], taps[1 - _i], (BfShaping){.second.blend_percent = 50}, NULL);
    ck_assert(blend->latency == 20 && blend->firs->taps[20] == 1);
    bf_response_free(blend);
    bf_response_free(taps[0]);
    bf_response_free(taps[1]);
}
END_TEST

START_TEST(a_pan_makes_two_outputs_of_one)
{
    BfResponse* first = lone_tap(0, 1);
    BfResponse* second = lone_tap(5, 6);
    BfResponse* blend = shaped_copy(
        first, second, (BfShaping){.pan = -100, .second = {.blend_percent = 50, .pan = 100}}, NULL);
    ck_assert_uint_eq(blend->outputs, 2);
    ck_assert(tap_of(blend, 0, 0, 0) == 0.5 && tap_of(blend, 0, 0, 5) == 0);
    ck_assert(tap_of(blend, 0, 1, 0) == 0 && tap_of(blend, 0, 1, 5) == 0.5);
    bf_response_free(blend);
    bf_response_free(first);
    bf_response_free(second);
}
END_TEST

START_TEST(summed_inputs_reach_each_output_through_one_shared_filter)
{
    Random random = random_new(0);
    BfResponse* pair = empty_response(2, 2);
    add_noise_path(pair, &random, 0, 0, 100);
    add_noise_path(pair, &random, 1, 1, 100);
    BfResponse* summed = shaped_copy(pair, NULL, (BfShaping){.sum_inputs = true}, NULL);
    ck_assert(summed->path_count == 4 && summed->fir_count == 2);
    for (uint32_t p = 0; p < 4; ++p) {
        for (int t = 0; t < 100; ++t) {
            ck_assert(tap_of(summed, p / 2, p % 2, t) == tap_of(pair, p % 2, p % 2, t) / 2);
        }
    }
    bf_response_free(summed);
    bf_response_free(pair);
}
END_TEST

// Each with the frequency up to which its delay is right to a hundredth of a frame.
static const double fine_delays[][2] = {
    {0.01, 10000}, {0.4, 2000}, {1.6, 4000}, {7.5, 10000}, {100.3, 16000}};

START_TEST(a_part_of_a_frame_delays_and_keeps_the_level)
{
    const double frames = fine_delays[_i][0];
    BfResponse* tap = lone_tap(0, 1);
    BfResponse* blend = shaped_copy(
        tap, tap, (BfShaping){.second = {.blend_percent = 100, .delay_ms = frames / 48}}, NULL);
    ck_assert_uint_eq(blend->latency, 0);
    for (int hz = 500; hz <= 20000; hz += 500) {
        const double angle = 2 * M_PI * hz / 48000;
        const double complex gain = gain_at(blend->firs, 48000, hz) * cexp(I * angle * frames);
        assert_near(cabs(gain), 1, 1e-4);
        ck_assert_msg(hz > fine_delays[_i][1] || fabs(carg(gain) / angle) < 0.01, "%d Hz", hz);
    }
    bf_response_free(blend);
    bf_response_free(tap);
}
END_TEST

// A loudspeaker's few resonances, heard `delay` frames late.
static BfResponse* microphone(double delay, double gain)
{
    BfResponse* response = empty_response(1, 1);
    float* taps = add_silent_path(response, 0, 0, 4000);
    for (int t = 0; t < 4000; ++t) {
        const double time = fmax(0, t - delay);
        const double envelope = exp(-time / 60) * (1 - exp(-time * time / 20));
        taps[t] = (float)(gain * envelope * (sin(time / 40) + sin(time / 7) + sin(time / 2.3)));
    }
    return response;
}

START_TEST(align_finds_the_delay_and_the_polarity)
{
    const double delays[] = {140.3, 100, 3.6, 2500.5};
    const double polarity = _i % 2 ? -1 : 1;
    BfResponse* first = microphone(100, 1);
    BfResponse* second = microphone(delays[_i], polarity);
    BfShaped shaped;
    BfResponse* rest =
        shaped_copy(first, second,
                    (BfShaping){.second = {50, .is_inverted = true, .is_aligned = true}}, &shaped);
    assert_near(shaped.aligned_ms * 48, 100 - delays[_i], 0.02);
    ck_assert(shaped.is_flipped == (polarity < 0));
    ck_assert_double_lt(bf_power_db(bf_response_energy(rest) / bf_response_energy(first)), -50);
    bf_response_free(rest);
    bf_response_free(first);
    bf_response_free(second);
}
END_TEST

START_TEST(channels_that_do_not_go_together_are_refused)
{
    const uint32_t sizes[][2] = {{1, 3}, {2, 2}, {2, 3}};
    BfResponse* first = empty_response(2, 3);
    BfResponse* second = empty_response(sizes[_i][0], sizes[_i][1]);
    BfError error;
    BfShaped shaped;
    ck_assert_int_eq(bf_apply_shaping(first, &(BfShaping){.pan = 1},
                                      &(BfShapingContext){.second = second}, &shaped, &error),
                     BF_BAD_ARGUMENT);
    assert_mentions(error.message,
                    _i < 2 ? "the first filter is 2 in, 3 out" : "3 outputs has no left");
    bf_response_free(first);
    bf_response_free(second);
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_loop_test(tests, a_blend_is_the_weighted_sum_with_its_pans_polarity_and_delay, 0, 2);
    tcase_add_loop_test(tests, each_end_of_the_blend_is_one_filter_bit_for_bit, 0, 2);
    tcase_add_loop_test(tests, latencies_are_brought_level, 0, 2);
    tcase_add_test(tests, a_pan_makes_two_outputs_of_one);
    tcase_add_test(tests, summed_inputs_reach_each_output_through_one_shared_filter);
    tcase_add_loop_test(tests, a_part_of_a_frame_delays_and_keeps_the_level, 0,
                        sizeof fine_delays / sizeof *fine_delays);
    tcase_add_loop_test(tests, align_finds_the_delay_and_the_polarity, 0, 4);
    tcase_add_loop_test(tests, channels_that_do_not_go_together_are_refused, 0, 3);
}
