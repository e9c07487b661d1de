#include "cli/audio/loudness.h"

#include <ebur128.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

// libebur128 weighs the frequencies and the speakers, and measures the blocks. The gates are here,
// because the output's depends on the gain that is being sought, and a very quiet input has none.
// They are the standard's figures, as powers.
#define ABSOLUTE_GATE 1e-7 // -70 LUFS
#define RELATIVE_GATE 0.1

enum {
    STEPS_A_SECOND = 10,
    BLOCK_STEPS = 4,
    FRAMES_AT_ONCE = 256,
    // Blocks are tallied by level. Only a gate that falls inside a bin is approximate.
    BINS_A_DECIBEL = 10,
    BINS = BINS_A_DECIBEL * 600,
};

struct CliLoudness {
    uint32_t channel_count;
    uint32_t step_frames;
    uint64_t frames;
    struct {
        double power;
        double blocks;
    } bins[BINS];
    ebur128_state* channels[]; // one each, since a state takes no more than 64
};

// Only speakers from 60 to 120 degrees weigh more. The back pair stands there unless there are
// sides.
static int place_of(uint32_t mask, uint32_t channel)
{
    const BfSpeaker speaker = bf_speaker_at(mask, channel);
    const uint32_t surrounds = mask & BF_MASK_SIDES ? BF_MASK_SIDES : BF_MASK_BACKS;
    return speaker == BF_LFE                                                 ? EBUR128_UNUSED
           : speaker != BF_NO_SPEAKER && BF_SPEAKER_BIT(speaker) & surrounds ? EBUR128_LEFT_SURROUND
                                                                             : EBUR128_CENTER;
}

CliLoudness* cli_loudness_new(uint32_t rate, uint32_t channels, CliSpeakers speakers)
{
    // Eight channels get this mask from writers that are told of none.
    const uint32_t mask = speakers.mask == 0xFF ? BF_MASK_7_1 : speakers.mask;
    CliLoudness* meter = calloc(1, sizeof *meter + channels * sizeof(ebur128_state*));
    for (uint32_t c = 0; meter && c < channels; ++c) {
        meter->channels[c] = ebur128_init(1, rate, EBUR128_MODE_M);
        if (!meter->channels[c]) {
            cli_loudness_free(meter);
            return NULL;
        }
        ebur128_set_channel(meter->channels[c], 0, place_of(mask, c));
        meter->channel_count = c + 1;
        meter->step_frames = rate / STEPS_A_SECOND;
    }
    return meter;
}

void cli_loudness_free(CliLoudness* meter)
{
    for (uint32_t c = 0; meter && c < meter->channel_count; ++c) {
        ebur128_destroy(&meter->channels[c]);
    }
    free(meter);
}

// The latest 400 ms, with silence before a sound that is shorter.
static void tally_block(CliLoudness* meter)
{
    double power = 0;
    for (uint32_t c = 0; c < meter->channel_count; ++c) {
        double lufs = 0;
        ebur128_loudness_momentary(meter->channels[c], &lufs);
        power += pow(10, lufs / 10);
    }
    if (power > 0 && isfinite(power)) {
        const double level = 10 * log10(power) * BINS_A_DECIBEL + BINS / 2.0;
        const size_t bin = (size_t)fmin(fmax(level, 0), BINS - 1);
        meter->bins[bin].power += power;
        meter->bins[bin].blocks += 1;
    }
}

static bool has_block(const CliLoudness* meter)
{
    return meter->frames / meter->step_frames >= BLOCK_STEPS;
}

void cli_loudness_add(CliLoudness* meter, const float* samples, size_t frames)
{
    for (size_t done = 0, count = 0; done < frames; done += count) {
        const size_t room = meter->step_frames - meter->frames % meter->step_frames;
        count = MIN(MIN(frames - done, room), FRAMES_AT_ONCE);
        for (uint32_t c = 0; c < meter->channel_count; ++c) {
            float channel[FRAMES_AT_ONCE];
            for (size_t f = 0; f < count; ++f) {
                channel[f] = samples[(done + f) * meter->channel_count + c];
            }
            ebur128_add_frames_float(meter->channels[c], channel, count);
        }
        meter->frames += count;
        if (count == room && has_block(meter)) {
            tally_block(meter);
        }
    }
}

static double mean_above(const CliLoudness* meter, double gate)
{
    double power = 0;
    double blocks = 0;
    for (size_t bin = 0; bin < BINS; ++bin) {
        if (meter->bins[bin].power > gate * meter->bins[bin].blocks) {
            power += meter->bins[bin].power;
            blocks += meter->bins[bin].blocks;
        }
    }
    return blocks > 0 ? power / blocks : 0;
}

static double gated_power(CliLoudness* meter, double gate)
{
    if (!has_block(meter)) {
        tally_block(meter);
        meter->frames = UINT64_MAX;
    }
    return mean_above(meter, fmax(gate, RELATIVE_GATE * mean_above(meter, gate)));
}

double cli_loudness_gain(CliLoudness* input, CliLoudness* output)
{
    // An input that is all below the absolute gate still has a level.
    const double gate = gated_power(input, ABSOLUTE_GATE) > 0 ? ABSOLUTE_GATE : 0;
    const double wanted = gated_power(input, gate);
    // Which of the output's blocks pass that gate depends on the gain, so the gain is refined.
    double power = gated_power(output, 0);
    for (int round = 0; round < 3 && wanted > 0; ++round) {
        power = gated_power(output, gate * power / wanted);
    }
    return wanted <= 0 ? 1 : power > 0 ? sqrt(wanted / power) : INFINITY;
}
