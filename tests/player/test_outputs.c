// What guards and adjusts the outputs: overflow, trims, the ceiling and the clips.
#include "dsp/player/ceiling.h"
#include "tests/player/rig.h"
#include "tests/support/suite.h"

#include <float.h>
#include <math.h>

static Rig rig_through(float gain, Signal input, uint32_t outputs, uint32_t call)
{
    BfResponse* response = empty_response(1, outputs);
    for (uint32_t o = 0; o < outputs; ++o) {
        add_silent_path(response, 0, o, 1)[0] = gain / (float)(1 + o);
    }
    const Rig rig = rig_new(NULL, input, outputs, call);
    rig_offer(&rig, response, BF_HAND_OVER_FADE);
    bf_response_free(response);
    return rig;
}

static void set_trim(const Rig* rig, uint32_t output, BinfoldTrim trim)
{
    BfError error;
    assert_ok(bf_player_set_trim(rig->player, output, trim, &error), error);
}

static size_t count_over(const Signal* signal, float level)
{
    size_t count = 0;
    for (uint32_t c = 0; c < signal->channels; ++c) {
        for (size_t t = 0; t < signal->frames; ++t) {
            count += !(fabsf(signal->data[c][t]) <= level);
        }
    }
    return count;
}

// The filter is a long one, which would hold what overflowed for all its length.
START_TEST(an_overflow_in_the_engine_is_counted_and_soon_over)
{
    BfResponse* response = tap_response(1e-12F, 2 * RATE);
    response->firs[0].taps[0] = 1;
    Rig rig = rig_new(NULL, signal_sine(3 * RATE), 1, 64);
    for (size_t t = 6400; t < 6464; ++t) {
        rig.input.data[0][t] = FLT_MAX;
    }
    rig_offer(&rig, response, BF_HAND_OVER_FADE);
    rig_set_live(&rig, (BfLiveSettings){.predelay_ms = _i});
    rig_finish(&rig);
    ck_assert_uint_eq(count_over(&rig.output, FLT_MAX), 0);
    ck_assert_uint_gt(bf_player_status(rig.player).overflows, 0);
    ck_assert_float_lt(largest_deviation(&rig, 6600, 3 * RATE, 1, (uint32_t)_i * 48), ROUNDING);
    rig_free(&rig);
    bf_response_free(response);
}
END_TEST

// The engine's own sums stay finite.
START_TEST(an_overflow_after_the_engine_is_counted_and_soon_over)
{
    Rig rig = rig_through(1, signal_sine(RATE), 1, 64);
    for (size_t t = 6400; t < 12800; ++t) {
        rig.input.data[0][t] *= 2e36F;
    }
    if (_i == 0) {
        rig_set_live(&rig, (BfLiveSettings){.tone = {{24, 20000}, {24, 10}, 0}});
        set_trim(&rig, 0, (BinfoldTrim){.gain = 10});
    } else if (_i == 1) {
        bf_player_set_mix(rig.player, (BfMix){.wet = 1e4F, .dry = -1e4F});
    } else {
        set_trim(&rig, 0, (BinfoldTrim){.gain = 1e4F, .delay_ms = 1});
    }
    rig_finish(&rig);
    ck_assert_uint_eq(count_over(&rig.output, FLT_MAX), 0);
    ck_assert_uint_gt(bf_player_status(rig.player).overflows, 0);
    ck_assert_float_lt(bf_peak(rig.output.data[0] + RATE - 1000, 1000), 1e30F);
    rig_free(&rig);
}
END_TEST

START_TEST(trims_set_beforehand_are_exact_from_the_first_frame)
{
    Random random = random_new(0);
    Rig rig = rig_through(1, signal_noise(&random, 1, RATE), 3, 0);
    set_trim(&rig, 0, (BinfoldTrim){.gain = 0.5F, .invert = true, .delay_ms = 2.51F});
    set_trim(&rig, 2, (BinfoldTrim){.gain = 1, .mute = true});
    rig_finish(&rig);
    ck_assert_float_lt(largest_deviation(&rig, 0, RATE, -0.5F, 120), ROUNDING);
    ck_assert_float_eq_tol(rig.output.data[1][0], rig.input.data[0][0] / 2, ROUNDING);
    ck_assert_float_eq(bf_peak(rig.output.data[2], RATE), 0);
    rig_free(&rig);
}
END_TEST

START_TEST(trims_move_without_a_click)
{
    static const BinfoldTrim trims[] = {
        {.gain = 0.25F},
        {.gain = 1, .mute = true},
        {.gain = 1, .invert = true},
        {.gain = 1, .delay_ms = 2.5F},
        {.gain = 1, .delay_ms = 102.5F},
    };
    const BinfoldTrim trim = trims[_i];
    Rig rig = rig_through(1, signal_sine(RATE), 1, 0);
    rig_run(&rig, RATE / 10 + 60);
    set_trim(&rig, 0, trim);
    rig_run(&rig, RATE / 2);
    const float gain = trim.mute ? 0 : trim.invert ? -trim.gain : trim.gain;
    ck_assert_float_lt(
        largest_deviation(&rig, RATE / 3, rig.at, gain, (uint32_t)(trim.delay_ms * 48)), ROUNDING);
    set_trim(&rig, 0, (BinfoldTrim){.gain = 1});
    rig_finish(&rig);
    ck_assert_float_lt(largest_deviation(&rig, RATE * 3 / 4, RATE, 1, 0), ROUNDING);
    ck_assert_double_lt(roughness(&rig.output), SMOOTH);
    rig_free(&rig);
}
END_TEST

