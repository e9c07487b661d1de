#include "cli/audio/channel_map.h"

#include "cli/audio/core_audio.h"
#include "dsp/base/limits.h"

#include <string.h>

static bool has_core_audio_layout(const SF_INFO* info)
{
    const int container = info->format & SF_FORMAT_TYPEMASK;
    return container == SF_FORMAT_CAF || container == SF_FORMAT_AIFF;
}

static void ask_libsndfile(CliInput* input)
{
    static const uint8_t speaker_of[SF_CHANNEL_MAP_MAX] = {
        [SF_CHANNEL_MAP_MONO] = BF_FC,
        [SF_CHANNEL_MAP_LEFT] = BF_FL,
        [SF_CHANNEL_MAP_RIGHT] = BF_FR,
        [SF_CHANNEL_MAP_CENTER] = BF_FC,
        [SF_CHANNEL_MAP_FRONT_LEFT] = BF_FL,
        [SF_CHANNEL_MAP_FRONT_RIGHT] = BF_FR,
        [SF_CHANNEL_MAP_FRONT_CENTER] = BF_FC,
        [SF_CHANNEL_MAP_LFE] = BF_LFE,
        [SF_CHANNEL_MAP_REAR_LEFT] = BF_BL,
        [SF_CHANNEL_MAP_REAR_RIGHT] = BF_BR,
        [SF_CHANNEL_MAP_FRONT_LEFT_OF_CENTER] = BF_FLC,
        [SF_CHANNEL_MAP_FRONT_RIGHT_OF_CENTER] = BF_FRC,
        [SF_CHANNEL_MAP_REAR_CENTER] = BF_BC,
        [SF_CHANNEL_MAP_SIDE_LEFT] = BF_SL,
        [SF_CHANNEL_MAP_SIDE_RIGHT] = BF_SR,
        [SF_CHANNEL_MAP_TOP_CENTER] = BF_TC,
        [SF_CHANNEL_MAP_TOP_FRONT_LEFT] = BF_TFL,
        [SF_CHANNEL_MAP_TOP_FRONT_CENTER] = BF_TFC,
        [SF_CHANNEL_MAP_TOP_FRONT_RIGHT] = BF_TFR,
        [SF_CHANNEL_MAP_TOP_REAR_LEFT] = BF_TBL,
        [SF_CHANNEL_MAP_TOP_REAR_CENTER] = BF_TBC,
        [SF_CHANNEL_MAP_TOP_REAR_RIGHT] = BF_TBR,
    };
    int map[BF_MAX_CHANNELS];
    uint8_t speakers[BF_MAX_CHANNELS];
    if (sf_command(input->header, SFC_WAVEX_GET_AMBISONIC, NULL, 0) == SF_AMBISONIC_B_FORMAT) {
        input->speakers.is_b_format = true;
    } else if (sf_command(input->header, SFC_GET_CHANNEL_MAP_INFO, map,
                          (int)(input->channels * sizeof *map))) {
        for (uint32_t c = 0; c < input->channels; ++c) {
            speakers[c] = (unsigned)map[c] < SF_CHANNEL_MAP_MAX ? speaker_of[map[c]] : 0;
        }
        input->speakers.mask = cli_sort_speakers(speakers, input->channels, &input->order);
    }
}

void cli_read_channel_map(CliInput* input, const SF_INFO* info, bool can_seek)
{
    const int container = info->format & SF_FORMAT_TYPEMASK;
    CliSpeakers* speakers = &input->speakers;
    if (container == SF_FORMAT_OGG) {
        speakers->mask = cli_ogg_speakers(input->channels, &input->order);
    } else if (container == SF_FORMAT_FLAC) {
        speakers->mask = cli_flac_mask(input->flac, input->channels);
        input->has_strange_map = (uint32_t)__builtin_popcount(speakers->mask) > input->channels;
        speakers->mask = input->has_strange_map ? 0 : speakers->mask;
    } else if (has_core_audio_layout(info) && can_seek) {
        input->has_strange_map = !cli_core_audio_read(input, info);
    } else {
        ask_libsndfile(input);
    }
    // Mono and stereo are the same with a map and without.
    if (!cli_needs_mask(*speakers, input->channels)) {
        speakers->mask = 0;
    }
}

bool cli_needs_mask(CliSpeakers speakers, uint32_t channels)
{
    return channels > 2 || speakers.is_b_format ||
           (speakers.mask && speakers.mask != (channels == 1 ? BF_MASK_CENTRE : BF_MASK_FRONTS));
}

void cli_write_channel_map(SNDFILE* file, const SF_INFO* info, CliSpeakers speakers)
{
    if (has_core_audio_layout(info)) {
        cli_core_audio_write(file, info, speakers);
    } else if (speakers.is_b_format) {
        sf_command(file, SFC_WAVEX_SET_AMBISONIC, NULL, SF_AMBISONIC_B_FORMAT);
    }
}

size_t cli_find_mask(const void* header, size_t size)
{
    static const char extensible[] = "fmt \x28\0\0\0\xFE\xFF";
    const size_t mask_offset = 28;
    const char* chunk = memmem(header, size, extensible, sizeof extensible - 1);
    const size_t at = chunk ? (size_t)(chunk - (const char*)header) + mask_offset : size;
    return at + sizeof(uint32_t) <= size ? at : 0;
}

bool cli_suits_ogg(uint32_t mask, uint32_t channels)
{
    CliOrder order;
    const uint32_t fixed = cli_ogg_speakers(channels, &order);
    // A lone surround pair goes by either name.
    return !fixed || mask == fixed || mask == (fixed ^ BF_MASK_BACKS ^ BF_MASK_SIDES);
}
