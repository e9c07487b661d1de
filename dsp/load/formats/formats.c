#include "dsp/load/formats/formats.h"

#include <string.h>
#include <strings.h>

enum {
    HEAD_BYTES = 512,
    LARGEST_CONFIG_MIB = 64,
    CONFIG_HEAD_BYTES = 1 << 20, // enough of a huge text to tell a config by
};

// The first format whose probe accepts a file reads it.
static const BfFormat* const formats[] = {
    // By their signatures.
    &bf_format_odd_wav,
    &bf_format_sound,
    &bf_format_wir,
    &bf_format_sofa,
    &bf_format_camilla, // text, but it may be the JSON that the next refuses
    &bf_format_foreign,
    // Text, of which the last takes any.
    &bf_format_brutefir,
    &bf_format_peace,
    &bf_format_rew_table,
    &bf_format_config,
    &bf_format_convolver,
    &bf_format_apo,
    &bf_format_array,
    &bf_format_table,
    // By the request or the extension; and all the rest.
    &bf_format_raw,
    &bf_format_other_sound,
};

static const BfFormat* find_format(const BfContent* content)
{
    const BfFormat* const* format = formats;
    while (!(*format)->probe(content)) {
        ++format;
    }
    return *format;
}

static bool has_extension(const char* path, const char* extension)
{
    const char* dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

static BfRawFormat raw_format_of(const BfLoader* loader, const char* path)
{
    if (loader->request->raw_format && loader->request->raw_format != BF_RAW_CURVE) {
        return loader->request->raw_format;
    }
    if (has_extension(path, ".dbl")) {
        return BF_RAW_F64LE;
    }
    return has_extension(path, ".pcm") ? BF_RAW_F32LE : BF_RAW_UNKNOWN;
}

static BfStatus decode_text(BfLoader* loader, BfContent* content)
{
    const BfFile* file = &content->file;
    if (file->size > (uint64_t)LARGEST_CONFIG_MIB << 20) {
        BF_TRY(bf_text_read(loader, file, CONFIG_HEAD_BYTES, &content->text));
        if (find_format(content)->build) {
            return BF_FAIL(loader->error, BF_OVER_LIMIT, "the config is over the limit of %d MiB",
                           LARGEST_CONFIG_MIB);
        }
    }
    return bf_text_read(loader, file, file->size, &content->text);
}

// Fills in all but the file. `head` has room for HEAD_BYTES.
static BfStatus look_inside(BfLoader* loader, char* head, BfContent* content)
{
    const BfFile* file = &content->file;
    const size_t size = file->size < HEAD_BYTES ? file->size : HEAD_BYTES;
    content->head = (BfSpan){head, head + size};
    content->header = bf_sound_header(file->descriptor, file->size);
    content->raw_format = raw_format_of(loader, file->path);
    content->is_named_raw = has_extension(file->path, ".raw") || has_extension(file->path, ".bin");
    BF_TRY(bf_file_read(file, 0, head, size, loader->error));
    // Some signatures begin a header of text, which binary data follows.
    const BfFormat* format = find_format(content);
    const bool has_signature = format != &bf_format_raw && format != &bf_format_other_sound;
    const bool may_be_raw = content->raw_format || content->is_named_raw;
    return !has_signature && bf_looks_like_text((const uint8_t*)head, size, may_be_raw)
               ? decode_text(loader, content)
               : BF_OK;
}

static BfStatus read_open_file(BfLoader* loader, BfFile file, BfSound* sound, BfResponse** response,
                               bool* has_routing)
{
    char head[HEAD_BYTES];
    BfContent content = {.file = file};
    BfStatus status = look_inside(loader, head, &content);
    if (status != BF_OK) {
        return status;
    }
    const BfFormat* format = find_format(&content);
    *has_routing = format->build != NULL;
    if (!*has_routing) {
        status = format->read(loader, &content, sound);
        return status != BF_OK ? status : bf_sound_finish(loader, sound);
    }
    BfNesting nesting;
    status = response ? bf_enter_config(loader, &sound->file, &nesting) : BF_OK;
    if (response && status == BF_OK) {
        status = format->build(loader, &content, response);
        bf_leave_config(loader);
    }
    // A message may quote a text of several lines, as YAML and BruteFIR have them.
    for (char* at = loader->error->message; status != BF_OK && (at = strpbrk(at, "\r\n"));) {
        *at = ' ';
    }
    return status;
}

BfStatus bf_format_read(BfLoader* loader, BfSound* sound, BfResponse** response, bool* has_routing)
{
    BfFile file;
    BfStatus status = bf_file_open(sound->file.path, &file, loader->error);
    if (status == BF_OK) {
        status = read_open_file(loader, file, sound, response, has_routing);
        bf_file_close(&file);
    }
    return bf_loader_blame(loader, status, sound->file.path);
}

BfStatus bf_format_read_text(BfLoader* loader, const char* path, BfSpan* text)
{
    char head[HEAD_BYTES];
    BfContent content = {0};
    BfStatus status = bf_file_open(path, &content.file, loader->error);
    if (status == BF_OK) {
        status = look_inside(loader, head, &content);
        bf_file_close(&content.file);
    }
    *text = content.text;
    return status != BF_OK || text->begin
               ? status
               : BF_FAIL(loader->error, BF_BAD_FILE, "this is not text, or is " BF_UNMARKED_TEXT);
}
