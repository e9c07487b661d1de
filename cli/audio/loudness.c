#include "cli/audio/loudness.h"

#include "dsp/base/realtime.h"
#include "dsp/filter/loudness.h"

#include <math.h>
#include <stdlib.h>

// The standard's figures, as powers.
#define ABSOLUTE_GATE 1.1725e-7 // -70 LUFS
#define RELATIVE_GATE 0.1
#define SURROUND_WEIGHT 1.41

enum {
    STEPS_A_SECOND = 10,
    BLOCK_STEPS = 4,
    // Blocks are tallied by level. Only a gate that falls inside a bin is approximate.
    BINS_A_DECADE = 100,
    DECADES = 60,
    BINS = BINS_A_DECADE * DECADES,
};

typedef struct {
    double weight;
    double state[2][2]; // of each section
} Channel;

struct CliLoudness {
    BfBiquad sections[2];
    uint32_t channel_count;
    uint32_t step_frames;
    uint32_t filled; // frames of this step
    uint64_t steps;
    double energies[BLOCK_STEPS]; // of the latest steps
    struct {
        double power;
        double blocks;
    } bins[BINS];
    Channel channels[];
};

static double weight_of(uint32_t bit)
{
    const uint32_t surround = BF_SPEAKER_BIT(BF_BL) | BF_SPEAKER_BIT(BF_BR) |
                              BF_SPEAKER_BIT(BF_BC) | BF_SPEAKER_BIT(BF_SL) | BF_SPEAKER_BIT(BF_SR);
    return bit == BF_SPEAKER_BIT(BF_LFE) ? 0 : bit & surround ? SURROUND_WEIGHT : 1;
}

CliLoudness* cli_loudness_new(uint32_t rate, uint32_t channels, CliSpeakers speakers)
{
    CliLoudness* meter = calloc(1, sizeof *meter + channels * sizeof(Channel));
    if (meter) {
        bf_k_weighting(rate, meter->sections);
        meter->channel_count = channels;
        meter->step_frames = rate / STEPS_A_SECOND;
        for (uint32_t c = 0, mask = speakers.mask; c < channels; ++c, mask &= mask - 1) {
            meter->channels[c].weight = weight_of(mask & (0U - mask));
        }
    }
    return meter;
}

static double weighted_energy(const CliLoudness* meter, Channel* channel, const float* samples,
                              size_t frames)
{
    Channel local = *channel;
    double energy = 0;
    for (size_t i = 0; i < frames; ++i) {
        double x = samples[i * meter->channel_count];
        for (int s = 0; s < 2; ++s) {
            const BfBiquad* section = &meter->sections[s];
            const double y = section->b0 * x + local.state[s][0];
            local.state[s][0] = section->b1 * x + local.state[s][1] - section->a1 * y;
            local.state[s][1] = section->b2 * x - section->a2 * y;
            x = y;
        }
        energy += x * x;
    }
    *channel = local;
    return local.weight * energy;
}

static void end_step(CliLoudness* meter)
{
    double power = 0;
    for (int s = 0; s < BLOCK_STEPS; ++s) {
        power += meter->energies[s] / (BLOCK_STEPS * meter->step_frames);
    }
    if (++meter->steps >= BLOCK_STEPS && power > 0 && isfinite(power)) {
        const double level = (log10(power) + DECADES / 2.0) * BINS_A_DECADE;
        const size_t bin = (size_t)fmin(fmax(level, 0), BINS - 1);
        meter->bins[bin].power += power;
        meter->bins[bin].blocks += 1;
    }
    meter->energies[meter->steps % BLOCK_STEPS] = 0;
    meter->filled = 0;
}

void cli_loudness_add(CliLoudness* meter, const float* samples, size_t frames)
{
    const BfFloatMode mode = bf_flush_denormals();
    while (frames) {
        const uint32_t room = meter->step_frames - meter->filled;
        const uint32_t count = frames < room ? (uint32_t)frames : room;
        for (uint32_t c = 0; c < meter->channel_count; ++c) {
            meter->energies[meter->steps % BLOCK_STEPS] +=
                weighted_energy(meter, &meter->channels[c], samples + c, count);
        }
        samples += (size_t)count * meter->channel_count;
        frames -= count;
        meter->filled += count;
        if (count == room) {
            end_step(meter);
        }
    }
    bf_set_float_mode(mode);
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

// A sound that is shorter than a block is measured with silence after it.
static double gated_power(CliLoudness* meter, double gate)
{
    while (meter->steps < BLOCK_STEPS) {
        end_step(meter);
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
    return wanted > 0 && power > 0 ? sqrt(wanted / power) : 1;
}
