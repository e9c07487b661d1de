#include "cli/audio/id3.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

enum {
    LATIN_1,
    UTF_16,
    UTF_16_BIG_ENDIAN,
    UTF_8,
};

enum {
    LANGUAGE_BYTES = 3,
    // A tag's flags.
    IS_UNSYNCHRONISED = 0x80,
    IS_EXTENDED = 0x40,
    // A frame's, in version 2.4.
    FRAME_IS_UNSYNCHRONISED = 0x02,
    FRAME_HAS_LENGTH = 0x01,
};

// A name's first frame is the one that is written. The length is dropped, as the encoder is.
static const struct {
    const char* id;
    const char* old_id; // in version 2.2
    const char* name;
} frames[] = {
    {"TIT2", "TT2", "title"},      {"TPE1", "TP1", "artist"},
    {"TALB", "TAL", "album"},      {"TRCK", "TRK", "tracknumber"},
    {"TDRC", "", "date"},          {"TYER", "TYE", "date"},
    {"TCON", "TCO", "genre"},      {"TCOP", "TCR", "copyright"},
    {"TSSE", "TSS", "software"},   {"COMM", "COM", "comment"},
    {"USLT", "ULT", "lyrics"},     {"TPE2", "TP2", "albumartist"},
    {"TPOS", "TPA", "discnumber"}, {"TCOM", "TCM", "composer"},
    {"TPE3", "TP3", "conductor"},  {"TEXT", "TXT", "lyricist"},
    {"TPUB", "TPB", "publisher"},  {"TSRC", "TRC", "isrc"},
    {"TBPM", "TBP", "bpm"},        {"TCMP", "TCP", "compilation"},
    {"TENC", "TEN", "encoded_by"}, {"TLEN", "TLE", "encoder"},
    {"TXXX", "TXX", ""},
};

enum {
    FRAME_COUNT = sizeof frames / sizeof *frames,
    ANY_TEXT = FRAME_COUNT - 1,
};

static bool has_language(size_t frame)
{
    return frames[frame].id[0] != 'T';
}

static bool has_description(size_t frame)
{
    return has_language(frame) || frame == ANY_TEXT;
}

// Most sizes keep seven bits in each byte.
static size_t read_size(const uint8_t* bytes, size_t count, int bits)
{
    size_t size = 0;
    for (size_t b = 0; b < count; ++b) {
        size = size << bits | bytes[b];
    }
    return size;
}

size_t cli_id3_size(const uint8_t* header)
{
    return memcmp(header, "ID3", 3) == 0 ? CLI_ID3_HEADER_BYTES + read_size(header + 6, 4, 7) : 0;
}

// Takes out the zero that was put after each 0xFF. Returns the new size.
static size_t resynchronise(uint8_t* bytes, size_t size)
{
    size_t count = 0;
    for (size_t at = 0; at < size; ++at) {
        bytes[count++] = bytes[at];
        at += bytes[at] == 0xFF && at + 1 < size && !bytes[at + 1];
    }
    return count;
}

// Takes one text off the front, as UTF-8 for the caller to free. Null if it is malformed.
static char* take_text(int encoding, uint8_t** bytes, const uint8_t* end)
{
    static const char* const names[] = {"LATIN1", "UTF-16", "UTF-16BE", "UTF-8"};
    const size_t unit = encoding == UTF_16 || encoding == UTF_16_BIG_ENDIAN ? 2 : 1;
    const size_t most = (size_t)(end - *bytes);
    char* from = (char*)*bytes;
    size_t size = 0;
    while (size + unit <= most && memcmp(from + size, "\0", unit) != 0) {
        size += unit;
    }
    *bytes += MIN(size + unit, most);
    iconv_t converter = iconv_open("UTF-8", names[encoding]);
    if ((intptr_t)converter == -1) {
        return NULL;
    }
    size_t room = 2 * size;
    char* text = calloc(room + 1, 1);
    char* to = text;
    if (text && iconv(converter, &from, &size, &to, &room) == (size_t)-1) {
        free(text);
        text = NULL;
    }
    iconv_close(converter);
    return text;
}

// False if any of it is lost.
static bool read_texts(CliTags* tags, size_t frame, uint8_t* bytes, size_t size)
{
    const size_t start = 1 + (has_language(frame) ? LANGUAGE_BYTES : 0);
    if (size < start || bytes[0] > UTF_8) {
        return false;
    }
    const int encoding = bytes[0];
    const uint8_t* end = bytes + size;
    bytes += start;
    char* description = has_description(frame) ? take_text(encoding, &bytes, end) : strdup("");
    const bool is_named = description && *description && strcmp(frames[frame].id, "USLT") != 0;
    const char* name = is_named ? description : frames[frame].name;
    bool is_whole = description;
    while (is_whole && bytes < end) {
        char* text = take_text(encoding, &bytes, end);
        is_whole = text;
        if (text) {
            cli_tags_add_named(tags, name, text, strlen(text));
        }
        free(text);
    }
    free(description);
    return is_whole;
}

