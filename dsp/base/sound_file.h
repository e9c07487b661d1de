// Sound files, for filters and for audio: opening one with libsndfile, and what its header says
// that libsndfile does not pass on.
#pragma once

#include "dsp/base/status.h"

#include <inttypes.h>
#include <sndfile.h>
#include <stdbool.h>
#include <stdint.h>

// For a warning, with the count of stray bytes.
#define BF_STRAY_BYTES                                                                             \
    "%" PRIu64 " bytes follow the samples that its header declares, and are left out; if they "    \
    "are sound, `sox --ignore-length` mends the file"

typedef struct {
    uint64_t data_offset; // of the chunk of samples' content; 0 if none was found
    uint64_t data_bytes;  // as the header gives them
    bool is_cut_short;    // the file ends before they do
    // Whoever wrote this WAV never came back to give their size: they run to the end of the file.
    bool is_unfinished;
    uint64_t stray_bytes; // that follow a WAV's samples and are no chunk, as after a stale size
    bool has_long_text;   // one of AIFF's, which libsndfile does not get past

    // Of a little-endian WAV's "fmt " chunk.
    uint32_t rate;
    uint32_t channels;
    uint32_t sample_bytes;
    bool is_integer;
    bool is_float;
    bool is_padded;   // it says 24 bits, gives them 4 bytes, and does not say which 3
    bool is_24_in_32; // the same in the extensible form, where they belong in the top 3

    int packed_inputs; // mcfx's count, or -1 for a diagonal; 0 if there is none
} BfSoundHeader;

// Knows WAV, RF64, W64, AIFF, CAF and AU, and whether Ogg is cut short. It gives zeros for any
// other file. `descriptor` is that of a regular file of `size` bytes, and keeps its position.
BfSoundHeader bf_sound_header(int descriptor, uint64_t size);

// Whether a WAV's size of its samples is one that stands for "unknown".
bool bf_is_placeholder_size(uint64_t bytes);

// libsndfile keeps the reason why an open failed in a global, so every open goes through these.
// They return its error code, and a failure's message is that reason alone. The descriptor stays
// the caller's to close. FLAC of a width that libsndfile lacks is first decoded into memory.
int bf_sndfile_open(int descriptor, int mode, SF_INFO* info, SNDFILE** file, BfError* error);
int bf_sndfile_write_to(SF_VIRTUAL_IO* stream, void* context, SF_INFO* info, SNDFILE** file,
                        BfError* error);
