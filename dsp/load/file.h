// A regular file, read as bytes or as text. Messages here and in the readers leave the file's name
// to whoever asked for it.
#pragma once

#include "dsp/base/status.h"
#include "dsp/load/loader.h"
#include "dsp/load/text/span.h"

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

// For refusals. Nothing tells it from small 16-bit samples, so it is not read.
#define BF_UNMARKED_TEXT "UTF-16 with no byte order mark (save that as UTF-8)"

// Whether a file that begins with these bytes may be text. `strictly` is for one that is meant to
// be raw samples: it must then be plain ASCII with a line break, or begin with a byte order mark.
bool bf_looks_like_text(const uint8_t* head, size_t size, bool strictly);

// Reads the file's first `size` bytes into the loader's memory, with a NUL after them. UTF-16 and
// UTF-32 with a byte order mark become UTF-8; other bytes stay as they are.
BfStatus bf_text_read(BfLoader* loader, const BfFile* file, uint64_t size, BfSpan* text);

// For a config that reads raw samples from `offset` on. Fails if they begin in a sound file's
// header.
BfStatus bf_file_check_raw(const BfFile* file, uint64_t offset, BfError* error);
