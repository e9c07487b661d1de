// "/file FILE [NAME=VALUE...]": a file's taps, with the options of a design command.
#pragma once

#include "dsp/load/config/designs.h"
#include "dsp/load/config/impulses.h"

// With no `target` it only reads the file, whose rate may become the engine's. Messages leave the
// config and the line to the caller.
BfStatus bf_config_run_file(BfConfig* config, BfSpan text, const BfDesignTarget* target);
