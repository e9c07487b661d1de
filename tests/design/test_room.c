#include "dsp/design/taps.h"
#include "dsp/filter/levels.h"
#include "dsp/filter/spectrum.h"
#include "tests/design/measure.h"
#include "tests/support/suite.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define SEED (test_seed() % UINT32_MAX)

static const struct {
    uint32_t rate;
    double ms;
} decays[] = {{48000, 250}, {44100, 1200}, {96000, 600}, {8000, 8000}};

START_TEST(a_room_decays_in_the_time_given)
{
    const double ms = decays[_i].ms;
    BfResponse* room = design(decays[_i].rate, "/design/room 1000:%g seed=%" PRIu64, ms, SEED);
    assert_near(bf_response_decay_seconds(room) * 1000, ms, 0.1 * ms);
    bf_response_free(room);
}
END_TEST

START_TEST(each_octave_decays_in_its_own_time)
{
    const double bands[][2] = {{125, 2400}, {500, 2000}, {2000, 1400}, {8000, 700}};
    const double hz = bands[_i][0];
    const char* level_in_each = "177:2400 354:2000 707:2000 1414:1400 2828:1400 5657:700";
    BfResponse* room = design(32000, "/design/room %s seed=%" PRIu64, level_in_each, SEED);
    BfResponse* octave =
        design(32000, "/design/bandpass %g %g slope=36", hz / M_SQRT2, hz * M_SQRT2);
    BfError error;
    assert_ok(bf_convolve_firs(room, octave->firs, &error), error);
    assert_near(bf_response_decay_seconds(room) * 1000, bands[_i][1], 0.1 * bands[_i][1]);
    bf_response_free(room);
    bf_response_free(octave);
}
END_TEST

START_TEST(a_seed_gives_one_room_and_another_seed_another)
{
    BfResponse* rooms[3];
    for (int r = 0; r < 3; ++r) {
        rooms[r] = design(48000, "/design/room 1000:200 seed=%d", 7 + r / 2);
    }
    const size_t bytes = rooms[0]->firs->length * sizeof(float);
    ck_assert(memcmp(rooms[0]->firs->taps, rooms[1]->firs->taps, bytes) == 0);
    ck_assert(memcmp(rooms[0]->firs->taps, rooms[2]->firs->taps, bytes) != 0);
    for (int r = 0; r < 3; ++r) {
        bf_response_free(rooms[r]);
    }
}
END_TEST

static double correlation(const BfFir* a, const BfFir* b)
{
    double sum = 0;
    for (uint32_t t = 0; t < a->length; ++t) {
        sum += (double)a->taps[t] * b->taps[t];
    }
    return sum / sqrt(bf_filter_energy(a) * bf_filter_energy(b));
}

static double middle_power(const BfFir* fir, uint32_t rate)
{
    const double hz = 1000;
    float db = 0;
    BfError error;
    assert_ok(bf_filter_spectrum_db(fir, rate, 3, &hz, 1, &db, &error), error);
    return pow(10, db / 10);
}

START_TEST(a_stereo_room_has_four_unrelated_paths_and_the_gain_given_at_any_rate)
{
    const uint32_t rate = _i ? 192000 : 44100;
    BfError error;
    BfResponse* room = NULL;
    assert_ok(try_design("/design/room 1000:500 gain=-10",
                         (BfDesignTarget){rate, 2, 0, .finder = NULL}, &room, &error),
              error);
    ck_assert_uint_eq(room->fir_count, 4);
    for (uint32_t a = 0; a < 4; ++a) {
        for (uint32_t b = 0; b < a; ++b) {
            assert_near(correlation(&room->firs[a], &room->firs[b]), 0, 0.15);
        }
    }
    for (uint32_t o = 0; o < 2; ++o) {
        assert_near(middle_power(filter_between(room, o, o), rate), 0.07, 1e-4);
        assert_near(middle_power(filter_between(room, 1 - o, o), rate), 0.03, 1e-4);
    }
    bf_response_free(room);
}
END_TEST

// Gaussian noise has a kurtosis of 3, and a few strong reflections far more.
static double kurtosis(const BfFir* fir, uint32_t first, uint32_t count)
{
    double second = 0;
    double fourth = 0;
    for (uint32_t t = first; t < first + count; ++t) {
        second += pow(fir->taps[t], 2) / count;
        fourth += pow(fir->taps[t], 4) / count;
    }
    return fourth / (second * second);
}

START_TEST(reflections_come_within_the_size_and_the_tail_is_dense)
{
    BfResponse* room = design(48000, "/design/room 1000:1000 size=50");
    BfResponse* plate = design(48000, "/design/room 1000:1000 size=0");
    ck_assert_double_gt(kurtosis(room->firs, 0, 2400), 10);
    assert_near(kurtosis(room->firs, 2500, 2400), 3, 0.5);
    assert_near(kurtosis(plate->firs, 0, 2400), 3, 0.5);
    bf_response_free(room);
    bf_response_free(plate);
}
END_TEST

START_TEST(tone_is_6_db_down_at_its_frequency)
{
    BfResponse* room = design(48000, "/design/room 1000:500 tone=6000 size=0");
    const double hz[] = {500, 6000};
    float db[2];
    BfError error;
    assert_ok(bf_filter_spectrum_db(room->firs, 48000, 1, hz, 2, db, &error), error);
    assert_near(db[1] - db[0], -6, 1);
    bf_response_free(room);
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_loop_test(tests, a_room_decays_in_the_time_given, 0, sizeof decays / sizeof *decays);
    tcase_add_loop_test(tests, each_octave_decays_in_its_own_time, 0, 4);
    tcase_add_test(tests, a_seed_gives_one_room_and_another_seed_another);
    tcase_add_loop_test(
        tests, a_stereo_room_has_four_unrelated_paths_and_the_gain_given_at_any_rate, 0, 2);
    tcase_add_test(tests, reflections_come_within_the_size_and_the_tail_is_dense);
    tcase_add_test(tests, tone_is_6_db_down_at_its_frequency);
}
