// The pictures of a filter as a file. Built only with cairo: link `binfold_picture` if that target
// exists, which defines BF_HAVE_PICTURE.
#pragma once

#include "dsp/base/status.h"
#include "dsp/filter/response.h"

// Writes the impulse response, decay, frequency response and routing to `path`, as PNG or SVG by
// its ending; any other ending is BF_BAD_ARGUMENT. `title` is arbitrary bytes, such as a file's
// name. A failed write leaves an earlier file at `path` as it was.
BfStatus bf_plot_write(const char* path, const char* title, const BfResponse* response,
                       BfError* error);
