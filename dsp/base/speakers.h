// Which speaker each channel of a sound is for. A WAV channel mask has a bit for each speaker, and
// the channels follow each other in the order of those bits.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Speaker n is bit n - 1. CAF's first labels are the same numbers.
typedef enum {
    BF_NO_SPEAKER,
    BF_FL,
    BF_FR,
    BF_FC,
    BF_LFE,
    BF_BL,
    BF_BR,
    BF_FLC,
    BF_FRC,
    BF_BC,
    BF_SL,
    BF_SR,
    BF_TC, // from here on, overhead
    BF_TFL,
    BF_TFC,
    BF_TFR,
    BF_TBL,
    BF_TBC,
    BF_TBR,
    BF_SPEAKER_COUNT = BF_TBR,
} BfSpeaker;

#define BF_SPEAKER_BIT(speaker) (1U << ((speaker)-1))

enum {
    BF_MASK_FRONTS = BF_SPEAKER_BIT(BF_FL) | BF_SPEAKER_BIT(BF_FR),
    BF_MASK_CENTRE = BF_SPEAKER_BIT(BF_FC),
    BF_MASK_LFE = BF_SPEAKER_BIT(BF_LFE),
    BF_MASK_BACKS = BF_SPEAKER_BIT(BF_BL) | BF_SPEAKER_BIT(BF_BR),
    BF_MASK_SIDES = BF_SPEAKER_BIT(BF_SL) | BF_SPEAKER_BIT(BF_SR),
    BF_MASK_TOP_FRONTS = BF_SPEAKER_BIT(BF_TFL) | BF_SPEAKER_BIT(BF_TFR),
    BF_MASK_TOP_BACKS = BF_SPEAKER_BIT(BF_TBL) | BF_SPEAKER_BIT(BF_TBR),
    BF_MASK_5_1 = BF_MASK_FRONTS | BF_MASK_CENTRE | BF_MASK_LFE | BF_MASK_BACKS,
    BF_MASK_7_1 = BF_MASK_5_1 | BF_MASK_SIDES,
};

// Whether the mask has one speaker for each channel. libsndfile and others give 0xFF to any 8
// channels, so that seldom means five front speakers, and does not count.
static inline bool bf_mask_fits(uint32_t mask, uint32_t channels)
{
    return mask && mask != 0xFF && (uint32_t)__builtin_popcount(mask) == channels;
}

// BF_NO_SPEAKER for a channel past the mask's speakers.
static inline BfSpeaker bf_speaker_at(uint32_t mask, uint32_t channel)
{
    for (; channel && mask; --channel) {
        mask &= mask - 1;
    }
    const int speaker = __builtin_ffs((int)mask);
    return speaker <= BF_SPEAKER_COUNT ? (BfSpeaker)speaker : BF_NO_SPEAKER;
}

// By the mask if it fits, or else in the order of 7.1: FL FR FC LFE BL BR SL SR.
static inline BfSpeaker bf_likely_speaker(uint32_t mask, uint32_t channels, uint32_t channel)
{
    return bf_speaker_at(bf_mask_fits(mask, channels) ? mask : BF_MASK_7_1, channel);
}
