// Tells a file's format from its content, and reads it.
#pragma once

#include "dsp/load/sound.h"

// Reads `sound->path` into `sound`. If the file is a config, `config` gets its text instead, and
// otherwise stays as it is. The message of a failure begins with the path.
BfStatus bf_source_read(BfLoader* loader, BfSound* sound, BfSpan* config);
