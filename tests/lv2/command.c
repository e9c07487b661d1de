// Each control against its option in `binfold render`.
#include "tests/lv2/parts.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const BfVariant* const stereo = &bf_variants[2];

typedef struct {
    BfParameter parameter;
    float value;
} Control;

static const struct {
    const char* options;
    Control controls[4];
} meanings[] = {
    {"--match", {{BF_PARAM_MATCH, 0.1F}}},
    {"--match --lowcut 900",
     {{BF_PARAM_MATCH, 1}, {BF_PARAM_NORMALIZE, 1}, {BF_PARAM_LOWCUT, 900}}},
    {"--normalize --lowcut 900 --highcut 3000",
     {{BF_PARAM_NORMALIZE, 1}, {BF_PARAM_LOWCUT, 900}, {BF_PARAM_HIGHCUT, 3000}}},
    {"--slope 6 --lowcut 200", {{BF_PARAM_SLOPE, 6}, {BF_PARAM_LOWCUT, 200}}},
    {"--slope 12 --highcut 2000", {{BF_PARAM_SLOPE, 13}, {BF_PARAM_HIGHCUT, 2000}}},
    {"--slope 24 --lowcut 200 --normalize",
     {{BF_PARAM_SLOPE, 24}, {BF_PARAM_LOWCUT, 200}, {BF_PARAM_NORMALIZE, 1}}},
    {"--slope 48 --highcut 2000", {{BF_PARAM_SLOPE, 48}, {BF_PARAM_HIGHCUT, 2000}}},
    {"--low-shelf 6", {{BF_PARAM_LOW_SHELF, 6}}},
    {"--low-shelf -9:500", {{BF_PARAM_LOW_SHELF, -9}, {BF_PARAM_LOW_SHELF_HZ, 500}}},
    {"--high-shelf -6", {{BF_PARAM_HIGH_SHELF, -6}}},
    {"--high-shelf 9:1500", {{BF_PARAM_HIGH_SHELF, 9}, {BF_PARAM_HIGH_SHELF_HZ, 1500}}},
    {"--width 150 --predelay 7", {{BF_PARAM_WIDTH, 150}, {BF_PARAM_PREDELAY, 7}}},
    {"--decay 50", {{BF_PARAM_DECAY, 50}}},
    {"--decay 150 --high-decay 40", {{BF_PARAM_DECAY, 150}, {BF_PARAM_HIGH_DECAY, 40}}},
    {"--stretch 125", {{BF_PARAM_STRETCH, 125}}},
    {"--fade-in 30", {{BF_PARAM_FADE_IN, 30}}},
    {"--reverse --length 50", {{BF_PARAM_REVERSE, 1}, {BF_PARAM_LENGTH, 50}}},
    {"--trim-onset", {{BF_PARAM_TRIM_ONSET, 1}}},
    {"--minimum-phase", {{BF_PARAM_MINIMUM_PHASE, 1}}},
    {"--sum-inputs", {{BF_PARAM_SUM_INPUTS, 1}}},
    {"--pan -40", {{BF_PARAM_PAN, -40}}},
    {"--second b.wav", {{0}}},
    {"--second b.wav --blend 80 --second-pan 60",
     {{BF_PARAM_BLEND, 80}, {BF_PARAM_SECOND_PAN, 60}}},
    {"--second b.wav --second-invert --second-delay -1.25",
     {{BF_PARAM_SECOND_INVERT, 1}, {BF_PARAM_SECOND_DELAY, -1.25F}}},
    {"--second b.wav --align", {{BF_PARAM_ALIGN, 1}}},
};

// The controls are set while the plugin plays, so that the engine has to move.
START_TEST(a_control_gives_what_its_option_gives)
{
    write_room("a.wav", stereo, HOST_RATE / 10);
    write_room("b.wav", stereo, HOST_RATE / 12);
    Random random = random_new(0);
    Signal input = signal_noise(&random, 2, HOST_RATE / 3);
    write_sound("in.wav", &input);
    char command[1024];
    snprintf(command, sizeof command,
             "'" BF_BUILD_DIR
             "/bin/binfold' render in.wav out.wav --ir a.wav --no-tail --quiet --backend cpu %s%s",
             meanings[_i].options,
             strstr(meanings[_i].options, "b.wav") ? " --second-gain auto" : "");
    ck_assert_int_eq(system(command), 0); // NOLINT(cert-env33-c)
    Signal rendered = read_sound("out.wav");

    Host* host = host_open(BF_URI_STEREO, HOST_EXPORTING);
    if (strstr(meanings[_i].options, "b.wav")) {
        host_send_text(host, BF_TEXT_SECOND, path_of("b.wav").text);
    }
    choose_file(host, "a.wav");
    peak_for_noise(host);
    for (const Control* control = meanings[_i].controls; control->parameter; ++control) {
        host->controls[control->parameter] = control->value;
    }
    peak_for_noise(host);
    host_reactivate(host);
    Signal played = host_render(host, &input, 0, true);

    ck_assert(rendered.channels == 2 && rendered.frames == played.frames);
    double error = 0;
    double energy = 0;
    for (uint32_t c = 0; c < 2; ++c) {
        for (size_t n = 0; n < played.frames; ++n) {
            error += pow((double)played.data[c][n] - rendered.data[c][n], 2);
            energy += pow(rendered.data[c][n], 2);
        }
    }
    const double residual = 10 * log10(error / energy);
    ck_assert_msg(residual < LIVE_DB, "%s: %.1f dB", meanings[_i].options, residual);
    signal_free(&played);
    signal_free(&rendered);
    signal_free(&input);
    host_close(host);
}
END_TEST

void add_command_tests(TCase* tests)
{
    tcase_add_loop_test(tests, a_control_gives_what_its_option_gives, 0,
                        sizeof meanings / sizeof *meanings);
}
