// Decodes FLAC of any width with libFLAC. libsndfile takes only 8, 16 and 24 bits.
#pragma once

#include <sndfile.h>
#include <stddef.h>

typedef struct BfFlacReader BfFlacReader;

// Reads a regular file from its first byte, and leaves its position as it is. `info` is filled as
// libsndfile would, with the narrowest encoding that holds the samples. Null if it is not FLAC.
BfFlacReader* bf_flac_open(int descriptor, SF_INFO* info);

// Gives interleaved samples: `*frames` frames, and fewer only at the end or at damage. Returns what
// the damage is, or null. A file that only ends early is not damaged.
const char* bf_flac_read(BfFlacReader* reader, float* samples, size_t* frames);

// Accepts null.
void bf_flac_close(BfFlacReader* reader);