START_TEST(a_bad_trim_is_refused)
{
    Rig rig = rig_through(1, signal_sine(1000), 1, 0);
    BfError error;
    ck_assert(bf_player_set_trim(rig.player, 1, (BinfoldTrim){.gain = 1}, &error) != BF_OK);
    assert_mentions(error.message, "no output 2");
    ck_assert(bf_player_set_trim(rig.player, 0, (BinfoldTrim){.gain = NAN}, &error) != BF_OK);
    assert_mentions(error.message, "gain");
    ck_assert(bf_player_set_trim(rig.player, 0, (BinfoldTrim){.delay_ms = 1001}, &error) != BF_OK);
    assert_mentions(error.message, "1001 ms");
    rig_finish(&rig);
    ck_assert_float_lt(largest_deviation(&rig, 0, 1000, 1, 0), ROUNDING);
    rig_free(&rig);
}
END_TEST

START_TEST(no_sample_passes_the_ceiling)
{
    Random random = random_new((uint64_t)_i);
    const double dbfs = -1 - 0.37 * _i;
    Rig rig = rig_through(1000, signal_noise(&random, 1, RATE), 3, 0);
    bf_player_set_ceiling(rig.player, bf_ceiling_level(dbfs));
    bf_player_set_mix(rig.player, (BfMix){.wet = 1, .dry = 4});
    set_trim(&rig, 1, (BinfoldTrim){.gain = 8});
    rig_finish(&rig);
    ck_assert_double_le(bf_ceiling_level(dbfs), pow(10, dbfs / 20));
    ck_assert_uint_eq(count_over(&rig.output, bf_ceiling_level(dbfs)), 0);
    ck_assert_float_eq(bf_peak(rig.output.data[1], RATE), bf_ceiling_level(dbfs));
    const BinfoldState status = bf_player_status(rig.player);
    ck_assert_uint_gt(status.limited, RATE / 2);

    ck_assert_uint_eq(status.latency, 0);
    rig_free(&rig);
}
END_TEST

// A tone is 60 dB too loud for a while. It is lowered whole, and then left as it was.
START_TEST(the_ceiling_changes_nothing_below_it)
{
    Rig rigs[2];
    for (int r = 0; r < 2; ++r) {
        rigs[r] = rig_through(1, signal_sine(3 * RATE), 2, 64);
        for (size_t t = RATE / 2; t < RATE; ++t) {
            rigs[r].input.data[0][t] *= 1000;
        }
        bf_player_set_ceiling(rigs[r].player, r ? 0.5001F : 0);
        rig_run(&rigs[r], RATE / 2);
        ck_assert_uint_eq(bf_player_status(rigs[r].player).limited, 0);
        rig_finish(&rigs[r]);
    }
    const float* free_running = rigs[0].output.data[0];
    const float* held = rigs[1].output.data[0];
    ck_assert_mem_eq(free_running, held, RATE / 2 * sizeof(float));
    ck_assert_mem_eq(free_running + RATE * 5 / 2, held + RATE * 5 / 2, RATE / 2 * sizeof(float));
    ck_assert_float_lt(largest_deviation(&rigs[1], RATE / 2 + 100, RATE, 0.0010002F, 0), ROUNDING);
    ck_assert_float_eq_tol(rigs[1].output.data[1][RATE - 60], held[RATE - 60] / 2, ROUNDING);
    rig_free(&rigs[0]);
    rig_free(&rigs[1]);
}
END_TEST

START_TEST(clips_are_counted_for_each_output)
{
    Rig rig = rig_through(3, signal_sine(RATE), 2, 0);
    bf_player_set_metering(rig.player, true);
    rig_finish(&rig);
    ck_assert_uint_gt(bf_player_take_meter(rig.player, 0).clips, 0);
    ck_assert_uint_eq(bf_player_take_meter(rig.player, 0).clips, count_over(&rig.output, 1));
    ck_assert_uint_eq(bf_player_take_meter(rig.player, 1).clips, 0);
    rig_free(&rig);
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_loop_test(tests, an_overflow_in_the_engine_is_counted_and_soon_over, 0, 2);
    tcase_add_loop_test(tests, an_overflow_after_the_engine_is_counted_and_soon_over, 0, 3);
    tcase_add_test(tests, trims_set_beforehand_are_exact_from_the_first_frame);
    tcase_add_loop_test(tests, trims_move_without_a_click, 0, 5);
    tcase_add_test(tests, a_bad_trim_is_refused);
    tcase_add_loop_test(tests, no_sample_passes_the_ceiling, 0, 4);
    tcase_add_test(tests, the_ceiling_changes_nothing_below_it);
    tcase_add_test(tests, clips_are_counted_for_each_output);
}
