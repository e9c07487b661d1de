// The weight of each speaker, by table 4 of ITU-R BS.1770-4.
#include "cli/audio/loudness.h"
#include "tests/support/suite.h"

#include <math.h>
#include <stdlib.h>

enum {
    RATE = 48000,
};

static const struct {
    uint32_t mask;
    uint32_t channels;
    double last_weights[8]; // of up to 8 channels at the end; 0 for the LFE
} cases[] = {
    {BF_MASK_5_1, 6, {1, 1, 1, 0, 1.41, 1.41}},
    {BF_MASK_7_1 & ~BF_MASK_BACKS, 6, {1, 1, 1, 0, 1.41, 1.41}},
    {(BF_MASK_7_1 & ~BF_MASK_BACKS) | BF_SPEAKER_BIT(BF_BC), 7, {1, 1, 1, 0, 1, 1.41, 1.41}},
    {BF_MASK_7_1, 8, {1, 1, 1, 0, 1, 1, 1.41, 1.41}},
    {0xFF, 8, {1, 1, 1, 0, 1, 1, 1.41, 1.41}},
    {BF_MASK_7_1 | BF_MASK_TOP_FRONTS, 10, {1, 0, 1, 1, 1.41, 1.41, 1, 1}},
    {0, 70, {1, 1, 1, 1, 1, 1, 1, 1}},
};

// Half a second of a tone in one channel.
static CliLoudness* measure(uint32_t mask, uint32_t channels, uint32_t channel, double level)
{
    CliLoudness* meter = cli_loudness_new(RATE, channels, (CliSpeakers){.mask = mask});
    float* samples = calloc((size_t)channels * RATE / 2, sizeof *samples);
    ck_assert(meter && samples);
    for (size_t f = 0; f < RATE / 2; ++f) {
        samples[f * channels + channel] = (float)(level * sin((double)f / 8));
    }
    cli_loudness_add(meter, samples, RATE / 2);
    free(samples);
    return meter;
}

START_TEST(each_speaker_has_its_weight)
{
    const uint32_t channels = cases[_i].channels;
    const uint32_t first = channels > 8 ? channels - 8 : 0;
    CliLoudness* mono = measure(0, 1, 0, 0.5);
    for (uint32_t c = first; c < channels; ++c) {
        CliLoudness* speaker = measure(cases[_i].mask, channels, c, 1);
        const double weight = cases[_i].last_weights[c - first];
        // What is silent gives a gain of 1.
        ck_assert_double_eq_tol(cli_loudness_gain(speaker, mono), weight > 0 ? 2 * sqrt(weight) : 1,
                                1e-6);
        cli_loudness_free(speaker);
    }
    cli_loudness_free(mono);
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_loop_test(tests, each_speaker_has_its_weight, 0, sizeof cases / sizeof *cases);
}
