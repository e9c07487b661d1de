// One channel of little-endian samples with no header.
#include "dsp/load/formats/formats.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    BLOCK_FRAMES = 2048,
};

// No filter has such a tap, but bytes taken for the wrong kind of float nearly always do.
#define IMPLAUSIBLE_TAP 1e6F

static size_t width_of(BfRawFormat format)
{
    static const uint8_t widths[] = {[BF_RAW_F32LE] = 4,
                                     [BF_RAW_F64LE] = 8,
                                     [BF_RAW_S16LE] = 2,
                                     [BF_RAW_S24LE] = 3,
                                     [BF_RAW_S32LE] = 4};
    return widths[format];
}

static float decode(const uint8_t* bytes, BfRawFormat format)
{
    uint64_t bits = 0; // the sample, at the top
    for (size_t b = 0; b < width_of(format); ++b) {
        bits = bits >> 8 | (uint64_t)bytes[b] << 56;
    }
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

static BfStatus read_samples(BfLoader* loader, const BfFile* file, BfRawFormat format,
                             const BfSound* sound)
{
    const size_t width = width_of(format);
    uint8_t block[BLOCK_FRAMES * sizeof(double)];
    float peak = 0;
    for (uint64_t done = 0; done < sound->frames; done += BLOCK_FRAMES) {
        const uint64_t left = sound->frames - done;
        const size_t count = left < BLOCK_FRAMES ? left : BLOCK_FRAMES;
        const BfStatus status =
            bf_file_read(file, done * width, block, count * width, loader->error);
        if (status != BF_OK) {
            return status;
        }
        for (size_t f = 0; f < count; ++f) {
            sound->taps[0][done + f] = decode(block + f * width, format);
            peak = fmaxf(peak, fabsf(sound->taps[0][done + f]));
        }
    }
    if (peak > IMPLAUSIBLE_TAP && isfinite(peak)) {
        return BF_REFUSE(loader, BF_REMEDY_RAW_FORMAT,
                         "read as %s it has a tap of %.3g, so that is not its format",
                         bf_raw_format_name(format), peak);
    }
    return BF_OK;
}

static BfStatus read_raw(BfLoader* loader, const BfContent* content, BfSound* sound)
{
    const BfFile* file = &content->file;
    const BfRawFormat format = content->raw_format;
    const size_t width = width_of(format);
    snprintf(sound->format, sizeof sound->format, "raw %s", bf_raw_format_name(format));
    if (file->size % width) {
        return BF_REFUSE(loader, BF_REMEDY_RAW_FORMAT,
                         "%" PRIu64 " bytes are not a whole number of %s samples", file->size,
                         bf_raw_format_name(format));
    }
    const BfStatus status = bf_sound_allocate(loader, 1, file->size / width, sound);
    return status != BF_OK ? status : read_samples(loader, file, format, sound);
}

static bool is_raw(const BfContent* content)
{
    return content->raw_format != BF_RAW_UNKNOWN;
}

const BfFormat bf_format_raw = {is_raw, .read = read_raw};
