#include "tests/design/measure.h"
#include "tests/support/signals.h"
#include "tests/support/suite.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

// Each path is written as its input and output from 1, and its filter as a letter.
static const struct {
    const char* line;
    uint32_t inputs;
    uint32_t outputs;
    const char* matrix;
} routings[] = {
    {"/design/highpass 500", 1, 0, "1x1 11a"},
    {"/design/highpass 500", 1, 2, "1x2 11a 12a"},
    {"/design/highpass 500", 3, 0, "3x3 11a 22a 33a"},
    {"/design/highpass 500 in=2 out=5", 1, 0, "2x5 25a"},
    {"/design/crossover 500", 1, 2, "1x2 11a 12b"},
    {"/design/crossover 500 2000", 2, 0, "2x6 11a 22a 13b 24b 15c 26c"},
    {"/design/crossover 500 in=2 out=3", 2, 0, "2x4 23a 24b"},
    {"/design/room 500:50", 1, 0, "1x2 11a 12b"},
    {"/design/room 500:50", 1, 1, "1x1 11a"},
    {"/design/room 500:50", 2, 2, "2x2 11a 21b 22c 12d"},
    {"/design/room 500:50", 3, 0, "3x3 11a 22b 33c"},
    {"/design/room 500:50 in=2 out=1", 2, 0, "2x1 21a"},
};

START_TEST(a_command_fits_itself_to_the_channels)
{
    const BfDesignTarget target = {8000, routings[_i].inputs, routings[_i].outputs, .finder = NULL};
    BfError error;
    BfResponse* response = NULL;
    assert_ok(try_design(routings[_i].line, target, &response, &error), error);
    char matrix[100];
    char* end = matrix + sprintf(matrix, "%ux%u", response->inputs, response->outputs);
    for (uint32_t p = 0; p < response->path_count; ++p) {
        const BfPath path = response->paths[p];
        end += sprintf(end, " %u%u%c", path.input + 1, path.output + 1, 'a' + (int)path.fir);
    }
    ck_assert_str_eq(matrix, routings[_i].matrix);
    bf_response_free(response);
}
END_TEST

START_TEST(gain_polarity_and_delay_apply_and_delay_is_not_latency)
{
    BfResponse* response = design(48000, "/design/delay 1.5 gain=-20 polarity=inverted delay=1");
    ck_assert_uint_eq(response->firs->length, 121);
    ck_assert_uint_eq(response->latency, 0);
    assert_near(response->firs->taps[120], -0.1, 1e-7);
    assert_near(db_at(response->firs, 48000, 1234), -20, 1e-5);
    bf_response_free(response);
}
END_TEST

static const char* const refusals[][2] = {
    {"/design/notch 50", "unknown command \"/design/notch\""},
    {"/design/lowpass", "expected /design/lowpass HZ"},
    {"/design/lowpass 1 1 500", "expected /design/lowpass HZ"},
    {"/design/lowpass 1k", "not \"1k\""},
    {"/design/lowpass nan", "not \"nan\""},
    {"/design/lowpass 1,000", "a comma could mark decimals or thousands"},
    {"/design/lowpass -5", "a cutoff must be from 1 to"},
    {"/design/lowpass 24000", "under half the sample rate of 48000 Hz"},
    {"/design/bandpass 500 500", "cutoffs must rise"},
    {"/design/lowpass 500 phase=mixed", "phase must be minimum or linear"},
    {"/design/lowpass 500 slope=18", "multiple of 12"},
    {"/design/lowpass 500 slope=24 phase=linear", "slope= goes with phase=minimum"},
    {"/design/lowpass 500 width=24", "width= with phase=linear"},
    {"/design/lowpass 500 seed=3", "no option \"seed=3\"; it takes in= out= gain="},
    {"/design/lowpass 500 gain=1 gain=2", "gain= is given twice"},
    {"/design/lowpass 500 gain=1 600", "\"600\" follows an option"},
    {"/design/lowpass 500 in=1", "in= and out= go together"},
    {"/design/lowpass 500 in=0 out=1", "in must be from 1 to 256"},
    {"/design/lowpass 500 in=1.5 out=1", "in must be a whole number"},
    {"/design/crossover 500 in=1 out=256", "257 outputs"},
    {"/design/bandstop 50 50.0000001", "over the limit"},
    {"/design/bandstop 50 50.0000001 phase=linear", "over the limit"},
    {"/design/lowpass 23999.99999", "over the limit"},
    {"/design/delay 349500 delay=100", "over the limit"},
    {"/design/eq", "expected /design/eq HZ:DB..."},
    {"/design/eq 100 3", "expected /design/eq HZ:DB..."},
    {"/design/eq 100:3 50:1", "50 Hz follows 100 Hz"},
    {"/design/eq 0:3", "a frequency must be over"},
    {"/design/eq 100:300", "a gain must be from -200 to 60 dB"},
    {"/design/room 1000:2.5", "a decay time must be from 50 to 100000 ms"},
    {"GraphicEQ: 20 1; 30; 40 2", "point 2 of GraphicEQ"},
    {"GraphicEQ: 20 1 30 2", "point 1 of GraphicEQ"},
    {"GraphicEQ: 20 1.5; 1,000 2", "a comma could"},
};

