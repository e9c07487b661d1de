// jconvolver's config language, with mcfx's forms and the commands that design filters.
#pragma once

#include "dsp/load/matrix.h"
#include "dsp/load/text.h"

// Writes the config's paths into `matrix`, and its sources and JACK names into the report. `name`
// is the config's path, or with `is_file` false only what messages call it.
BfStatus bf_config_read(BfLoader* loader, const char* name, bool is_file, BfSpan text,
                        BfMatrix* matrix);
