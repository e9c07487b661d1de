// One engine: gains, the dry path, bypass, reset and the meters.
#include "tests/player/rig.h"
#include "tests/support/realtime_guard.h"
#include "tests/support/suite.h"

#include <math.h>

static const uint32_t calls[] = {0, 1, 64, 100, 20000};
#define CALL_COUNT ((int)(sizeof calls / sizeof *calls))

static Rig mono_noise_rig(size_t frames, uint32_t call)
{
    Random random = random_new(call);
    return rig_new(NULL, signal_noise(&random, 1, frames), 1, call);
}

START_TEST(first_frame_is_fully_filtered)
{
    Random random = random_new((uint64_t)_i);
    BfResponse* response = dense_response(&random, 2, 3, 3000);
    Rig rig = rig_new(NULL, signal_noise(&random, 2, 20000), 3, calls[_i]);
    rig_offer(&rig, response, BF_HAND_OVER_FADE);
    rig_finish(&rig);
    ck_assert_double_lt(residual_db(response, &rig.input, &rig.output, 0), EXACT_DB);
    rig_free(&rig);
    bf_response_free(response);
}
END_TEST

START_TEST(nothing_leaks_with_no_filter)
{
    Rig rig = mono_noise_rig(5000, 0);
    rig_finish(&rig);
    ck_assert_float_eq(largest_deviation(&rig, 0, 5000, 0, 0), 0);
    ck_assert_uint_eq(bf_player_status(rig.player).engines, 0);
    rig_free(&rig);
}
END_TEST

// The same mix as one filter: wet times the taps, plus dry at the filter's own latency.
static BfResponse* mixed_response(const BfResponse* wet, BfMix mix)
{
    BfResponse* mixed = empty_response(wet->inputs, wet->outputs);
    for (uint32_t p = 0; p < wet->path_count; ++p) {
        const BfPath path = wet->paths[p];
        const BfFir* fir = &wet->firs[path.fir];
        float* taps = add_silent_path(mixed, path.input, path.output, fir->length);
        for (uint32_t t = 0; t < fir->length; ++t) {
            taps[t] = mix.wet * fir->taps[t];
        }
        taps[wet->latency] += path.input == path.output % wet->inputs ? mix.dry : 0;
    }
    return mixed;
}

START_TEST(dry_lines_up_with_wet)
{
    static const struct {
        uint32_t inputs, outputs, plan_latency, own_latency;
    } cases[] = {{1, 1, 0, 0}, {1, 2, 0, 301}, {2, 2, 256, 0}, {2, 5, 1000, 77}, {3, 2, 64, 999}};
    const BfMix mix = {.wet = 0.5F, .dry = -0.75F};
    Random random = random_new((uint64_t)_i);
    BfResponse* response = dense_response(&random, cases[_i].inputs, cases[_i].outputs, 1000);
    response->latency = cases[_i].own_latency;
    BfResponse* mixed = mixed_response(response, mix);

    Rig rig = rig_new(NULL, signal_noise(&random, response->inputs, 9000), response->outputs, 0);
    bf_player_set_mix(rig.player, mix);
    rig_offer_plan(&rig, response, 64, cases[_i].plan_latency, BF_HAND_OVER_AT_ONCE);
    rig_finish(&rig);
    ck_assert_double_lt(residual_db(mixed, &rig.input, &rig.output, cases[_i].plan_latency),
                        EXACT_DB);
    ck_assert_uint_eq(bf_player_status(rig.player).latency,
                      cases[_i].plan_latency + cases[_i].own_latency);
    rig_free(&rig);
    bf_response_free(mixed);
    bf_response_free(response);
}
END_TEST

