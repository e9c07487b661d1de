// From a pipe libsndfile reads some formats right, fails on others, and misreads RF64.
#pragma once

#include "dsp/base/status.h"

#include <sndfile.h>
#include <stdbool.h>

// True for a sound that is read right from a pipe.
bool cli_can_stream(const SF_INFO* info);

// `path` may be "-". Returns -1 with errno on failure.
int cli_open_for_reading(const char* path);

// True for a pipe that carries one of the other common formats.
bool cli_needs_spooling(int file);

// $TMPDIR, and a file in it that has no name, or -1 with errno.
const char* cli_temporary_folder(void);
int cli_temporary_file(void);

// If `*file` is a pipe, copies all of it to a temporary file, which takes its place.
BfStatus cli_spool(int* file, const char* name, BfError* error);
