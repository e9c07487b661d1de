#include "cli/audio/core_audio.h"

#include <endian.h>
#include <string.h>
#include <unistd.h>

// The upper half of a layout's tag. The lower is its count of channels.
enum {
    BY_LABELS = 0,
    BY_MASK = 1,
    B_FORMAT = 107,
    DISCRETE = 147,
    UNKNOWN = 0xFFFF,
};

enum {
    REAR_LEFT_LABEL = 33,
    REAR_RIGHT_LABEL = 34,
    FIRST_DISCRETE_LABEL = 400,
    MOST_NAMED_SPEAKERS = 8,
    MOST_INFO_BYTES = 4096,
    AIFF_STEP = 12, // bytes in the file's heading, and in AIFC's version chunk
};

// Big-endian.
typedef struct {
    uint32_t tag;
    uint32_t mask;
    uint32_t count;
    struct {
        uint32_t label;
        uint32_t flags_and_position[4];
    } channels[BF_SPEAKER_COUNT];
} Layout;

#define FRONT BF_FL, BF_FR
#define ACROSS BF_FL, BF_FC, BF_FR
#define CENTRE_FIRST BF_FC, BF_FL, BF_FR
#define INNER BF_FLC, BF_FRC
#define SIDE BF_SL, BF_SR
#define BACK BF_BL, BF_BR

static const struct {
    uint8_t tag;
    uint8_t speakers[MOST_NAMED_SPEAKERS];
} named[] = {
    {108, {FRONT, BACK}},
    {109, {FRONT, BACK, BF_FC}},
    {110, {FRONT, BACK, BF_FC, BF_BC}},
    {111, {FRONT, BACK, BF_FC, BF_BC, SIDE}},
    {113, {FRONT, BF_FC}},
    {114, {CENTRE_FIRST}},
    {115, {FRONT, BF_FC, BF_BC}},
    {116, {CENTRE_FIRST, BF_BC}},
    {117, {FRONT, BF_FC, SIDE}},
    {118, {FRONT, SIDE, BF_FC}},
    {119, {ACROSS, SIDE}},
    {120, {CENTRE_FIRST, SIDE}},
    {121, {FRONT, BF_FC, BF_LFE, SIDE}},
    {122, {FRONT, SIDE, BF_FC, BF_LFE}},
    {123, {ACROSS, SIDE, BF_LFE}},
    {124, {CENTRE_FIRST, SIDE, BF_LFE}},
    {125, {FRONT, BF_FC, BF_LFE, SIDE, BF_BC}},
    {126, {FRONT, BF_FC, BF_LFE, SIDE, INNER}},
    {127, {BF_FC, INNER, FRONT, SIDE, BF_LFE}},
    {128, {FRONT, BF_FC, BF_LFE, SIDE, BACK}},
    {129, {FRONT, SIDE, BF_FC, BF_LFE, INNER}},
    {131, {FRONT, BF_BC}},
    {132, {FRONT, SIDE}},
    {133, {FRONT, BF_LFE}},
    {134, {FRONT, BF_LFE, BF_BC}},
    {135, {FRONT, BF_LFE, SIDE}},
    {136, {FRONT, BF_FC, BF_LFE}},
    {137, {FRONT, BF_FC, BF_LFE, BF_BC}},
    {138, {FRONT, SIDE, BF_LFE}},
    {139, {FRONT, SIDE, BF_FC, BF_BC}},
    {140, {FRONT, SIDE, BF_FC, BACK}},
    {141, {CENTRE_FIRST, SIDE, BF_BC}},
    {142, {CENTRE_FIRST, SIDE, BF_BC, BF_LFE}},
    {143, {CENTRE_FIRST, SIDE, BACK}},
    {144, {CENTRE_FIRST, SIDE, BACK, BF_BC}},
    {148, {FRONT, SIDE, BF_FC, INNER}},
    {149, {BF_FC, BF_LFE}},
    {150, {ACROSS}},
    {151, {ACROSS, BF_BC}},
    {152, {ACROSS, BF_LFE}},
    {153, {FRONT, BF_BC, BF_LFE}},
    {154, {ACROSS, BF_BC, BF_LFE}},
    {155, {ACROSS, SIDE, BF_BC}},
    {156, {ACROSS, SIDE, BACK}},
    {157, {ACROSS, SIDE, BF_LFE, BF_BC}},
    {160, {ACROSS, SIDE, BF_LFE, BACK}},
    {183, {CENTRE_FIRST, SIDE, BACK, BF_LFE}},
};

bool cli_has_core_audio_layout(const SF_INFO* info)
{
    const int container = info->format & SF_FORMAT_TYPEMASK;
    return container == SF_FORMAT_CAF || container == SF_FORMAT_AIFF;
}

static bool is_caf(const SF_INFO* info)
{
    return (info->format & SF_FORMAT_TYPEMASK) == SF_FORMAT_CAF;
}

