// Equalizer APO's configs, which REW and AutoEq write too, and which other files stand for.
#pragma once

#include "dsp/load/loader.h"
#include "dsp/load/text/span.h"

// For commands that the file at `path` stands for: messages quote them, and give no line. `format`
// is for the report. `*response` is the caller's even after a failure.
BfStatus bf_apo_build(BfLoader* loader, const char* path, const char* format, BfSpan commands,
                      BfResponse** response);
