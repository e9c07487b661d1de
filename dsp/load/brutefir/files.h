// Files of taps as BruteFIR reads them: in the format that the config names, whatever they hold.
#pragma once

#include "dsp/load/sound.h"

typedef struct BfBruteFormat BfBruteFormat;

typedef struct {
    const BfBruteFormat* format;
    uint32_t skip; // bytes
} BfBruteEncoding;

// Sets the format, or refuses its name.
BfStatus bf_brute_find_format(const char* name, BfBruteEncoding* encoding, BfError* error);

// Reads `sound->file` as one channel, and reports it. The message of a failure begins with the
// path.
BfStatus bf_brute_read_taps(BfLoader* loader, BfBruteEncoding encoding, BfSound* sound);
