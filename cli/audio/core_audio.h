// Apple's channel layout, which CAF and AIFF files carry. libsndfile knows too few of its forms.
#pragma once

#include "cli/audio/input.h"

#include <sndfile.h>

// Sets the speakers and the order of an input that can seek. False if it has a layout that WAV's
// speakers cannot describe.
bool cli_core_audio_read(CliInput* input, const SF_INFO* info);

// Before the first sample is written. It writes nothing if nothing is known.
void cli_core_audio_write(SNDFILE* file, const SF_INFO* info, CliSpeakers speakers);
