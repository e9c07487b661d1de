// The WAV files that libsndfile would get wrong: those that a recorder never finished, and those
// with 24 bits in 4 bytes.
#include "dsp/base/sound_file.h"
#include "dsp/load/formats/formats.h"
#include "dsp/load/formats/samples.h"

#include <stdio.h>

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
                          BfSamples* samples)
{
    BfPadding padding;
    const BfStatus status = bf_samples_padding(file, *samples, &padding, loader->error);
    if (status != BF_OK) {
        return status;
    }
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
    BfSamples samples = {format_of(&header), header.data_offset,
                         header.is_unfinished || header.data_bytes > rest ? rest
                                                                          : header.data_bytes,
                         header.channels};
    const bool has_24_bits = header.is_padded || header.is_24_in_32;
    snprintf(sound->format, sizeof sound->format, "WAV, %u-bit%s",
             has_24_bits ? 24 : 8 * header.sample_bytes,
             header.is_float ? " float"
             : has_24_bits   ? " in 4 bytes"
                             : "");
    sound->rate = header.rate;
    bf_sound_believe(loader, &header, sound);
    const BfStatus status = has_24_bits ? find_bits(loader, file, &header, &samples) : BF_OK;
    return status != BF_OK ? status : bf_samples_read(loader, file, samples, sound);
}

const BfFormat bf_format_odd_wav = {is_odd_wav, .read = read_odd_wav};
