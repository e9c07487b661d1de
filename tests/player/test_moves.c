// The live stage under the hand: drags, jumps and nonsense.
#include "tests/player/rig.h"
#include "tests/support/suite.h"

#include <math.h>
#include <stddef.h>

#define AT(field) offsetof(BfLiveSettings, field)

typedef struct {
    size_t field;
    double from;
    double to;
    unsigned slope;
} Drag;

static const Drag drags[] = {
    {AT(cuts.low_hz), 80, 120, 0},       {AT(cuts.low_hz), 220, 150, 0},
    {AT(cuts.low_hz), 0, 40, 0},         {AT(cuts.high_hz), 8000, 7000, 0},
    {AT(cuts.high_hz), 24000, 20000, 0}, {AT(predelay_ms), 20, 30, 0},
    {AT(predelay_ms), 0, 15, 0},         {AT(predelay_ms), 40, 0, 0},
    {AT(cuts.low_hz), 100, 300, 6},      {AT(cuts.low_hz), 100, 300, 24},
    {AT(tone.low_shelf.db), -6, 6, 0},   {AT(tone.high_shelf.db), 0, -1, 0},
    {AT(tone.widening), 0, 0.1, 0},
};

static BfLiveSettings settings_at(const Drag* drag, double share)
{
    BfLiveSettings settings = {.cuts.slope = drag->slope};
    const double value = drag->from + (drag->to - drag->from) * share;
    memcpy((char*)&settings + drag->field, &value, sizeof value);
    return settings;
}

// For a second, with a new value every `every` frames.
static void drag_along(Rig* rig, const Drag* drag, uint32_t every)
{
    for (uint32_t done = every; done <= RATE; done += every) {
        rig_set_live(rig, settings_at(drag, (double)done / RATE));
        rig_run(rig, every);
    }
}

static Rig rig_with(const BfResponse* response, Signal input, uint32_t call, BfLiveSettings first)
{
    const Rig rig = rig_new(NULL, input, response->outputs, call);
    rig_offer(&rig, response, BF_HAND_OVER_FADE);
    rig_set_live(&rig, first);
    return rig;
}

// A wire to the first of two outputs, so that width has something to act on.
static BfResponse* left_only(void)
{
    BfResponse* response = empty_response(1, 2);
    add_silent_path(response, 0, 0, 1)[0] = 1;
    return response;
}

START_TEST(a_drag_keeps_a_long_tail_within_a_decibel)
{
    const Drag* drag = &drags[_i];
    Random random = random_new(0);
    BfResponse* response = dense_response(&random, 1, 2, 5 * RATE);
    Rig rigs[2];
    for (int r = 0; r < 2; ++r) {
        rigs[r] = rig_new(NULL, signal_silent(1, 3 * RATE), 2, 64);
        rigs[r].input.data[0][0] = 1;
        rigs[r].treatment.is_normalized = _i % 2;
        rig_offer(&rigs[r], response, BF_HAND_OVER_FADE);
        rig_set_live(&rigs[r], settings_at(drag, r));
    }
    rig_run(&rigs[0], RATE);
    drag_along(&rigs[0], drag, _i % 2 ? 64 : 1600);
    rig_finish(&rigs[0]);
    rig_finish(&rigs[1]);
    for (size_t t = RATE; t < 3 * RATE; t += RATE / 10) {
        ck_assert_double_eq_tol(level_db(&rigs[0].output, t, t + RATE / 10),
                                level_db(&rigs[1].output, t, t + RATE / 10), 1);
    }
    rig_free(&rigs[0]);
    rig_free(&rigs[1]);
    bf_response_free(response);
}
END_TEST

// In the end the sound is that of a control which never moved.
static void assert_smooth_and_settled(Rig* rig, const BfResponse* response, BfLiveSettings last)
{
    rig_finish(rig);
    ck_assert_double_lt(roughness(&rig->output), SMOOTH);
    Rig still = rig_with(response, signal_sine(rig->input.frames), 64, last);
    rig_finish(&still);
    float largest = 0;
    for (size_t t = rig->input.frames - RATE / 10; t < rig->input.frames; ++t) {
        largest = fmaxf(largest, fabsf(rig->output.data[0][t] - still.output.data[0][t]));
    }
    ck_assert_float_lt(largest, 2 * ROUNDING);
    ck_assert_uint_eq(bf_player_status(rig->player).overflows, 0);
    rig_free(&still);
    rig_free(rig);
}

START_TEST(a_drag_makes_no_click)
{
    const Drag* drag = &drags[_i / 2];
    BfResponse* response = left_only();
    Rig rig = rig_with(response, signal_sine(3 * RATE), 0, settings_at(drag, 0));
    rig_run(&rig, RATE / 4 + 17);
    drag_along(&rig, drag, _i % 2 ? 64 : 1600);
    assert_smooth_and_settled(&rig, response, settings_at(drag, 1));
    bf_response_free(response);
}
END_TEST

