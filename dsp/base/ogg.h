// What an Ogg file says that libsndfile does not pass on.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define BF_OGG_HEAD_BYTES 47 // a first page of one segment, as far as Opus's family

// The channel mapping families of RFC 7845 and RFC 8486.
enum {
    BF_NOT_OPUS = -1,
    BF_OPUS_STEREO,
    BF_OPUS_SURROUND, // the only one in Vorbis's order
    BF_OPUS_AMBISONIC,
    BF_OPUS_PROJECTED,
};

// From a file's first `size` bytes.
int bf_opus_family(const uint8_t* head, size_t size);

// The same for the sound that begins at `start` in a regular file.
int bf_opus_family_at(int descriptor, off_t start);

// Whether a regular file of `size` bytes lacks the page that ends its stream.
bool bf_ogg_is_cut_short(int descriptor, uint64_t size);
