// The pictures of a filter as a file. Link `binfold_plot`. Built without cairo, these only fail.
#pragma once

#include "dsp/base/status.h"
#include "dsp/filter/response.h"
#include "picture/chart.h"

// Writes the impulse response, decay, frequency response and routing to `path`, as PNG or SVG by
// its ending; any other ending is BF_BAD_ARGUMENT. `title` is arbitrary bytes, such as a file's
// name. A failed write leaves an earlier file at `path` as it was. The charts follow.
BfStatus bf_plot_write(const char* path, const char* title, const BfResponse* response,
                       const BfChart* charts, size_t chart_count, BfError* error);

// Fails as that would for the name alone.
BfStatus bf_plot_check_name(const char* path, BfError* error);
