// Waves' .wir: a header of 40 bytes, and interleaved 32-bit floats.
#include "dsp/load/formats/formats.h"
#include "dsp/load/formats/samples.h"

#include <stdio.h>

enum {
    CHANNELS_AT = 22,
    RATE_AT = 24,
    SAMPLES_AT = 40,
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
    snprintf(sound->format, sizeof sound->format, "Waves WIR, 32-bit float");
    sound->rate = half_word_at(content, RATE_AT) | half_word_at(content, RATE_AT + 2) << 16;
    const BfSamples samples = {BF_RAW_F32LE, SAMPLES_AT, file->size - SAMPLES_AT, channels};
    sound->is_cut_short = samples.bytes % (channels * sizeof(float)) != 0;
    return bf_samples_read(loader, file, samples, sound);
}

const BfFormat bf_format_wir = {is_wir, .read = read_wir};
