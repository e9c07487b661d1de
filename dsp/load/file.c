#include "dsp/load/file.h"

#include "dsp/base/sound_file.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static BfStatus fail_from_errno(BfError* error)
{
    char text[128];
    return BF_FAIL(error, BF_BAD_FILE, "%s", strerror_r(errno, text, sizeof text));
}

static BfStatus check_kind(const struct stat* facts, BfError* error)
{
    if (S_ISDIR(facts->st_mode)) {
        return BF_FAIL(error, BF_BAD_FILE, "this is a folder, not a file");
    }
    if (S_ISFIFO(facts->st_mode)) {
        return BF_FAIL(error, BF_BAD_FILE, "this is a pipe; save the filter to a file first");
    }
    if (!S_ISREG(facts->st_mode)) {
        return BF_FAIL(error, BF_BAD_FILE, "this is a device or a socket, not a file");
    }
    return facts->st_size ? BF_OK : BF_FAIL(error, BF_BAD_FILE, "the file is empty");
}

BfStatus bf_file_open(const char* path, BfFile* file, BfError* error)
{
    struct stat facts;
    if (stat(path, &facts)) {
        return fail_from_errno(error);
    }
    BF_TRY(check_kind(&facts, error));
    // The name may have come to mean something else since.
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0) {
        return fail_from_errno(error);
    }
    const BfStatus status =
        fstat(descriptor, &facts) ? fail_from_errno(error) : check_kind(&facts, error);
    if (status != BF_OK) {
        close(descriptor);
        return status;
    }
    *file = (BfFile){path, descriptor, (uint64_t)facts.st_size};
    return BF_OK;
}

void bf_file_close(BfFile* file)
{
    close(file->descriptor);
    file->descriptor = -1;
}

BfStatus bf_file_read(const BfFile* file, uint64_t offset, void* bytes, size_t count,
                      BfError* error)
{
    for (size_t done = 0; done < count;) {
        const ssize_t got =
            pread(file->descriptor, (char*)bytes + done, count - done, (off_t)(offset + done));
        if (got == 0) {
            return BF_FAIL(error, BF_BAD_FILE, "the file got shorter while it was being read");
        }
        if (got < 0 && errno != EINTR) {
            return fail_from_errno(error);
        }
        done += got > 0 ? (size_t)got : 0;
    }
    return BF_OK;
}

BfStatus bf_file_check_raw(const BfFile* file, uint64_t offset, BfError* error)
{
    const uint64_t start = bf_sound_header(file->descriptor, file->size).data_offset;
    return offset >= start
               ? BF_OK
               : BF_FAIL(error, BF_BAD_FILE,
                         "this is a sound file, whose header of %" PRIu64
                         " bytes would be played as raw samples; skip those, or read it "
                         "as a WAV",
                         start);
}

// --- Text as editors and Windows save it.

enum {
    END_OF_FILE_MARK = 0x1A, // as DOS wrote it
    PEACES_BREAK = 0x0E,     // between the lines of a description in Peace's presets
};

typedef struct {
    size_t width; // bytes in a unit
    bool is_big_endian;
    size_t mark; // bytes in the byte order mark
} Encoding;

static uint32_t unit_at(const uint8_t* bytes, Encoding encoding)
{
    uint32_t unit = 0;
    for (size_t b = 0; b < encoding.width; ++b) {
        unit = unit << 8 | bytes[encoding.is_big_endian ? b : encoding.width - 1 - b];
    }
    return unit;
}

static Encoding encoding_of(const uint8_t* bytes, size_t size)
{
    static const Encoding marked[] = {{4, false, 4}, {4, true, 4}, {2, false, 2}, {2, true, 2}};
    for (size_t e = 0; e < sizeof marked / sizeof *marked; ++e) {
        if (size >= marked[e].mark && unit_at(bytes, marked[e]) == 0xFEFF) {
            return marked[e];
        }
    }
    return (Encoding){1, false, size >= 3 && memcmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0};
}

// The size without the padding that some programs leave at the end.
static size_t unpadded(const uint8_t* bytes, size_t size, Encoding encoding)
{
    size -= size % encoding.width;
    for (; size > encoding.mark; size -= encoding.width) {
        const uint32_t last = unit_at(bytes + size - encoding.width, encoding);
        if (last != 0 && last != END_OF_FILE_MARK) {
            break;
        }
    }
    return size;
}

bool bf_looks_like_text(const uint8_t* head, size_t size, bool strictly)
{
    const Encoding encoding = encoding_of(head, size);
    size = strictly ? size - size % encoding.width : unpadded(head, size, encoding);
    size_t ascii = 0;
    size_t others = 0;
    bool has_break = false;
    for (size_t at = encoding.mark; at < size; at += encoding.width) {
        const uint32_t unit = unit_at(head + at, encoding);
        if (unit < '\t' || (unit > '\r' && unit < ' ' && (strictly || unit != PEACES_BREAK))) {
            return false;
        }
        has_break |= unit == '\n' || unit == '\r';
        ascii += unit < 0x7F;
        others += unit >= 0x7F;
    }
    if (strictly) {
        return has_break && (encoding.mark ? ascii > others : !others);
    }
    return encoding.mark || has_break || ascii > others;
}

// Replaces `*text`.
static BfStatus convert_to_utf8(BfLoader* loader, Encoding encoding, BfSpan* text)
{
    static const char* const names[2][2] = {{"UTF-16LE", "UTF-16BE"}, {"UTF-32LE", "UTF-32BE"}};
    const char* name = names[encoding.width == 4][encoding.is_big_endian];
    char* in = (char*)text->begin;
    size_t left = bf_span_length(*text);
    size_t room = left / 2 * 3;
    char* out = bf_loader_take(loader, room + 1, 1);
    if (!out) {
        return loader->refusal;
    }
    iconv_t converter = iconv_open("UTF-8", name);
    if ((intptr_t)converter == -1) {
        return BF_FAIL(loader->error, BF_SYSTEM_FAILED,
                       "this system cannot decode %s; save the file as UTF-8", name);
    }
    text->begin = out;
    const bool is_whole = iconv(converter, &in, &left, &out, &room) != (size_t)-1;
    text->end = out;
    iconv_close(converter);
    return is_whole ? BF_OK
                    : BF_FAIL(loader->error, BF_BAD_FILE,
                              "the text is not valid %s; save the file as UTF-8", name);
}

static BfStatus refuse_nul(BfLoader* loader, BfSpan text)
{
    const char* nul = memchr(text.begin, '\0', bf_span_length(text));
    if (!nul) {
        return BF_OK;
    }
    BfLines lines = {.rest = {text.begin, nul + 1}};
    for (BfSpan line; bf_lines_next(&lines, &line);) {
    }
    return BF_FAIL(loader->error, BF_BAD_FILE,
                   "line %u: the text turns into binary data, or is " BF_UNMARKED_TEXT,
                   lines.number);
}

BfStatus bf_text_read(BfLoader* loader, const BfFile* file, uint64_t size, BfSpan* text)
{
    uint8_t* bytes = bf_loader_take(loader, size + 1, 1);
    if (!bytes) {
        return loader->refusal;
    }
    BF_TRY(bf_file_read(file, 0, bytes, size, loader->error));
    const Encoding encoding = encoding_of(bytes, size);
    size = unpadded(bytes, size, encoding);
    bytes[size] = '\0';
    *text = (BfSpan){(char*)bytes + encoding.mark, (char*)bytes + size};
    BF_TRY(encoding.width > 1 ? convert_to_utf8(loader, encoding, text) : BF_OK);
    return refuse_nul(loader, *text);
}
