// Little-endian samples, which libsndfile is not asked to read.
#include "dsp/base/sound_file.h"
#include "dsp/load/formats/formats.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    BfRawFormat format;
    uint64_t offset;   // bytes
    uint64_t bytes;    // a part of a frame at their end is dropped
    uint32_t channels; // interleaved; at least 1
} Samples;

// Where in their 4 bytes the samples could keep 24 bits.
typedef struct {
    bool may_be_low;   // each top byte is 0 or the sign
    bool may_be_high;  // each low byte is 0
    uint64_t detailed; // samples with something in their two low bytes
} Padding;

enum {
    BLOCK_SAMPLES = 2048,
};

static size_t sample_width(BfRawFormat format)
{
    static const uint8_t widths[] = {[BF_RAW_F32LE] = 4, [BF_RAW_F64LE] = 8, [BF_RAW_S16LE] = 2,
                                     [BF_RAW_S24LE] = 3, [BF_RAW_S32LE] = 4, [BF_RAW_S24LE4] = 4};
    return widths[format];
}

static float decode(const uint8_t* bytes, BfRawFormat format)
{
    uint64_t bits = 0; // the sample, at the top
    for (size_t b = 0; b < sample_width(format); ++b) {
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

// Gives `sound` its channels and frames.
static BfStatus read_samples(BfLoader* loader, const BfFile* file, Samples samples, BfSound* sound)
{
    const size_t width = sample_width(samples.format);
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

static BfStatus find_padding(const BfFile* file, Samples samples, Padding* padding, BfError* error)
{
    *padding = (Padding){.may_be_low = true, .may_be_high = true};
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

// --- One channel of little-endian samples with no header.

// No filter has such a tap, but bytes taken for the wrong kind of float nearly always do.
#define IMPLAUSIBLE_TAP 1e6F

static BfStatus check_floats(BfLoader* loader, BfRawFormat format, const BfSound* sound)
{
    float peak = 0;
    for (uint64_t f = 0; f < sound->frames; ++f) {
        peak = fmaxf(peak, fabsf(sound->taps[0][f]));
    }
    if (peak > IMPLAUSIBLE_TAP && isfinite(peak)) {
        return BF_REFUSE(loader, BF_REMEDY_RAW_FORMAT,
                         "read as %s it has a tap of %.3g, so that is not its format",
                         bf_raw_format_name(format), peak);
    }
    return BF_OK;
}

// ALSA and CamillaDSP say S24LE for what is s24le4 here.
static BfStatus check_padding(BfLoader* loader, const BfFile* file, Samples samples)
{
    Padding padding;
    const BfStatus status = find_padding(file, samples, &padding, loader->error);
    if (status == BF_OK && samples.format == BF_RAW_S24LE4 && !padding.may_be_low) {
        return BF_REFUSE(loader, BF_REMEDY_RAW_FORMAT,
                         "its samples use all 4 bytes, so s24le4 is not its format");
    }
    if (samples.format != BF_RAW_S24LE4 && padding.may_be_low && padding.detailed &&
        file->size % 4 == 0) {
        bf_warn(loader, "%s: read as %s, but every fourth byte is empty, as in s24le4", file->path,
                bf_raw_format_name(samples.format));
    }
    return status;
}

static BfStatus read_raw(BfLoader* loader, const BfContent* content, BfSound* sound)
{
    const BfFile* file = &content->file;
    const BfRawFormat format = content->raw_format;
    snprintf(sound->format, sizeof sound->format, "raw %s", bf_raw_format_name(format));
    if (file->size % sample_width(format)) {
        return BF_REFUSE(loader, BF_REMEDY_RAW_FORMAT,
                         "%" PRIu64 " bytes are not a whole number of %s samples", file->size,
                         bf_raw_format_name(format));
    }
    const Samples samples = {.format = format, .bytes = file->size, .channels = 1};
    const BfStatus status = read_samples(loader, file, samples, sound);
    if (status != BF_OK || format == BF_RAW_S16LE) {
        return status;
    }
    return format == BF_RAW_F32LE || format == BF_RAW_F64LE ? check_floats(loader, format, sound)
                                                            : check_padding(loader, file, samples);
}

BfStatus bf_format_read_raw(BfLoader* loader, const BfFile* file, BfRawFormat format,
                            uint64_t offset, uint64_t most_bytes, BfSound* sound)
{
    snprintf(sound->format, sizeof sound->format, "raw %s", bf_raw_format_name(format));
    BF_TRY(bf_file_check_raw(file, offset, loader->error));
    const uint64_t rest = file->size > offset ? file->size - offset : 0;
    const Samples samples = {format, offset, rest < most_bytes ? rest : most_bytes, 1};
    return read_samples(loader, file, samples, sound);
}

static bool is_raw(const BfContent* content)
{
    return content->raw_format != BF_RAW_UNKNOWN;
}

const BfFormat bf_format_raw = {is_raw, .read = read_raw};

// --- The WAV files that libsndfile would get wrong: those that a recorder never finished, and
// those with 24 bits in 4 bytes.

// BF_RAW_UNKNOWN for what is neither plain integers nor floats.
static BfRawFormat format_of(const BfSoundHeader* header)
{
    static const BfRawFormat integers[9] = {
        [2] = BF_RAW_S16LE, [3] = BF_RAW_S24LE, [4] = BF_RAW_S32LE};
    static const BfRawFormat floats[9] = {[4] = BF_RAW_F32LE, [8] = BF_RAW_F64LE};
    if (header->sample_bytes > 8 || (!header->is_integer && !header->is_float)) {
        return BF_RAW_UNKNOWN;
    }
    return (header->is_float ? floats : integers)[header->sample_bytes];
}

static bool is_odd_wav(const BfContent* content)
{
    const BfSoundHeader header = content->header;
    return header.data_offset && format_of(&header) &&
           (header.is_unfinished || header.is_padded || header.is_24_in_32);
}

// The standard has the 24 bits at the top, and ALSA's programs at the bottom.
static BfStatus find_bits(BfLoader* loader, const BfFile* file, const BfSoundHeader* header,
                          Samples* samples)
{
    Padding padding;
    BF_TRY(find_padding(file, *samples, &padding, loader->error));
    if (padding.may_be_low && !padding.may_be_high) {
        samples->format = BF_RAW_S24LE4;
    } else if (!header->is_24_in_32 && padding.may_be_low == padding.may_be_high) {
        return BF_FAIL(loader->error, BF_BAD_FILE,
                       "this WAV keeps 24 bits in 4 bytes, and its samples do not show in which 3; "
                       "export it again with 32-bit floats");
    }
    return BF_OK;
}

static BfStatus read_odd_wav(BfLoader* loader, const BfContent* content, BfSound* sound)
{
    const BfFile* file = &content->file;
    const BfSoundHeader header = content->header;
    const uint64_t rest = file->size - header.data_offset;
    Samples samples = {format_of(&header), header.data_offset,
                       header.is_unfinished || header.data_bytes > rest ? rest : header.data_bytes,
                       header.channels};
    const bool has_24_bits = header.is_padded || header.is_24_in_32;
    snprintf(sound->format, sizeof sound->format, "WAV, %u-bit%s",
             has_24_bits ? 24 : 8 * header.sample_bytes,
             header.is_float ? " float"
             : has_24_bits   ? " in 4 bytes"
                             : "");
    sound->rate = header.rate;
    bf_sound_believe(loader, &header, sound);
    BF_TRY(has_24_bits ? find_bits(loader, file, &header, &samples) : BF_OK);
    return read_samples(loader, file, samples, sound);
}

const BfFormat bf_format_odd_wav = {is_odd_wav, .read = read_odd_wav};

// --- Waves' .wir: a header of 40 bytes, and interleaved 32-bit floats. A mono take may come before
// the stereo or true-stereo one.

enum {
    CHANNELS_AT = 22,
    RATE_AT = 24,
    SAMPLES_AT = 40,
    MOST_WIR_CHANNELS = 5,
};

static bool is_wir(const BfContent* content)
{
    return bf_span_begins(content->head, "wvIR");
}

static uint32_t half_word_at(const BfContent* content, size_t offset)
{
    const uint8_t* bytes = (const uint8_t*)content->head.begin + offset;
    return bytes[0] | (uint32_t)bytes[1] << 8;
}

static BfStatus read_wir(BfLoader* loader, const BfContent* content, BfSound* sound)
{
    const BfFile* file = &content->file;
    const uint32_t channels = file->size < SAMPLES_AT ? 0 : half_word_at(content, CHANNELS_AT);
    if (!channels) {
        return BF_FAIL(loader->error, BF_BAD_FILE, "the header of this Waves file is damaged");
    }
    if (channels > MOST_WIR_CHANNELS) {
        return BF_FAIL(loader->error, BF_BAD_FILE,
                       "this Waves file has %u channels, and the order of its takes is not known; "
                       "save the stereo or the true-stereo take as a WAV",
                       channels);
    }
    sound->has_mono_take = channels > 1 && channels % 2;
    snprintf(sound->format, sizeof sound->format, "Waves WIR, 32-bit float");
    sound->rate = half_word_at(content, RATE_AT) | half_word_at(content, RATE_AT + 2) << 16;
    const Samples samples = {BF_RAW_F32LE, SAMPLES_AT, file->size - SAMPLES_AT, channels};
    sound->is_cut_short = samples.bytes % (channels * sizeof(float)) != 0;
    return read_samples(loader, file, samples, sound);
}

const BfFormat bf_format_wir = {is_wir, .read = read_wir};