static SF_CHUNK_INFO chunk_for(const SF_INFO* info, Layout* layout, size_t size)
{
    SF_CHUNK_INFO chunk = {.id_size = 4, .datalen = (unsigned)size, .data = layout};
    memcpy(chunk.id, is_caf(info) ? "chan" : "CHAN", chunk.id_size);
    return chunk;
}

static bool read_chunk(SNDFILE* file, SF_CHUNK_INFO* chunk)
{
    const SF_CHUNK_ITERATOR* found = sf_get_chunk_iterator(file, chunk);
    return found && sf_get_chunk_data(found, chunk) == SF_ERR_NO_ERROR;
}

static uint32_t sort_named(uint32_t tag, CliOrder* order)
{
    for (size_t i = 0; i < sizeof named / sizeof *named; ++i) {
        if (named[i].tag == tag) {
            return cli_sort_speakers(named[i].speakers, MOST_NAMED_SPEAKERS, order);
        }
    }
    return 0;
}

// Apple's surround pair is WAV's back pair, unless there is a rear pair behind it.
static uint32_t sort_labelled(const Layout* layout, uint32_t channels, CliOrder* order)
{
    const uint32_t count = channels <= BF_SPEAKER_COUNT ? channels : 0;
    bool has_rear = false;
    for (uint32_t c = 0; c < count; ++c) {
        has_rear |= be32toh(layout->channels[c].label) == REAR_LEFT_LABEL;
    }
    uint8_t speakers[BF_SPEAKER_COUNT] = {0};
    for (uint32_t c = 0; c < count; ++c) {
        uint32_t label = be32toh(layout->channels[c].label);
        if (label == REAR_LEFT_LABEL || label == REAR_RIGHT_LABEL) {
            label -= REAR_LEFT_LABEL - BF_BL;
        } else if (has_rear && (label == BF_BL || label == BF_BR)) {
            label += BF_SL - BF_BL;
        }
        speakers[c] = label <= BF_SPEAKER_COUNT ? (uint8_t)label : BF_NO_SPEAKER;
    }
    return cli_sort_speakers(speakers, count, order);
}

// FFmpeg picks a layout by its set of speakers, and leaves the channels in WAV's order. For 7.1
// that is not the layout's. It signs a CAF file. In AIFF it writes the layout ahead of the format,
// and after nothing but AIFC's version.
static bool is_from_ffmpeg(CliCoreAudioFile input, const SF_INFO* info)
{
    if (!is_caf(info)) {
        char ids[3][AIFF_STEP] = {0};
        return pread(input.file, ids, sizeof ids, input.start) == sizeof ids &&
               memcmp(ids[memcmp(ids[1], "FVER", 4) == 0 ? 2 : 1], "CHAN", 4) == 0;
    }
    static const char mark[] = "encoder\0Lavf";
    char strings[MOST_INFO_BYTES] = "";
    SF_CHUNK_INFO chunk = {.id = "info", .id_size = 4, .datalen = sizeof strings, .data = strings};
    return read_chunk(input.header, &chunk) &&
           memmem(strings, sizeof strings, mark, sizeof mark - 1);
}

bool cli_core_audio_read(CliCoreAudioFile input, const SF_INFO* info, CliSpeakers* speakers,
                         CliOrder* order)
{
    Layout layout = {0};
    SF_CHUNK_INFO chunk = chunk_for(info, &layout, sizeof layout);
    if (!read_chunk(input.header, &chunk)) {
        return true;
    }
    const uint32_t tag = be32toh(layout.tag) >> 16;
    const uint32_t first_label = be32toh(layout.channels[0].label);
    if (tag == B_FORMAT || tag == DISCRETE || tag == UNKNOWN ||
        (tag == BY_LABELS && (!first_label || first_label >= FIRST_DISCRETE_LABEL))) {
        speakers->is_b_format = tag == B_FORMAT;
        speakers->is_unusual = tag == DISCRETE;
        return true;
    }
    const uint32_t mask = tag == BY_MASK ? be32toh(layout.mask) & ((1U << BF_SPEAKER_COUNT) - 1)
                          : tag == BY_LABELS
                              ? sort_labelled(&layout, (uint32_t)info->channels, order)
                              : sort_named(tag, order);
    if (__builtin_popcount(mask) != info->channels) {
        *order = (CliOrder){0};
        return info->channels <= 2; // the many kinds of mono and stereo need no order
    }
    if (tag != BY_LABELS && is_from_ffmpeg(input, info)) {
        *order = (CliOrder){0};
    }
    speakers->mask = mask;
    return true;
}

void cli_core_audio_write(SNDFILE* file, const SF_INFO* info, CliSpeakers speakers)
{
    const bool is_b_format = speakers.is_b_format && info->channels == 4;
    if (is_b_format || __builtin_popcount(speakers.mask) == info->channels) {
        Layout layout = {.tag = htobe32(is_b_format ? B_FORMAT << 16 | 4 : BY_MASK << 16),
                         .mask = htobe32(speakers.mask)};
        const SF_CHUNK_INFO chunk = chunk_for(info, &layout, offsetof(Layout, channels));
        sf_set_chunk(file, &chunk);
    }
}
