#include "cli/audio/channel_map.h"

#include "cli/audio/core_audio.h"

#include <string.h>

bool cli_needs_mask(CliSpeakers speakers, uint32_t channels)
{
    return channels > 2 || speakers.is_b_format ||
           (speakers.mask && speakers.mask != (channels == 1 ? BF_MASK_CENTRE : BF_MASK_FRONTS));
}

void cli_write_channel_map(SNDFILE* file, const SF_INFO* info, CliSpeakers speakers)
{
    if (cli_has_core_audio_layout(info)) {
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
