#include "dsp/load/formats/samples.h"

#include <string.h>

enum {
    BLOCK_SAMPLES = 2048,
};

size_t bf_sample_width(BfRawFormat format)
{
    static const uint8_t widths[] = {[BF_RAW_F32LE] = 4, [BF_RAW_F64LE] = 8, [BF_RAW_S16LE] = 2,
                                     [BF_RAW_S24LE] = 3, [BF_RAW_S32LE] = 4, [BF_RAW_S24LE4] = 4};
    return widths[format];
}

static float decode(const uint8_t* bytes, BfRawFormat format)
{
    uint64_t bits = 0; // the sample, at the top
    for (size_t b = 0; b < bf_sample_width(format); ++b) {
        bits = bits >> 8 | (uint64_t)bytes[b] << 56;
    }
    bits = format == BF_RAW_S24LE4 ? bits >> 32 << 40 : bits;
    if (format == BF_RAW_F32LE) {
        const uint32_t word = (uint32_t)(bits >> 32);
        float value = 0;
        memcpy(&value, &word, sizeof value);
        return value;
    }
    double value = (double)(int64_t)bits * 0x1p-63;
    if (format == BF_RAW_F64LE) {
        memcpy(&value, &bits, sizeof value);
    }
    return (float)value;
}

BfStatus bf_samples_read(BfLoader* loader, const BfFile* file, BfSamples samples, BfSound* sound)
{
    const size_t width = bf_sample_width(samples.format);
    const uint32_t channels = samples.channels;
    BfStatus status = bf_sound_allocate(loader, channels, samples.bytes / width / channels, sound);
    const uint64_t total = sound->frames * channels;
    uint8_t block[BLOCK_SAMPLES * sizeof(double)];
    for (uint64_t done = 0; done < total && status == BF_OK; done += BLOCK_SAMPLES) {
        const size_t count = total - done < BLOCK_SAMPLES ? total - done : BLOCK_SAMPLES;
        status =
            bf_file_read(file, samples.offset + done * width, block, count * width, loader->error);
        for (size_t s = 0; s < count && status == BF_OK; ++s) {
            sound->taps[(done + s) % channels][(done + s) / channels] =
                decode(block + s * width, samples.format);
        }
    }
    return status;
}

BfStatus bf_samples_padding(const BfFile* file, BfSamples samples, BfPadding* padding,
                            BfError* error)
{
    *padding = (BfPadding){.may_be_low = true, .may_be_high = true};
    const uint64_t total = samples.bytes / 4;
    uint8_t block[BLOCK_SAMPLES][4];
    BfStatus status = BF_OK;
    for (uint64_t done = 0;
         done < total && status == BF_OK && (padding->may_be_low || padding->may_be_high);
         done += BLOCK_SAMPLES) {
        const size_t count = total - done < BLOCK_SAMPLES ? total - done : BLOCK_SAMPLES;
        status = bf_file_read(file, samples.offset + done * 4, block, count * 4, error);
        for (size_t s = 0; s < count && status == BF_OK; ++s) {
            const uint8_t* bytes = block[s];
            padding->may_be_low &= bytes[3] == 0 || (bytes[3] == 0xFF && bytes[2] >= 0x80);
            padding->may_be_high &= bytes[0] == 0;
            padding->detailed += bytes[0] || bytes[1];
        }
    }
    return status;
}
