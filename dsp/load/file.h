// A regular file, open for reading. Messages here and in the readers leave the file's name to
// whoever asked for it.
#pragma once

#include "dsp/base/status.h"

#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char* path;
    int descriptor;
    uint64_t size; // never 0
} BfFile;

// Refuses empty files, and folders, pipes and devices without opening them: those could block or
// never end. `path` must outlive the file.
BfStatus bf_file_open(const char* path, BfFile* file, BfError* error);
void bf_file_close(BfFile* file);

// Reads exactly `count` bytes from `offset`.
BfStatus bf_file_read(const BfFile* file, uint64_t offset, void* bytes, size_t count,
                      BfError* error);
