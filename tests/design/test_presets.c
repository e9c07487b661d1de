#include "dsp/filter/levels.h"
#include "dsp/load/presets.h"
#include "tests/design/measure.h"
#include "tests/support/loading.h"
#include "tests/support/suite.h"

#include <math.h>

static BfLoaded* load(const char* name, uint32_t rate, uint32_t inputs, uint32_t outputs)
{
    const Loading request = {.preset = name, .rate = rate, .inputs = inputs, .outputs = outputs};
    BfError error;
    BfLoaded* loaded = NULL;
    assert_ok(load_and_shape(&request, &loaded, &error), error);
    for (size_t n = 0; n < loaded->note_count; ++n) {
        ck_assert_msg(!loaded->notes[n].is_warning, "%s", loaded->notes[n].text);
    }
    return loaded;
}

START_TEST(a_preset_is_found_by_name_and_feeds_every_output_of_its_plugins)
{
    size_t count = 0;
    const BfPreset* preset = &bf_presets(&count)[_i];
    ck_assert_ptr_eq(bf_preset_find(preset->name), preset);
    ck_assert_ptr_null(bf_preset_find("hal"));
    for (uint32_t shape = 0; shape < 4; ++shape) {
        const uint32_t inputs = 1 + shape / 2;
        const uint32_t outputs = 1 + shape % 2;
        if (bf_preset_suits(preset, inputs, outputs)) {
            BfLoaded* loaded = load(preset->name, 8000, inputs, outputs);
            for (uint32_t o = 0; o < outputs; ++o) {
                ck_assert_double_gt(
                    bf_filter_energy(filter_between(loaded->response, o % inputs, o)), 0.01);
            }
            bf_loaded_free(loaded);
        }
    }
}
END_TEST

static const struct {
    const char* name;
    double seconds; // at 1 kHz, as described
} rooms[] = {
    {"booth", 0.25}, {"room", 0.5},   {"studio", 0.8},    {"chamber", 1.4},
    {"hall", 2.1},   {"church", 3.5}, {"cathedral", 6.5}, {"plate", 2.2},
};

START_TEST(a_room_has_the_level_and_the_decay_described)
{
    ck_assert(bf_preset_find(rooms[_i].name)->is_room);
    const Loading request = {.preset = rooms[_i].name,
                             .rate = 22050,
                             .inputs = 2,
                             .shaping = {.lowcut_hz = 707, .highcut_hz = 1414}};
    BfError error;
    BfLoaded* loaded = NULL;
    assert_ok(load_and_shape(&request, &loaded, &error), error);
    const BfResponse* octave = loaded->response;
    assert_near(bf_response_decay_seconds(octave), rooms[_i].seconds, 0.1 * rooms[_i].seconds);
    assert_near(bf_power_db(bf_response_energy(octave) * 11025 / 707), -9, 2.5);
    bf_loaded_free(loaded);
}
END_TEST

START_TEST(the_rumble_filter_takes_any_number_of_channels)
{
    BfLoaded* loaded = load("rumble", 44100, 6, 0);
    ck_assert(loaded->response->outputs == 6 && loaded->response->path_count == 6);
    const BfFir* last = filter_between(loaded->response, 5, 5);
    ck_assert_double_lt(worst_error(last, 44100, 0, 0, 4), 1e-5);
    ck_assert_double_lt(worst_error(last, 44100, 1, 35, 22050), 0.012);
    bf_loaded_free(loaded);
}
END_TEST

START_TEST(the_telephone_has_its_band)
{
    BfLoaded* loaded = load("telephone", 48000, 1, 0);
    const BfFir* fir = filter_between(loaded->response, 0, 0);
    ck_assert_double_lt(db_at(fir, 48000, 100), -45);
    assert_near(db_at(fir, 48000, 1000), 0, 1);
    ck_assert_double_lt(worst_error(fir, 48000, 0, 5000, 24000), 0.002);
    bf_loaded_free(loaded);
}
END_TEST

START_TEST(crossovers_give_each_input_its_bands_and_sum_to_their_latency)
{
    BfLoaded* loaded = load(_i == 2 ? "crossover-2way" : "crossover-3way", 48000, 2, 0);
    const BfResponse* response = loaded->response;
    ck_assert_uint_eq(response->outputs, 2 * (uint32_t)_i);
    for (int hz = 30; hz < 24000; hz *= 2) {
        double complex sum = 0;
        for (uint32_t o = 1; o < response->outputs; o += 2) {
            sum += gain_at(filter_between(response, 1, o), 48000, hz);
        }
        const double angle = -2 * M_PI * hz / 48000 * response->latency;
        ck_assert_double_lt(cabs(sum - cexp(angle * (double complex)I)), 1e-6);
    }
    bf_loaded_free(loaded);
}
END_TEST

START_TEST(crossfeed_leaves_the_centre_and_sends_the_lows_across_late)
{
    const uint32_t ear = (uint32_t)_i;
    BfLoaded* loaded = load("crossfeed", 48000, 2, 0);
    const BfFir* near = filter_between(loaded->response, ear, ear);
    const BfFir* far = filter_between(loaded->response, 1 - ear, ear);
    for (int hz = 30; hz < 24000; hz *= 2) {
        ck_assert_double_lt(cabs(gain_at(near, 48000, hz) + gain_at(far, 48000, hz) - 1), 1e-6);
    }
    const double complex across = gain_at(far, 48000, 200) / gain_at(near, 48000, 200);
    assert_near(20 * log10(cabs(across)), -6, 0.5);
    assert_near(-carg(across) / (2 * M_PI * 200) * 1000, 0.33, 0.05);
    ck_assert_double_lt(db_at(far, 48000, 8000), -35);
    bf_loaded_free(loaded);
}
END_TEST

void add_tests(TCase* tests)
{
    size_t count = 0;
    bf_presets(&count);
    tcase_add_loop_test(tests, a_preset_is_found_by_name_and_feeds_every_output_of_its_plugins, 0,
                        (int)count);
    tcase_add_loop_test(tests, a_room_has_the_level_and_the_decay_described, 0,
                        sizeof rooms / sizeof *rooms);
    tcase_add_test(tests, the_rumble_filter_takes_any_number_of_channels);
    tcase_add_test(tests, the_telephone_has_its_band);
    tcase_add_loop_test(tests, crossovers_give_each_input_its_bands_and_sum_to_their_latency, 2, 4);
    tcase_add_loop_test(tests, crossfeed_leaves_the_centre_and_sends_the_lows_across_late, 0, 2);
}
