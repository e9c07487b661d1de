// The lines of a config from one /then to the next, which add up.
#pragma once

#include "dsp/load/config/impulses.h"

// Writes their terms into the config's matrix.
BfStatus bf_section_read(BfConfig* config, BfLines lines);

// Whether the line's first word is `name`.
bool bf_line_is_command(BfSpan line, const char* name);
