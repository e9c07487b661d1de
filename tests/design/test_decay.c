#include "dsp/design/bands.h"
#include "dsp/design/taps.h"
#include "dsp/filter/levels.h"
#include "tests/design/shaped.h"

#include <math.h>

#define assert_within_5_percent(actual, wanted) assert_near((actual) / (wanted), 1, 0.05)

static const double percents[] = {25, 60, 101, 140, 200};

// The decay time in a band half an octave wide.
static double decay_at(const BfResponse* response, double hz)
{
    BfError error;
    BfResponse* band = empty_response(1, 1);
    BfResponse* filtered = shaped_copy(response, NULL, (BfShaping){0}, NULL);
    const BfBands bands = {BF_BANDPASS, {hz / 1.19, hz * 1.19}, .edge_count = 2, .slope = 48};
    assert_ok(bf_design_bands(&bands, band, &error), error);
    assert_ok(bf_convolve_firs(filtered, band->firs, &error), error);
    const double seconds = bf_response_decay_seconds(filtered);
    bf_response_free(filtered);
    bf_response_free(band);
    return seconds;
}

START_TEST(a_built_in_room_decays_as_asked_at_every_frequency)
{
    const double factor = percents[_i] / 100;
    BfResponse* hall = preset_at("hall", 48000, 2);
    BfResponse* shaped = shaped_copy(hall, NULL, (BfShaping){.decay_percent = percents[_i]}, NULL);
    assert_within_5_percent(bf_response_decay_seconds(shaped),
                            factor * bf_response_decay_seconds(hall));
    for (int hz = 500; hz <= 8000; hz *= 4) {
        assert_within_5_percent(decay_at(shaped, hz), factor * decay_at(hall, hz));
    }
    ck_assert_uint_eq(shaped->latency, 0);
    bf_response_free(shaped);
    bf_response_free(hall);
}
END_TEST

START_TEST(the_highs_decay_apart_from_the_lows)
{
    const BfShaping cases[] = {{.high_decay_percent = 40},
                               {.decay_percent = 50, .high_decay_percent = 200},
                               {.decay_percent = 150, .high_decay_percent = 50}};
    const double lows[] = {1, 0.5, 1.5};
    const double highs[] = {0.4, 1, 0.75};
    BfResponse* room = noisy_room(0, 96000, 1.5, -200);
    BfResponse* shaped = shaped_copy(room, NULL, cases[_i], NULL);
    assert_within_5_percent(decay_at(shaped, 700), lows[_i] * decay_at(room, 700));
    assert_within_5_percent(decay_at(shaped, 8000), highs[_i] * decay_at(room, 8000));
    bf_response_free(shaped);
    bf_response_free(room);
}
END_TEST

START_TEST(a_longer_decay_sinks_into_the_noise_floor_and_does_not_raise_it)
{
    enum {
        STEP = 4800
    };
    const double floor_db = -40 - 10 * _i;
    BfResponse* room = noisy_room(0, 120000, 0.5, floor_db);
    BfResponse* shaped = shaped_copy(room, NULL, (BfShaping){.decay_percent = 200}, NULL);
    const double start_db = level_db(shaped->firs, 0, STEP);
    const double floor = pow(10, level_db(room->firs, 60000, 60000) / 10);
    for (uint32_t step = 1; step < 22; ++step) {
        const double wanted = 10 * log10(pow(10, (start_db - 6.0 * step) / 10) + floor);
        assert_near(level_db(shaped->firs, step * STEP, STEP), wanted, 2);
    }
    bf_response_free(shaped);
    bf_response_free(room);
}
END_TEST

START_TEST(a_tail_that_was_cut_off_is_carried_on)
{
    BfResponse* room = noisy_room(0, 36000, 1, -200); // ends at -45 dB
    BfResponse* shaped = shaped_copy(room, NULL, (BfShaping){.decay_percent = 200}, NULL);
    assert_near(level_db(shaped->firs, 57600, 9600) - level_db(shaped->firs, 0, 9600), -36, 1.5);
    bf_response_free(shaped);
    bf_response_free(room);
}
END_TEST

START_TEST(the_direct_sound_keeps_its_taps_and_an_echo_its_place)
{
    BfResponse* room = noisy_room(1000, 48000, 1, -200);
    room->firs->taps[1000] = 20;
    room->firs->taps[3000] = 5;
    BfResponse* shaped = shaped_copy(room, NULL, (BfShaping){.decay_percent = percents[_i]}, NULL);
    assert_same_taps(shaped->firs->taps, room->firs->taps, 1100);
    ck_assert(level_db(shaped->firs, 3000, 1) > level_db(shaped->firs, 3001, 200) + 15);
    bf_response_free(shaped);
    bf_response_free(room);
}
END_TEST

// Else a knob would jump as it leaves the middle.
START_TEST(a_decay_near_100_percent_is_near_the_filter_itself)
{
    BfResponse* room = noisy_room(0, 96000, 1, -70);
    BfResponse* shaped =
        shaped_copy(room, NULL, (BfShaping){.decay_percent = _i ? 100.1 : 99.9}, NULL);
    for (uint32_t t = 0; t < 90000; ++t) {
        shaped->firs->taps[t] -= room->firs->taps[t];
    }
    for (uint32_t t = 0; t < 90000; t += 9000) {
        ck_assert_double_lt(level_db(shaped->firs, t, 9000), level_db(room->firs, t, 9000) - 15);
    }
    bf_response_free(shaped);
    bf_response_free(room);
}
END_TEST

START_TEST(steady_noise_has_no_decay_to_change)
{
    BfResponse* noise = noisy_room(0, 48000, 1e9, -200);
    BfResponse* shaped =
        shaped_copy(noise, NULL, (BfShaping){.decay_percent = _i ? 200 : 50}, NULL);
    ck_assert_uint_eq(shaped->firs->length, 48000);
    assert_near(level_db(shaped->firs, 24000, 24000), level_db(noise->firs, 24000, 24000), 0.5);
    bf_response_free(shaped);
    bf_response_free(noise);
}
END_TEST

void add_tests(TCase* tests)
{
    const int count = sizeof percents / sizeof *percents;
    tcase_add_loop_test(tests, a_built_in_room_decays_as_asked_at_every_frequency, 0, count);
    tcase_add_loop_test(tests, the_highs_decay_apart_from_the_lows, 0, 3);
    tcase_add_loop_test(tests, a_longer_decay_sinks_into_the_noise_floor_and_does_not_raise_it, 0,
                        3);
    tcase_add_test(tests, a_tail_that_was_cut_off_is_carried_on);
    tcase_add_loop_test(tests, the_direct_sound_keeps_its_taps_and_an_echo_its_place, 0, count);
    tcase_add_loop_test(tests, a_decay_near_100_percent_is_near_the_filter_itself, 0, 2);
    tcase_add_loop_test(tests, steady_noise_has_no_decay_to_change, 0, 2);
}
