#include "dsp/load/source.h"

#include <string.h>
#include <strings.h>

enum {
    HEAD_BYTES = 512,
    LARGEST_CONFIG_MIB = 64,
    CONFIG_HEAD_BYTES = 1 << 20, // enough of a huge text to tell a config by
};

// The formats whose signatures are too long to be chance. libsndfile also goes by two or three
// bytes, which raw samples and UTF-16 can match, so the rest of its formats are tried last.
static bool has_signature(const uint8_t* head, size_t size)
{
    static const char* const signatures[] = {"RIFF", "RIFX", "RF64", "BW64", "riff",
                                             "FORM", "caff", "fLaC", "OggS", ".snd"};
    for (size_t s = 0; size >= 4 && s < sizeof signatures / sizeof *signatures; ++s) {
        if (memcmp(head, signatures[s], 4) == 0) {
            return !bf_looks_like_text(head, size, true);
        }
    }
    // These two have headers of text.
    const BfSpan start = {(const char*)head, (const char*)head + size};
    return bf_span_begins(start, "NIST_1A\n") || bf_span_begins(start, "PVF1\n");
}

static bool has_extension(const char* path, const char* extension)
{
    const char* dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

static BfRawFormat raw_format_of(const BfLoader* loader, const char* path)
{
    if (loader->request->raw_format) {
        return loader->request->raw_format;
    }
    if (has_extension(path, ".dbl")) {
        return BF_RAW_F64LE;
    }
    return has_extension(path, ".pcm") ? BF_RAW_F32LE : BF_RAW_UNKNOWN;
}

// By any line, not the first, so that a config with a stray line gets a config's message.
static bool is_config(BfSpan text)
{
    static const char* const commands[] = {"/convolver/", "/impulse/", "/design/",  "/input/",
                                           "/output/",    "/jack/",    "GraphicEQ:"};
    BfLines lines = {.rest = text};
    for (BfSpan line; bf_lines_next(&lines, &line);) {
        const bool may_be = line.begin < line.end && (*line.begin == '/' || *line.begin == 'G');
        for (size_t c = 0; may_be && c < sizeof commands / sizeof *commands; ++c) {
            if (bf_span_begins(line, commands[c])) {
                return true;
            }
        }
    }
    return false;
}

static BfStatus read_text(BfLoader* loader, const BfFile* file, BfSound* sound, BfSpan* config)
{
    const bool is_huge = file->size > (uint64_t)LARGEST_CONFIG_MIB << 20;
    BfSpan text;
    BfStatus status = bf_text_read(loader, file, is_huge ? CONFIG_HEAD_BYTES : file->size, &text);
    if (status == BF_OK && is_huge && !is_config(text)) {
        status = bf_text_read(loader, file, file->size, &text);
    }
    if (status != BF_OK) {
        return status;
    }
    if (!is_config(text)) {
        return bf_sound_read_text(loader, text, sound);
    }
    if (is_huge) {
        return BF_FAIL(loader->error, BF_OVER_LIMIT, "the config is over the limit of %d MiB",
                       LARGEST_CONFIG_MIB);
    }
    *config = text;
    return BF_OK;
}

static BfStatus read_open_file(BfLoader* loader, const BfFile* file, BfSound* sound, BfSpan* config)
{
    uint8_t head[HEAD_BYTES];
    const size_t size = file->size < sizeof head ? file->size : sizeof head;
    BfStatus status = bf_file_read(file, 0, head, size, loader->error);
    if (status != BF_OK) {
        return status;
    }
    bool recognised = false;
    if (has_signature(head, size)) {
        return bf_sound_read_sndfile(loader, file, sound, &recognised);
    }
    const BfRawFormat raw_format = raw_format_of(loader, file->path);
    const bool is_named_raw =
        has_extension(file->path, ".raw") || has_extension(file->path, ".bin");
    if (bf_looks_like_text(head, size, raw_format || is_named_raw)) {
        return read_text(loader, file, sound, config);
    }
    if (raw_format) {
        return bf_sound_read_raw(loader, file, raw_format, sound);
    }
    status = is_named_raw ? BF_OK : bf_sound_read_sndfile(loader, file, sound, &recognised);
    if (recognised) {
        return status;
    }
    return BF_REFUSE(loader, BF_REMEDY_RAW_FORMAT,
                     "this is not a sound file, text or a config, but may be raw samples");
}

BfStatus bf_source_read(BfLoader* loader, BfSound* sound, BfSpan* config)
{
    BfFile file;
    BfStatus status = bf_file_open(sound->path, &file, loader->error);
    if (status == BF_OK) {
        status = read_open_file(loader, &file, sound, config);
        bf_file_close(&file);
    }
    if (status == BF_OK && sound->channels) {
        status = bf_sound_finish(loader, sound);
    }
    return bf_loader_blame(loader, status, sound->path);
}
