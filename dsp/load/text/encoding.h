// Text as editors and Windows save it.
#pragma once

#include "dsp/load/file.h"
#include "dsp/load/loader.h"
#include "dsp/load/text/span.h"

// For refusals. Nothing tells it from small 16-bit samples, so it is not read.
#define BF_UNMARKED_TEXT "UTF-16 with no byte order mark (save that as UTF-8)"

// Whether a file that begins with these bytes may be text. `strictly` is for one that is meant to
// be raw samples: it must then be plain ASCII with a line break, or begin with a byte order mark.
bool bf_looks_like_text(const uint8_t* head, size_t size, bool strictly);

// Reads the file's first `size` bytes into the loader's memory, with a NUL after them. UTF-16 and
// UTF-32 with a byte order mark become UTF-8; other bytes stay as they are.
BfStatus bf_text_read(BfLoader* loader, const BfFile* file, uint64_t size, BfSpan* text);
