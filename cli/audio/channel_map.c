#include "cli/audio/channel_map.h"

#include "dsp/base/limits.h"

#include <string.h>

enum {
    MOST_OGG_SPEAKERS = 8
};

uint32_t cli_sort_speakers(const uint8_t* speakers, uint32_t most, CliOrder* order)
{
    *order = (CliOrder){0};
    uint32_t mask = 0;
    uint32_t count = 0;
    for (; count < most && speakers[count] != BF_NO_SPEAKER; ++count) {
        if (speakers[count] > BF_SPEAKER_COUNT || mask & BF_SPEAKER_BIT(speakers[count])) {
            return 0;
        }
        mask |= BF_SPEAKER_BIT(speakers[count]);
    }
    for (uint32_t c = 0; c < count; ++c) {
        order->places[c] = (uint8_t)__builtin_popcount(mask & (BF_SPEAKER_BIT(speakers[c]) - 1));
        order->count = order->places[c] != c ? count : order->count;
    }
    return mask;
}

uint32_t cli_ogg_speakers(uint32_t channels, CliOrder* order)
{
    static const uint8_t speakers[MOST_OGG_SPEAKERS + 1][MOST_OGG_SPEAKERS] = {
        [3] = {BF_FL, BF_FC, BF_FR},
        [4] = {BF_FL, BF_FR, BF_BL, BF_BR},
        [5] = {BF_FL, BF_FC, BF_FR, BF_BL, BF_BR},
        [6] = {BF_FL, BF_FC, BF_FR, BF_BL, BF_BR, BF_LFE},
        [7] = {BF_FL, BF_FC, BF_FR, BF_SL, BF_SR, BF_BC, BF_LFE},
        [8] = {BF_FL, BF_FC, BF_FR, BF_SL, BF_SR, BF_BL, BF_BR, BF_LFE},
    };
    return cli_sort_speakers(speakers[channels <= MOST_OGG_SPEAKERS ? channels : 0], channels,
                             order);
}

bool cli_needs_mask(CliSpeakers speakers, uint32_t channels)
{
    return channels > 2 || speakers.is_b_format ||
           (speakers.mask && speakers.mask != (channels == 1 ? BF_MASK_CENTRE : BF_MASK_FRONTS));
}

bool cli_suits_ogg(CliSpeakers speakers, uint32_t channels)
{
    CliOrder order;
    const uint32_t mask = speakers.mask;
    const uint32_t fixed = cli_ogg_speakers(channels, &order);
    if (!mask) {
        return !fixed || !(speakers.is_unusual || speakers.is_b_format);
    }
    // A lone surround pair goes by either name, and 0xFF is a writer's guess for any 8 channels.
    return !fixed || mask == fixed || mask == (fixed ^ BF_MASK_BACKS ^ BF_MASK_SIDES) ||
           (mask == 0xFF && channels == 8);
}

static void reorder(const CliOrder* order, float* samples, uint32_t channels, size_t frames,
                    bool is_from_file)
{
    for (size_t f = 0; order->count && f < frames; ++f) {
        float* frame = samples + f * channels;
        float old[BF_SPEAKER_COUNT];
        memcpy(old, frame, order->count * sizeof *old);
        for (uint32_t c = 0; c < order->count; ++c) {
            const uint32_t place = order->places[c];
            frame[is_from_file ? place : c] = old[is_from_file ? c : place];
        }
    }
}

void cli_order_from_file(const CliOrder* order, float* samples, uint32_t channels, size_t frames)
{
    reorder(order, samples, channels, frames, true);
}

void cli_order_for_file(const CliOrder* order, float* samples, uint32_t channels, size_t frames)
{
    reorder(order, samples, channels, frames, false);
}

// Whether each output is still the input of its number: it is fed by that input, or by none.
static bool keeps_channels(const BinfoldFilter* filter)
{
    bool has_own_input[BF_MAX_CHANNELS] = {0};
    for (uint32_t p = 0; p < binfold_filter_info(filter)->path_count; ++p) {
        const BinfoldPath path = binfold_filter_path(filter, p);
        has_own_input[path.output] |= path.input == path.output;
    }
    for (uint32_t p = 0; p < binfold_filter_info(filter)->path_count; ++p) {
        if (!has_own_input[binfold_filter_path(filter, p).output]) {
            return false;
        }
    }
    return binfold_filter_info(filter)->inputs == binfold_filter_info(filter)->outputs;
}

static bool crosses_channels(const BinfoldFilter* filter)
{
    for (uint32_t p = 0; p < binfold_filter_info(filter)->path_count; ++p) {
        if (binfold_filter_path(filter, p).input != binfold_filter_path(filter, p).output) {
            return true;
        }
    }
    return false;
}

// Speakers that bleed into each other, as in a reverb or under bass management, are still those
// speakers. But a matrix on B-format is as likely to be a decoder.
CliSpeakers cli_speakers_after(CliSpeakers inputs, const BinfoldFilter* filter)
{
    const bool is_true =
        keeps_channels(filter) && !(inputs.is_b_format && crosses_channels(filter));
    return is_true ? inputs : (CliSpeakers){.is_unusual = true};
}
