// Slopes, shelves and width: what each does to a sine, and that the taps do the same.
#include "dsp/shape/shaping.h"
#include "tests/player/rig.h"
#include "tests/support/suite.h"

#include <math.h>

static BfStatus shape(BfResponse* response, const BfShaping* shaping, BfError* error)
{
    BfShaped shaped;
    return bf_apply_shaping(response, shaping, &(BfShapingContext){0}, &shaped, error);
}

static double gain_db(BfLiveSettings settings, double hz)
{
    BfResponse* wire = tap_response(1, 0);
    Rig rig = rig_new(NULL, signal_silent(1, RATE), 1, 256);
    for (size_t t = 0; t < RATE; ++t) {
        rig.input.data[0][t] = (float)sin(2 * M_PI * hz * (double)t / RATE);
    }
    rig_offer(&rig, wire, BF_HAND_OVER_FADE);
    rig_set_live(&rig, settings);
    rig_finish(&rig);
    const double db = level_db(&rig.output, RATE / 2, RATE) - level_db(&rig.input, RATE / 2, RATE);
    rig_free(&rig);
    bf_response_free(wire);
    return db;
}

// The figures are those of the analog filters, an octave either side of the corner and at it.
START_TEST(a_slope_is_as_steep_as_its_name)
{
    static const struct {
        unsigned slope;
        double db[3];
    } slopes[] = {
        {6, {-0.97, -3.01, -6.99}},   {12, {-1.94, -6.02, -13.98}}, {24, {-0.53, -6.02, -24.61}},
        {48, {-0.03, -6.02, -48.20}}, {120, {0, -6.02, -120.41}},
    };
    const unsigned slope = slopes[_i].slope;
    for (int octave = 0; octave < (slope < 120 ? 3 : 2); ++octave) {
        const double db = slopes[_i].db[octave];
        ck_assert_double_eq_tol(gain_db((BfLiveSettings){.cuts = {200, 0, slope}}, 400 >> octave),
                                db, 0.1);
        ck_assert_double_eq_tol(gain_db((BfLiveSettings){.cuts = {0, 200, slope}}, 100 << octave),
                                db, 0.1);
    }
}
END_TEST

START_TEST(a_shelf_reaches_its_gain_and_half_of_it_at_its_frequency)
{
    const double db = (double[]){-24, -3, 6, 24}[_i];
    const BfLiveSettings low = {.tone.low_shelf.db = db};
    ck_assert_double_eq_tol(gain_db(low, 20), db, 0.1);
    ck_assert_double_eq_tol(gain_db(low, 200), db / 2, 0.1);
    ck_assert_double_eq_tol(gain_db(low, 4000), 0, 0.1);
    const BfLiveSettings high = {.tone.high_shelf = {db, 2000}};
    ck_assert_double_eq_tol(gain_db(high, 100), 0, 0.1);
    ck_assert_double_eq_tol(gain_db(high, 2000), db / 2, 0.1);
    ck_assert_double_eq_tol(gain_db(high, 20000), db, 0.1);
}
END_TEST

START_TEST(width_scales_the_difference_and_keeps_the_sum)
{
    const float width = (float[]){0, 0.5F, 2}[_i];
    Random random = random_new(0);
    BfResponse* wires = empty_response(2, 2);
    add_silent_path(wires, 0, 0, 1)[0] = 1;
    add_silent_path(wires, 1, 1, 1)[0] = 1;
    Rig rig = rig_new(NULL, signal_noise(&random, 2, 1000), 2, 0);
    rig_offer(&rig, wires, BF_HAND_OVER_FADE);
    rig_set_live(&rig, (BfLiveSettings){.tone.widening = width - 1});
    rig_finish(&rig);
    float* const* in = rig.input.data;
    float* const* out = rig.output.data;
    for (size_t t = 0; t < 1000; ++t) {
        ck_assert_float_eq_tol(out[0][t] + out[1][t], in[0][t] + in[1][t], 2 * ROUNDING);
        ck_assert_float_eq_tol(out[0][t] - out[1][t], width * (in[0][t] - in[1][t]), 2 * ROUNDING);
    }
    rig_free(&rig);
    bf_response_free(wires);
}
END_TEST

