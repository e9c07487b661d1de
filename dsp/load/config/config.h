// jconvolver's config language, with mcfx's forms and the commands that design filters.
#pragma once

#include "dsp/load/loader.h"
#include "dsp/load/text/span.h"

// Builds the config's filter, and puts its sources and names into the report. `name` is the
// config's path, or with no `format` only what messages call it.
BfStatus bf_config_build(BfLoader* loader, const char* name, const char* format, BfSpan text,
                         BfResponse** response);
