// From a pipe libsndfile reads some formats right, fails on others, and misreads RF64.
#pragma once

#include "dsp/base/status.h"

#include <stdbool.h>

// True for a libsndfile format that it reads right from a pipe.
bool cli_can_stream(int format);

// If `*file` is a pipe that carries one of the other common formats, copies all of it to a
// temporary file with no name, which takes its place.
BfStatus cli_spool(int* file, const char* name, BfError* error);