static const BfLiveSettings tones[] = {
    {.cuts = {10, 20000, 6}},
    {.cuts = {300, 400, 6}},
    {.cuts = {300, 400, 12}},
    {.cuts = {0, 20, 24}},
    {.cuts = {20000, 0, 48}},
    {.tone = {{24, 10}, {-24, 20}, 0}},
    {.tone = {{-24, 20000}, {24, 23000}, 0}},
    {.tone.widening = -1},
    {3, {80, 6000, 24}, {{4, 0}, {-5, 0}, 0.7}},
};

// One input reaches both outputs, one the right alone, and one neither.
START_TEST(the_taps_give_what_the_live_stage_gives)
{
    const BfLiveSettings* live = &tones[_i / 2];
    Random random = random_new((uint64_t)_i);
    BfResponse* response = empty_response(3, 2);
    add_noise_path(response, &random, 0, 0, 900);
    add_noise_path(response, &random, 0, 1, 1500);
    add_noise_path(response, &random, 1, 1, 300);
    BfResponse* plain = NULL;
    BfError error;
    assert_ok(bf_response_copy(response, &plain, &error), error);
    BfShaping shaping = {.normalize = _i % 2};
    assert_ok(shape(plain, &shaping, &error), error);
    Rig rig = rig_new(NULL, signal_noise(&random, 3, RATE), 2, 0);
    rig.treatment.is_normalized = shaping.normalize;
    rig_offer(&rig, plain, BF_HAND_OVER_FADE);
    rig_set_live(&rig, *live);
    rig_finish(&rig);

    shaping.predelay_ms = live->predelay_ms;
    shaping.lowcut_hz = live->cuts.low_hz;
    shaping.highcut_hz = live->cuts.high_hz;
    shaping.slope = live->cuts.slope;
    shaping.tone = live->tone;
    assert_ok(shape(response, &shaping, &error), error);
    ck_assert_double_lt(residual_db(response, &rig.input, &rig.output, 0), -110);
    rig_free(&rig);
    bf_response_free(plain);
    bf_response_free(response);
}
END_TEST

static const struct {
    BfShaping shaping;
    const char* message;
} refused[] = {
    {{.lowcut_hz = 80, .slope = 18}, "18 dB"},
    {{.highcut_hz = 24000, .slope = 6}, "24000 Hz"},
    {{.tone.high_shelf = {3, 23600}}, "high shelf at 23600 Hz"},
    {{.tone.widening = 0.5}, "two outputs"},
};

START_TEST(the_taps_refuse_what_is_out_of_range)
{
    BfResponse* response = tap_response(1, 0);
    BfError error;
    ck_assert(shape(response, &refused[_i].shaping, &error) != BF_OK);
    assert_mentions(error.message, refused[_i].message);
    bf_response_free(response);
}
END_TEST

void add_tests(TCase* tests)
{
    if (!skip_if(IS_UNDER_TSAN, "the tables of tones", "the live stage runs on one thread")) {
        tcase_add_loop_test(tests, a_slope_is_as_steep_as_its_name, 0, 5);
        tcase_add_loop_test(tests, a_shelf_reaches_its_gain_and_half_of_it_at_its_frequency, 0, 4);
        tcase_add_loop_test(tests, the_taps_give_what_the_live_stage_gives, 0,
                            2 * sizeof tones / sizeof *tones);
    }
    tcase_add_loop_test(tests, width_scales_the_difference_and_keeps_the_sum, 0, 3);
    tcase_add_loop_test(tests, the_taps_refuse_what_is_out_of_range, 0,
                        sizeof refused / sizeof *refused);
}
