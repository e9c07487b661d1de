// Tells a file's format from its content, and reads it.
#pragma once

#include "dsp/response/sound.h"

// Reads `sound->path`. The message of a failure begins with that path.
BfStatus bf_source_read(BfLoader* loader, BfSound* sound);
