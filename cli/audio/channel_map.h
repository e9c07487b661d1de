// What the channels of a sound mean. Between reading and writing they are always in WAV's order.
#pragma once

#include "binfold.h"
#include "dsp/base/speakers.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// All zeros where nothing is known.
typedef struct {
    uint32_t mask;    // WAV's. Channels past its bits have no speaker
    bool is_b_format; // ambisonics, as in an .amb file
    bool is_unusual;  // with no mask: the file says that they are not those of their count
} CliSpeakers;

// Where each of a file's first `count` channels stands in WAV's order. All zeros moves none.
typedef struct {
    uint32_t count;
    uint8_t places[BF_SPEAKER_COUNT];
} CliOrder;

// The mask and the order of a file's speakers, which BF_NO_SPEAKER or `most` ends. The mask is 0
// if one is unknown or is there twice.
uint32_t cli_sort_speakers(const uint8_t* speakers, uint32_t most, CliOrder* order);

// Ogg gives each count of channels up to 8 its speakers, in an order of its own.
uint32_t cli_ogg_speakers(uint32_t channels, CliOrder* order);

// Whether a plain WAV header, with no mask, would say too little.
bool cli_needs_mask(CliSpeakers speakers, uint32_t channels);

// False if these are known not to be Ogg's fixed speakers for their count of channels.
bool cli_suits_ogg(CliSpeakers speakers, uint32_t channels);

// These move the channels of interleaved frames in place.
void cli_order_from_file(const CliOrder* order, float* samples, uint32_t channels, size_t frames);
void cli_order_for_file(const CliOrder* order, float* samples, uint32_t channels, size_t frames);

// What is known to be true of the outputs.
CliSpeakers cli_speakers_after(CliSpeakers inputs, const BinfoldFilter* filter);
