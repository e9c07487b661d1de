#include "cli/audio/container.h"

#include "cli/audio/target.h"

#include <sndfile.h>
#include <string.h>
#include <strings.h>

// Only lossy containers have an encoding of their own.
static const CliFileFormat containers[] = {
    {SF_FORMAT_WAV, 0, "wav", NULL},
    {SF_FORMAT_WAV, 0, "amb", NULL},
    {SF_FORMAT_RF64, 0, "rf64", NULL},
    {SF_FORMAT_W64, 0, "w64", NULL},
    {SF_FORMAT_AIFF, 0, "aiff", NULL},
    {SF_FORMAT_AIFF, 0, "aif", NULL},
    {SF_FORMAT_AIFF, 0, "aifc", NULL},
    {SF_FORMAT_CAF, 0, "caf", NULL},
    {SF_FORMAT_AU, 0, "au", NULL},
    {SF_FORMAT_FLAC, 0, "flac", NULL},
    {SF_FORMAT_RAW | SF_ENDIAN_LITTLE, 0, "raw", NULL},
    {SF_FORMAT_OGG, SF_FORMAT_VORBIS, "ogg", "vorbis"},
#ifdef BF_SNDFILE_HAS_MPEG
    {SF_FORMAT_OGG, SF_FORMAT_OPUS, "opus", "opus"},
    {SF_FORMAT_MPEG, SF_FORMAT_MPEG_LAYER_III, "mp3", "mp3"},
#endif
};

enum {
    CONTAINER_COUNT = sizeof containers / sizeof *containers
};

static const struct {
    int encoding;
    const char* name;
} sample_formats[] = {
    [CLI_F32] = {SF_FORMAT_FLOAT, "f32"},  [CLI_F64] = {SF_FORMAT_DOUBLE, "f64"},
    [CLI_S16] = {SF_FORMAT_PCM_16, "s16"}, [CLI_S24] = {SF_FORMAT_PCM_24, "s24"},
    [CLI_S32] = {SF_FORMAT_PCM_32, "s32"},
};

static const CliFileFormat* container_of(const char* path)
{
    const char* dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < CONTAINER_COUNT; ++i) {
        if (strcasecmp(dot + 1, containers[i].extension) == 0) {
            return &containers[i];
        }
    }
    return NULL;
}

bool cli_has_sound_extension(const char* path)
{
    return container_of(path) != NULL;
}

static bool can_hold(const CliFileFormat* format, CliSampleFormat samples)
{
    const SF_INFO info = {.samplerate = 48000,
                          .channels = 1,
                          .format = format->container | sample_formats[samples].encoding};
    return !format->encoding && sf_format_check(&info);
}

BfStatus cli_choose_format(const char* path, CliSampleFormat samples, CliFileFormat* format,
                           BfError* error)
{
    const CliFileFormat* container = container_of(path);
    if (!container && !cli_is_stream(path)) {
        bf_error_set(error, "%s: the name must say the format, by ending in one of", path);
        for (size_t i = 0; i < CONTAINER_COUNT; ++i) {
            bf_error_set(error, "%s .%s", error->message, containers[i].extension);
        }
        return BF_BAD_ARGUMENT;
    }
    *format = container ? *container : containers[0];
    if (samples == CLI_DEFAULT_FORMAT) {
        if (format->encoding) {
            return BF_OK;
        }
        samples = can_hold(format, CLI_F32) ? CLI_F32 : CLI_S24;
    }
    if (!can_hold(format, samples)) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "%s: a .%s file cannot hold --format %s", path,
                       format->extension, sample_formats[samples].name);
    }
    format->encoding = sample_formats[samples].encoding;
    format->name = sample_formats[samples].name;
    return BF_OK;
}

unsigned cli_sample_bytes(int encoding)
{
    switch (encoding) {
    case SF_FORMAT_PCM_S8:
    case SF_FORMAT_PCM_U8:
        return 1;
    case SF_FORMAT_PCM_16:
        return 2;
    case SF_FORMAT_PCM_24:
        return 3;
    case SF_FORMAT_PCM_32:
    case SF_FORMAT_FLOAT:
        return 4;
    case SF_FORMAT_DOUBLE:
        return 8;
    default:
        return 0;
    }
}

bool cli_is_lossy(CliFileFormat format)
{
    return !cli_sample_bytes(format.encoding);
}

bool cli_is_raw(CliFileFormat format)
{
    return (format.container & SF_FORMAT_TYPEMASK) == SF_FORMAT_RAW;
}

bool cli_can_clip(CliFileFormat format)
{
    return format.encoding != SF_FORMAT_FLOAT && format.encoding != SF_FORMAT_DOUBLE;
}
