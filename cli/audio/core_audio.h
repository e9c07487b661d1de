// Apple's channel layout, which CAF and AIFF files carry. libsndfile knows too few of its forms.
#pragma once

#include "cli/audio/speakers.h"

#include <sndfile.h>

// From a file that can seek. False if it has a layout that WAV's speakers cannot describe.
bool cli_core_audio_read(SNDFILE* file, const SF_INFO* info, CliSpeakers* speakers,
                         CliOrder* order);

// Before the first sample is written. It writes nothing if nothing is known.
void cli_core_audio_write(SNDFILE* file, const SF_INFO* info, CliSpeakers speakers);
