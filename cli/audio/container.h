// Which file format a name and --format ask for.
#pragma once

#include "dsp/base/status.h"

#include <stdbool.h>

// The words of --format, in order.
typedef enum {
    CLI_F32,
    CLI_F64,
    CLI_S16,
    CLI_S24,
    CLI_S32,
    CLI_DEFAULT_FORMAT,
} CliSampleFormat;

#define CLI_SAMPLE_FORMAT_CHOICES "f32|f64|s16|s24|s32"

typedef struct {
    int container;         // libsndfile's major format
    int encoding;          // and its subtype
    const char* extension; // "wav"
    const char* name;      // "f32", "vorbis"
} CliFileFormat;

// True if the name ends in an extension that binfold writes.
bool cli_has_sound_extension(const char* path);

// A stream whose name does not say is WAV.
BfStatus cli_choose_format(const char* path, CliSampleFormat samples, CliFileFormat* format,
                           BfError* error);

// The bytes that one sample takes in a libsndfile encoding; 0 if that varies.
unsigned cli_sample_bytes(int encoding);

bool cli_is_lossy(CliFileFormat format);
bool cli_is_raw(CliFileFormat format);

// True for all but floats.
bool cli_can_clip(CliFileFormat format);
