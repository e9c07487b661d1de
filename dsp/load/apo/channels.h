// The channels of one of Equalizer APO's stages: the device's, and after them the virtual ones that
// Copy: makes.
#pragma once

#include "dsp/load/pipeline.h"
#include "dsp/load/text/words.h"

// The device that a config is read for, and how well that suits it. The stages share it.
typedef struct {
    uint32_t count;
    uint32_t mask;
    uint32_t only_rate; // of the files that count, or 0 for all

    bool has_sound[BF_MAX_CHANNELS]; // of its own channels, by now
    bool lacks_input;                // it has no speaker for one
    bool feeds_backs;                // by their names, which may stand for the sides
    bool feeds_sides;
    uint32_t idle_lines;   // filters on channels that are silent, or that it lacks
    uint32_t nearest_rate; // of a file's to the engine's
    bool has_several_rates;
} BfApoDevice;

typedef struct {
    BfPipeline pipeline;
    BfSelection selected;
    BfApoDevice* device;
    // These three are for the virtual channels.
    BfSpan names[BF_MAX_CHANNELS];
    bool has_sound[BF_MAX_CHANNELS];
    bool is_waiting[BF_MAX_CHANNELS]; // it was given sound that no copy has taken yet
} BfApoChannels;

// All are selected.
void bf_apo_channels_init(BfApoChannels* channels, BfLoader* loader, BfApoDevice* device);

// Whether any of the selected channels has sound.
bool bf_apo_is_heard(BfApoChannels* channels);

// What follows "Channel:". Gives the first name that is no channel's, or an empty span.
BfSpan bf_apo_select(BfApoChannels* channels, BfWords* words);

// What follows "Copy:". The text must last as long as the channels.
BfStatus bf_apo_copy(BfApoChannels* channels, BfWords* words);

// The device's channels, or more if a speaker that it lacks was given sound.
uint32_t bf_apo_channels_needed(const BfApoChannels* channels);

BfStatus bf_apo_end_virtual(BfApoChannels* channels);
