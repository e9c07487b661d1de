// The one loader behind every front end: files and presets in, a response out.
#pragma once

#include "dsp/load/request.h"

// Reads, routes and resamples. On failure `*loaded` is null, and the message names the file, the
// line and the cause.
BfStatus bf_load(const BfLoadRequest* request, BfLoaded** loaded, BfError* error);

// Accepts null.
void bf_loaded_free(BfLoaded* loaded);

// Reads a table of Hz and dB alone. Release the points with free(). `error` is not null.
BfStatus bf_load_curve(const char* path, BfCurve* curve, BfError* error);
