// One channel of little-endian samples with no header.
#include "dsp/load/formats/formats.h"
#include "dsp/load/formats/samples.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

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
static BfStatus check_padding(BfLoader* loader, const BfFile* file, BfSamples samples)
{
    BfPadding padding;
    const BfStatus status = bf_samples_padding(file, samples, &padding, loader->error);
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
    if (file->size % bf_sample_width(format)) {
        return BF_REFUSE(loader, BF_REMEDY_RAW_FORMAT,
                         "%" PRIu64 " bytes are not a whole number of %s samples", file->size,
                         bf_raw_format_name(format));
    }
    const BfSamples samples = {.format = format, .bytes = file->size, .channels = 1};
    const BfStatus status = bf_samples_read(loader, file, samples, sound);
    if (status != BF_OK || format == BF_RAW_S16LE) {
        return status;
    }
    return format == BF_RAW_F32LE || format == BF_RAW_F64LE ? check_floats(loader, format, sound)
                                                            : check_padding(loader, file, samples);
}

static bool is_raw(const BfContent* content)
{
    return content->raw_format != BF_RAW_UNKNOWN;
}

const BfFormat bf_format_raw = {is_raw, .read = read_raw};
