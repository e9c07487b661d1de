// Little-endian samples, which libsndfile is not asked to read.
#pragma once

#include "dsp/load/file.h"
#include "dsp/load/sound.h"

typedef struct {
    BfRawFormat format;
    uint64_t offset;   // bytes
    uint64_t bytes;    // a part of a frame at their end is dropped
    uint32_t channels; // interleaved; at least 1
} BfSamples;

size_t bf_sample_width(BfRawFormat format);

// Gives `sound` its channels and frames.
BfStatus bf_samples_read(BfLoader* loader, const BfFile* file, BfSamples samples, BfSound* sound);

// Where in their 4 bytes the samples could keep 24 bits.
typedef struct {
    bool may_be_low;   // each top byte is 0 or the sign
    bool may_be_high;  // each low byte is 0
    uint64_t detailed; // samples with something in their two low bytes
} BfPadding;

BfStatus bf_samples_padding(const BfFile* file, BfSamples samples, BfPadding* padding,
                            BfError* error);