START_TEST(gains_glide_and_end_exact)
{
    BfResponse* response = tap_response(1, 0);
    Rig rig = rig_new(NULL, signal_sine(20000), 1, calls[_i]);
    rig_offer(&rig, response, BF_HAND_OVER_FADE);
    rig_run(&rig, 2460);
    for (int change = 0; change < 20; ++change) {
        bf_player_set_mix(rig.player, (BfMix){.wet = (float)(change % 2), .dry = 0.1F});
        rig_run(&rig, 333);
    }
    bf_player_set_mix(rig.player, (BfMix){.wet = 0, .dry = 0.3F});
    const size_t changed = rig.at;
    rig_finish(&rig);
    ck_assert_double_lt(roughness(&rig.output), 2 * SMOOTH); // straight ramps have corners
    ck_assert_float_gt(largest_deviation(&rig, changed, changed + FADE / 2, 0.3F, 0), 0.01F);
    ck_assert_float_eq(largest_deviation(&rig, changed + FADE, rig.at, 0.3F, 0), 0);
    rig_free(&rig);
    bf_response_free(response);
}
END_TEST

START_TEST(bypass_is_smooth_aligned_and_comes_back_exact)
{
    BfResponse* response = tap_response(-0.5F, 2000);
    response->latency = 500;
    Rig rig = rig_new(NULL, signal_sine(20000), 1, calls[_i]);
    rig_offer_plan(&rig, response, 64, 128, BF_HAND_OVER_FADE);
    rig_run(&rig, 5010);
    bf_player_set_mix(rig.player, (BfMix){.wet = 1, .bypass = true});
    rig_run(&rig, 5000);
    bf_player_set_mix(rig.player, (BfMix){.wet = 1});
    rig_finish(&rig);
    ck_assert_double_lt(roughness(&rig.output), 2 * SMOOTH);
    ck_assert_float_eq(largest_deviation(&rig, 5010 + FADE, 10010, 1, 628), 0);
    ck_assert_float_lt(largest_deviation(&rig, 10010 + FADE, rig.at, -0.5F, 2128), ROUNDING);
    rig_free(&rig);
    bf_response_free(response);
}
END_TEST

START_TEST(bad_samples_and_gains_count_as_zero)
{
    BfResponse* response = tap_response(0.5F, 0);
    Rig rig = mono_noise_rig(6000, 64);
    const size_t places[] = {100, 101, 2000, 4100};
    for (size_t p = 0; p < 4; ++p) {
        rig.input.data[0][places[p]] = p % 2 ? NAN : -INFINITY;
    }
    bf_player_set_mix(rig.player, (BfMix){.wet = 1, .dry = 1});
    rig_offer(&rig, response, BF_HAND_OVER_FADE);
    rig_run(&rig, 3000);
    bf_player_set_mix(rig.player, (BfMix){.wet = NAN, .dry = 1});
    rig_finish(&rig);
    for (size_t p = 0; p < 4; ++p) {
        rig.input.data[0][places[p]] = 0;
    }
    ck_assert_float_lt(largest_deviation(&rig, 0, 3000, 1.5F, 0), ROUNDING);
    ck_assert_float_eq(largest_deviation(&rig, 3000 + FADE, 6000, 1, 0), 0);
    ck_assert_uint_eq(bf_player_status(rig.player).bad_samples, 4);
    rig_free(&rig);
    bf_response_free(response);
}
END_TEST

START_TEST(reset_forgets_tails_and_the_dry_delay)
{
    Random random = random_new(0);
    BfResponse* response = dense_response(&random, 1, 1, 9000);
    response->latency = 700;
    Rig rig = mono_noise_rig(12000, 64);
    bf_player_set_mix(rig.player, (BfMix){.wet = 1, .dry = 1});
    rig_offer(&rig, response, BF_HAND_OVER_FADE);
    rig_run(&rig, 3000);
    rig_offer(&rig, response, BF_HAND_OVER_FADE);
    rig_run(&rig, 500);

    realtime_guard_enter();
    bf_player_reset(rig.player);
    realtime_guard_leave();
    const BfMix mix = {.wet = 0.25F, .dry = 2};
    bf_player_set_mix(rig.player, mix);
    rig.at = 0;
    rig_finish(&rig);
    BfResponse* mixed = mixed_response(response, mix);
    ck_assert_double_lt(residual_db(mixed, &rig.input, &rig.output, 0), EXACT_DB);
    rig_free(&rig);
    bf_response_free(mixed);
    bf_response_free(response);
}
END_TEST