static const BfLiveSettings places[] = {
    {.predelay_ms = 0},
    {.predelay_ms = 19},
    {.predelay_ms = 333.3},
    {.predelay_ms = 1e9},
    {.predelay_ms = -INFINITY, .cuts = {-5, -5, 7}},
    {.cuts = {10.01, 0, 0}},
    {.cuts = {150, 0, 0}},
    {.cuts = {290, 0, 0}},
    {.cuts = {INFINITY, 0, 0}},
    {.cuts = {0, 250, 0}},
    {.cuts = {1e-300, 1e-300, 0}},
    {.cuts = {150, 400, 6}},
    {.cuts = {3000, 100, 48}},
    {.tone = {{24, 300}, {-24, 100}, 1}},
    {.tone = {{-1e9, 1e9}, {INFINITY, -1}, -7}},
    {NAN, {NAN, NAN, 0}, {{NAN, NAN}, {NAN, NAN}, NAN}},
};

#define PLACES (sizeof places / sizeof *places)

START_TEST(a_jump_there_and_back_makes_no_click)
{
    BfResponse* response = left_only();
    Rig rig = rig_with(response, signal_sine(3 * RATE), 0, places[0]);
    rig_run(&rig, RATE / 10 + 60);
    rig_set_live(&rig, places[_i]);
    rig_run(&rig, 2 * RATE + 60);
    rig_set_live(&rig, places[0]);
    assert_smooth_and_settled(&rig, response, places[0]);
    bf_response_free(response);
}
END_TEST

// Most come before the one before is over. Shelves stay out: their boost would hide a click.
START_TEST(a_storm_of_jumps_makes_no_click)
{
    Random random = random_new((uint64_t)_i);
    BfResponse* response = left_only();
    Rig rig = rig_with(response, signal_sine(5 * RATE), 0, places[0]);
    rig_run(&rig, RATE / 10);
    while (rig.at < 2 * RATE) {
        BfLiveSettings settings = places[random_below(&random, PLACES - 3)];
        settings.predelay_ms = places[random_below(&random, 5)].predelay_ms;
        rig_set_live(&rig, settings);
        rig_run(&rig, random_below(&random, random_below(&random, 2) ? 100 : 6000));
    }
    const BfLiveSettings last = {.predelay_ms = 7, .cuts = {100, 900, 0}};
    rig_set_live(&rig, last);
    assert_smooth_and_settled(&rig, response, last);
    bf_response_free(response);
}
END_TEST

START_TEST(the_length_of_calls_does_not_matter)
{
    BfResponse* response = left_only();
    Rig rigs[2];
    for (uint32_t r = 0; r < 2; ++r) {
        rigs[r] = rig_with(response, signal_sine(RATE), 256 * r, places[0]);
        for (uint32_t turn = 0; turn < 40; ++turn) {
            rig_run(&rigs[r], 1001);
            rig_set_live(&rigs[r], (BfLiveSettings){turn % 13 * 3,
                                                    {50 + turn % 9 * 20, 0, 0},
                                                    {.low_shelf.db = turn % 3}});
        }
    }
    for (size_t t = 0; t < RATE; t += 7) {
        ck_assert_float_eq_tol(rigs[0].output.data[0][t], rigs[1].output.data[0][t], ROUNDING);
    }
    rig_free(&rigs[0]);
    rig_free(&rigs[1]);
    bf_response_free(response);
}
END_TEST

// Narrow cuts are made up for by over 30 dB, none of which may meet the sound that they let in.
START_TEST(opening_corrected_cuts_makes_no_burst)
{
    Random random = random_new(0);
    BfResponse* response = tap_response(1, 0);
    Rig rig = rig_new(NULL, signal_noise(&random, 1, RATE), 1, 64);
    rig.treatment.is_normalized = true;
    rig_offer(&rig, response, BF_HAND_OVER_FADE);
    rig_set_live(&rig, (BfLiveSettings){.cuts = {0, 20, 0}});
    rig_run(&rig, RATE / 2);
    rig_set_live(&rig, (BfLiveSettings){.cuts = {0, _i ? 20000 : 0, 0}});
    rig_finish(&rig);
    ck_assert_float_lt(bf_peak(rig.output.data[0], RATE), 4);
    rig_free(&rig);
    bf_response_free(response);
}
END_TEST

void add_tests(TCase* tests)
{
    if (!skip_if(IS_SANITIZED, "the table of drags", "the jumps take the same ways, sooner")) {
        tcase_add_loop_test(tests, a_drag_keeps_a_long_tail_within_a_decibel, 0, 8);
        tcase_add_loop_test(tests, a_drag_makes_no_click, 0, 2 * sizeof drags / sizeof *drags);
    }
    tcase_add_loop_test(tests, a_jump_there_and_back_makes_no_click, IS_SANITIZED ? PLACES - 2 : 1,
                        PLACES);
    tcase_add_loop_test(tests, a_storm_of_jumps_makes_no_click, 0, IS_SANITIZED ? 1 : 6);
    tcase_add_test(tests, the_length_of_calls_does_not_matter);
    tcase_add_loop_test(tests, opening_corrected_cuts_makes_no_burst, 0, 2);
}
