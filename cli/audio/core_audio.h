// Apple's channel layout, which CAF and AIFF files carry. libsndfile knows too few of its forms.
#pragma once

#include "cli/audio/channel_map.h"

#include <sndfile.h>
#include <sys/types.h>

typedef struct {
    SNDFILE* header;
    int file;
    off_t start; // of the sound in the file
} CliCoreAudioFile;

bool cli_has_core_audio_layout(const SF_INFO* info);

// Sets the speakers and the order of an input that can seek. False if it has a layout that WAV's
// speakers cannot describe.
bool cli_core_audio_read(CliCoreAudioFile input, const SF_INFO* info, CliSpeakers* speakers,
                         CliOrder* order);

// Before the first sample is written. It writes nothing if nothing is known.
void cli_core_audio_write(SNDFILE* file, const SF_INFO* info, CliSpeakers speakers);
