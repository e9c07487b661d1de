// What a sound file's header says and libsndfile does not pass on, for filters and for audio.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t data_offset; // of the chunk of samples' content; 0 if none was found
    uint64_t data_bytes;  // as the header gives them
    bool is_cut_short;    // the file ends before they do
} BfSoundHeader;

// Knows WAV, RF64, W64, AIFF, CAF and AU, and gives zeros for any other file. `descriptor` is that
// of a regular file of `size` bytes, and keeps its position.
BfSoundHeader bf_sound_header(int descriptor, uint64_t size);