static void read_frame(CliTags* tags, const char* id, uint8_t* bytes, size_t size)
{
    size_t frame = 0;
    while (frame < FRAME_COUNT && strcmp(id, frames[frame].id) != 0 &&
           strcmp(id, frames[frame].old_id) != 0) {
        ++frame;
    }
    if (strcmp(id, "APIC") == 0 || strcmp(id, "PIC") == 0) {
        tags->others |= CLI_TAG_BIT(CLI_TAG_PICTURE);
    } else if (frame == FRAME_COUNT || !read_texts(tags, frame, bytes, size)) {
        cli_tags_lose(tags, id);
    }
}

// False if the frames cannot be followed to their end.
static bool read_frames(CliTags* tags, int version, int tag_flags, uint8_t* bytes, size_t size)
{
    const size_t width = version == 2 ? 3 : 4; // of an id, and of a size
    const size_t header = version == 2 ? 6 : CLI_ID3_HEADER_BYTES;
    size_t at = 0;
    if (tag_flags & IS_EXTENDED && size >= 4) {
        at = version == 4 ? read_size(bytes, 4, 7) : 4 + read_size(bytes, 4, 8);
    }
    while (at + header <= size && bytes[at]) {
        char id[5] = "";
        memcpy(id, bytes + at, width);
        size_t length = read_size(bytes + at + width, width, version == 4 ? 7 : 8);
        const int flags = version == 2 ? 0 : bytes[at + header - 1];
        uint8_t* content = bytes + at + header;
        if (length > size - at - header) {
            return false;
        }
        at += header + length;
        if (version == 4 && (flags & FRAME_IS_UNSYNCHRONISED || tag_flags & IS_UNSYNCHRONISED)) {
            length = resynchronise(content, length);
        }
        const size_t start = flags & FRAME_HAS_LENGTH ? MIN(length, 4U) : 0;
        if (flags & ~(FRAME_IS_UNSYNCHRONISED | FRAME_HAS_LENGTH)) {
            cli_tags_lose(tags, id); // it is compressed, encrypted or grouped
        } else {
            read_frame(tags, id, content + start, length - start);
        }
    }
    return at <= size;
}

void cli_id3_read(CliTags* tags, uint8_t* bytes, size_t size)
{
    const int version = size >= CLI_ID3_HEADER_BYTES && cli_id3_size(bytes) ? bytes[3] : 0;
    bool is_read = version >= 2 && version <= 4;
    if (is_read) {
        uint8_t* body = bytes + CLI_ID3_HEADER_BYTES;
        size = MIN(size, cli_id3_size(bytes)) - CLI_ID3_HEADER_BYTES;
        size = version < 4 && bytes[5] & IS_UNSYNCHRONISED ? resynchronise(body, size) : size;
        is_read = read_frames(tags, version, bytes[5], body, size);
    }
    tags->others |= is_read ? 0 : CLI_TAG_BIT(CLI_TAG_OTHER);
}

static void write_size(CliSink* sink, size_t size)
{
    const uint8_t bytes[] = {size >> 21 & 0x7F, size >> 14 & 0x7F, size >> 7 & 0x7F, size & 0x7F};
    cli_sink_write(sink, bytes, sizeof bytes);
}

// A tag may have each frame once, so a second artist goes under its name, as any other text does.
static size_t choose_frame(const char* name, uint32_t* used)
{
    size_t frame = 0;
    while (frame < ANY_TEXT && strcasecmp(name, frames[frame].name) != 0) {
        ++frame;
    }
    frame = *used & 1U << frame ? ANY_TEXT : frame;
    *used |= 1U << frame;
    return frame;
}

// Returns their size. With no sink, that is all it does.
static size_t write_frames(const CliTags* tags, CliSink* sink)
{
    size_t total = 0;
    uint32_t used = 0;
    for (CliTagView tag = {0}; cli_tags_next(tags, &tag);) {
        const size_t frame = choose_frame(tag.name, &used);
        const char* lead = has_language(frame) ? "XXX" : tag.name; // no language that is known
        const size_t lead_bytes = has_description(frame) ? strlen(lead) + 1 : 0;
        const size_t size = 1 + lead_bytes + strlen(tag.text);
        total += CLI_ID3_HEADER_BYTES + size;
        if (sink) {
            // What is not UTF-8 came from ID3v1.
            const uint8_t flags_and_encoding[] = {0, 0, cli_is_utf_8(tag.text) ? UTF_8 : LATIN_1};
            cli_sink_write(sink, frames[frame].id, 4);
            write_size(sink, size);
            cli_sink_write(sink, flags_and_encoding, sizeof flags_and_encoding);
            cli_sink_write(sink, lead, lead_bytes);
            cli_sink_write(sink, tag.text, strlen(tag.text));
        }
    }
    return total;
}

void cli_id3_write(const CliTags* tags, CliSink* sink)
{
    const size_t size = write_frames(tags, NULL);
    if (size) {
        cli_sink_write(sink, "ID3\4\0\0", 6);
        write_size(sink, size);
        write_frames(tags, sink);
    }
}
