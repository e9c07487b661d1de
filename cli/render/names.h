// The names of outputs under --out-dir, and their folders.
#pragma once

#include "dsp/base/status.h"

#include <stdbool.h>
#include <sys/stat.h>

// These return null when out of memory. Release with free().

// `name` as it is, if it is absolute or `folder` is null.
char* cli_name_under(const char* folder, const char* name);

// The input's own name, with .wav added unless binfold writes its format. With `keeps_folders` it
// is the input's whole path, less a leading slash and all up to the last ".." or ".".
char* cli_name_after(const char* folder, const char* input, bool keeps_folders);

// Where `path` will lead once its missing folders are made: a whole path with no link, "." or "..".
char* cli_resolve(const char* path);

// stat() of the file there. False if there is none.
bool cli_stat_resolved(const char* path, struct stat* status);

// Makes the folder of the first `length` bytes of `path`, and those above it, where they are
// missing.
BfStatus cli_make_folder(const char* path, int length, BfError* error);
