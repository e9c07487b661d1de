// What a container can be made to say of its channels.
#pragma once

#include "cli/audio/speakers.h"

#include <sndfile.h>

// Whether a plain WAV header, with no mask, would say too little.
bool cli_needs_mask(CliSpeakers speakers, uint32_t channels);

// Before the first sample is written. A WAV file's mask is left to cli_find_mask().
void cli_write_channel_map(SNDFILE* file, const SF_INFO* info, CliSpeakers speakers);

// Where in a WAV or RF64 header the mask stands, or 0. libsndfile cannot be told to write none: it
// guesses one from the count of channels.
size_t cli_find_mask(const void* header, size_t size);

// Whether Ogg's fixed speakers for this count of channels are the ones in `mask`.
bool cli_suits_ogg(uint32_t mask, uint32_t channels);