START_TEST(a_wrong_line_is_refused_with_its_cause)
{
    BfError error;
    BfResponse* response = NULL;
    const BfStatus status = try_design(
        refusals[_i][0], (BfDesignTarget){48000, 2, 0, .finder = NULL}, &response, &error);
    ck_assert_msg(status == BF_BAD_FILE || status == BF_OVER_LIMIT, "%s", refusals[_i][0]);
    ck_assert_ptr_null(response);
    ck_assert_msg(strstr(error.message, refusals[_i][1]), "%s", error.message);
}
END_TEST

static bool is_sound(const BfResponse* response)
{
    bool is_good = response->path_count > 0;
    for (uint32_t p = 0; p < response->path_count; ++p) {
        const BfPath path = response->paths[p];
        is_good &= path.input < response->inputs && path.output < response->outputs &&
                   path.fir < response->fir_count &&
                   response->latency < response->firs[path.fir].length &&
                   isfinite(cabs(gain_at(&response->firs[path.fir], 8000, 100)));
    }
    return is_good;
}

START_TEST(random_lines_give_a_sound_matrix_or_a_message)
{
    static const char* const starts[] = {
        "/design/lowpass 3990", "/design/highpass 50",  "/design/bandpass 100",
        "/design/bandstop 90",  "/design/crossover 60", "/design/eq 10:-200",
        "/design/room 20:50",   "/design/delay",        "GraphicEQ: 20",
    };
    static const char* const words[] = {
        "200",
        "3000",
        "0",
        "1e308",
        "-1",
        "500:60",
        ":",
        ";",
        "=",
        "6; 900 -200",
        "in=2 out=3",
        "out=256",
        "gain=60",
        "gain=",
        "delay=3",
        "phase=linear",
        "slope=240",
        "slope=12",
        "width=5",
        "length=1",
        "size=0.1",
        "size=1000",
        "early=-200",
        "tone=200",
        "seed=0",
        "%s%n",
        "polarity=inverted",
    };
    Random random = random_new(0);
    int designed = 0;
    for (int n = 0; n < 1000; ++n) {
        char line[200];
        char* end = stpcpy(line, starts[random_below(&random, sizeof starts / sizeof *starts)]);
        for (uint32_t left = random_below(&random, 4); left > 0; --left) {
            end = stpcpy(stpcpy(end, " "),
                         words[random_below(&random, sizeof words / sizeof *words)]);
        }
        const BfDesignTarget target = {8000, 1 + random_below(&random, 3), random_below(&random, 3),
                                       .finder = NULL};
        BfError error = {.message = ""};
        BfResponse* response = NULL;
        const bool is_designed = try_design(line, target, &response, &error) == BF_OK;
        ck_assert_msg(is_designed ? is_sound(response) : !response && error.message[0], "%s", line);
        designed += is_designed;
        bf_response_free(response);
    }
    ck_assert_int_gt(designed, 100);
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_loop_test(tests, a_command_fits_itself_to_the_channels, 0,
                        sizeof routings / sizeof *routings);
    tcase_add_test(tests, gain_polarity_and_delay_apply_and_delay_is_not_latency);
    tcase_add_loop_test(tests, a_wrong_line_is_refused_with_its_cause, 0,
                        sizeof refusals / sizeof *refusals);
    tcase_add_test(tests, random_lines_give_a_sound_matrix_or_a_message);
}
