// Tells a file's format from its content, and reads it. A format is one BfFormat,
// and one row in the table of formats.c.
#pragma once

#include "dsp/load/file.h"
#include "dsp/load/sound.h"
#include "dsp/load/text/span.h"

// A file as the formats see it.
typedef struct {
    BfFile file;
    BfSpan head;            // its first bytes, up to 512
    BfSoundHeader header;   // all zeros unless it is a sound file
    BfSpan text;            // decoded, with a NUL after it; null unless the file is text
    BfRawFormat raw_format; // what the request or the extension says that raw samples would be
    bool is_named_raw;      // by an extension that gives no format
} BfContent;

// A format has either `read` or `build`. Messages leave the file's name to the caller.
typedef struct {
    bool (*probe)(const BfContent* content);
    // Gives channels of taps, for a layout or a config to route.
    BfStatus (*read)(BfLoader* loader, const BfContent* content, BfSound* sound);
    // For a file with its own routing: gives the whole filter, at the rate and of the size that the
    // request asks for, and reports the source. `*response` is the caller's even after a failure.
    BfStatus (*build)(BfLoader* loader, const BfContent* content, BfResponse** response);
} BfFormat;

// Reads `sound->file.path` into `sound`. A file that `*has_routing` goes to `*response` instead, or
// is left unread if that is null. The message of a failure begins with the path.
BfStatus bf_format_read(BfLoader* loader, BfSound* sound, BfResponse** response, bool* has_routing);

// For whoever knows what the file is to be: its text, or a failure if it is none. The message of a
// failure leaves the path to the caller.
BfStatus bf_format_read_text(BfLoader* loader, const char* path, BfSpan* text);

// Likewise, one channel of samples from `offset` on. The sound is not yet finished.
BfStatus bf_format_read_raw(BfLoader* loader, const BfFile* file, BfRawFormat format,
                            uint64_t offset, uint64_t most_bytes, BfSound* sound);

extern const BfFormat bf_format_odd_wav;
extern const BfFormat bf_format_sound;
extern const BfFormat bf_format_wir;
extern const BfFormat bf_format_sofa;
extern const BfFormat bf_format_camilla;
extern const BfFormat bf_format_foreign;
extern const BfFormat bf_format_config;
extern const BfFormat bf_format_brutefir;
extern const BfFormat bf_format_convolver;
extern const BfFormat bf_format_apo;
extern const BfFormat bf_format_peace;
extern const BfFormat bf_format_rew_table;
extern const BfFormat bf_format_array;
extern const BfFormat bf_format_table;
extern const BfFormat bf_format_raw;
extern const BfFormat bf_format_other_sound;
