#include "dsp/base/ogg.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// A page's header ends with a count of segments. Their sizes follow, and then the segments.
enum {
    FLAGS_AT = 5,
    ENDS_STREAM = 4,
    HEADER_BYTES = 27,
    MOST_PAGE_BYTES = HEADER_BYTES + 255 + 255 * 255,
    FAMILY_AT = 18, // in Opus's first packet
};

static const char page_mark[] = "OggS"; // its zero is the version

int bf_opus_family(const uint8_t* head, size_t size)
{
    if (size < HEADER_BYTES || memcmp(head, page_mark, sizeof page_mark) != 0) {
        return BF_NOT_OPUS;
    }
    const size_t packet = (size_t)HEADER_BYTES + head[HEADER_BYTES - 1];
    return packet + FAMILY_AT < size && memcmp(head + packet, "OpusHead", 8) == 0
               ? head[packet + FAMILY_AT]
               : BF_NOT_OPUS;
}

int bf_opus_family_at(int descriptor, off_t start)
{
    uint8_t head[HEADER_BYTES + UINT8_MAX + FAMILY_AT + 1];
    const ssize_t size = pread(descriptor, head, sizeof head, start);
    return bf_opus_family(head, size > 0 ? (size_t)size : 0);
}

static bool is_whole_page(const uint8_t* page, size_t room)
{
    if (room < HEADER_BYTES || memcmp(page, page_mark, sizeof page_mark) != 0) {
        return false;
    }
    const size_t segments = page[HEADER_BYTES - 1];
    size_t bytes = HEADER_BYTES + segments;
    for (size_t s = 0; s < segments && bytes <= room; ++s) {
        bytes += page[HEADER_BYTES + s];
    }
    return bytes <= room;
}

bool bf_ogg_is_cut_short(int descriptor, uint64_t size)
{
    const size_t most = (size_t)2 * MOST_PAGE_BYTES;
    const size_t wanted = size < most ? (size_t)size : most;
    uint8_t* end = malloc(most);
    const ssize_t got = end ? pread(descriptor, end, wanted, (off_t)(size - wanted)) : 0;
    ssize_t at = got - 1;
    while (at >= 0 && !is_whole_page(end + at, (size_t)(got - at))) {
        --at;
    }
    const bool is_cut_short = at < 0 || !(end[at + FLAGS_AT] & ENDS_STREAM);
    free(end);
    return is_cut_short;
}