START_TEST(a_null_input_is_silence_and_the_float_mode_is_kept)
{
    BfResponse* response = tap_response(1, 3);
    response->latency = 3;
    Rig rig = mono_noise_rig(1000, 64);
    bf_player_set_mix(rig.player, (BfMix){.wet = 1, .dry = 1});
    bf_player_set_metering(rig.player, true);
    rig_offer(&rig, response, BF_HAND_OVER_FADE);
    const BfFloatMode flags = 0x3f; // x86 keeps its exception flags in the same word
    const BfFloatMode mode = bf_float_mode() | flags;
    rig.output.data[0][999] = 1;
    bf_player_process(rig.player, (const float*[]){NULL}, rig.output.data, 1000);
    ck_assert_uint_eq(bf_float_mode() | flags, mode);
    ck_assert_float_eq(largest_deviation(&rig, 0, 1000, 0, 0), 0);
    rig_free(&rig);
    bf_response_free(response);
}
END_TEST

START_TEST(a_call_of_no_frames_tells_the_latency)
{
    BfResponse* response = tap_response(1, 0);
    Rig rig = mono_noise_rig(1, 64);
    rig_offer_plan(&rig, response, 64, 512, BF_HAND_OVER_FADE);
    ck_assert(bf_player_process(rig.player, (const float*[]){NULL}, rig.output.data, 0));
    ck_assert_uint_eq(bf_player_status(rig.player).latency, 512);
    rig_free(&rig);
    bf_response_free(response);
}
END_TEST

START_TEST(status_comes_about_ten_times_a_second)
{
    BfResponse* response = tap_response(1, 0);
    Rig rig = mono_noise_rig(4096, 0);
    rig_offer(&rig, response, BF_HAND_OVER_FADE);
    const uint32_t call = (uint32_t[]){1, 64, 1000}[_i];
    // Hosts split calls, so a short one says nothing about those that follow.
    int news = bf_player_process(rig.player, (const float**)rig.input.data, rig.output.data, 1);
    for (uint32_t done = 0; done < 2 * RATE; done += call) {
        news += bf_player_process(rig.player, (const float**)rig.input.data, rig.output.data, call);
    }
    ck_assert_msg(news >= 19 && news <= 21, "%d in two seconds", news);
    const float load = bf_player_status(rig.player).load;
    ck_assert(load > 0 && isfinite(load));
    rig_free(&rig);
    bf_response_free(response);
}
END_TEST

START_TEST(peaks_are_held_until_taken)
{
    BfResponse* response = tap_response(0.25F, 0);
    Rig rig = mono_noise_rig(3000, 0);
    rig.input.data[0][500] = 9;
    rig.input.data[0][1500] = -4;
    rig.input.data[0][1600] = NAN;
    rig_offer(&rig, response, BF_HAND_OVER_FADE);
    rig_run(&rig, 1000);
    bf_player_set_metering(rig.player, true);
    rig_finish(&rig);
    const BinfoldMeter meter = bf_player_take_meter(rig.player, 0);
    ck_assert_float_eq(meter.input_peak, 4);
    ck_assert_float_eq_tol(meter.output_peak, 1, ROUNDING);
    ck_assert_float_eq(bf_player_take_meter(rig.player, 0).input_peak, 0);
    rig_free(&rig);
    bf_response_free(response);
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_loop_test(tests, first_frame_is_fully_filtered, 0, CALL_COUNT);
    tcase_add_test(tests, nothing_leaks_with_no_filter);
    tcase_add_loop_test(tests, dry_lines_up_with_wet, 0, 5);
    tcase_add_loop_test(tests, gains_glide_and_end_exact, 0, CALL_COUNT);
    tcase_add_loop_test(tests, bypass_is_smooth_aligned_and_comes_back_exact, 0, CALL_COUNT);
    tcase_add_test(tests, bad_samples_and_gains_count_as_zero);
    tcase_add_test(tests, reset_forgets_tails_and_the_dry_delay);
    tcase_add_test(tests, a_null_input_is_silence_and_the_float_mode_is_kept);
    tcase_add_test(tests, a_call_of_no_frames_tells_the_latency);
    tcase_add_loop_test(tests, status_comes_about_ten_times_a_second, 0, 3);
    tcase_add_test(tests, peaks_are_held_until_taken);
}
