// The channels of one of Equalizer APO's stages: the device's, and after them the virtual ones that
// Copy: makes.
#pragma once

#include "dsp/load/pipeline.h"
#include "dsp/load/text/words.h"

typedef struct {
    BfPipeline pipeline;
    BfSelection selected;
    uint32_t real;                    // the device's
    uint32_t mask;                    // their speakers
    BfSpan names[BF_MAX_CHANNELS];    // of the virtual ones
    bool is_waiting[BF_MAX_CHANNELS]; // it was given sound that no copy has taken yet
} BfApoChannels;

// All are selected.
void bf_apo_channels_init(BfApoChannels* channels, BfLoader* loader, uint32_t count, uint32_t mask);

// What follows "Channel:". Gives the first name that is no channel's, or an empty span.
BfSpan bf_apo_select(BfApoChannels* channels, BfWords* words);

// What follows "Copy:". The text must last as long as the channels.
BfStatus bf_apo_copy(BfApoChannels* channels, BfWords* words);

// The channels that a device in the order of 7.1 needs, for every speaker that was given sound.
uint32_t bf_apo_channels_needed(const BfApoChannels* channels);

BfStatus bf_apo_end_virtual(BfApoChannels* channels);
