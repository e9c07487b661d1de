// The one loader behind every front end: files, presets and shaping in, a response out.
#pragma once

#include "dsp/base/status.h"
#include "dsp/design/shaping.h"
#include "dsp/filter/response.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    BF_LAYOUT_AUTO,
    BF_LAYOUT_PARALLEL,
    BF_LAYOUT_SPLIT,
    BF_LAYOUT_TRUE_STEREO,
    BF_LAYOUT_HESUVI,
    BF_LAYOUT_PACKED,
} BfLayoutKind;

typedef struct {
    BfLayoutKind kind;
    uint32_t packed_inputs; // the N of packed:N
} BfLayout;

typedef enum {
    BF_RAW_UNKNOWN, // tell by content
    BF_RAW_F32LE,
    BF_RAW_F64LE,
    BF_RAW_S16LE,
    BF_RAW_S24LE,
    BF_RAW_S32LE,
} BfRawFormat;

// With no file and no preset, the filter is one unit tap on each channel, then shaped. With both,
// the sound goes through the files' filter and then through the preset.
typedef struct {
    const char* const* files;
    size_t file_count;
    const char* preset; // a built-in's name, or null
    uint32_t rate;      // the engine's; 0 takes the filter's own, or 48000 if it has none
    uint32_t inputs;    // the audio's channels; 0 lets the filter say, else 2
    // Not 0 for a plugin: the response has exactly `inputs` by `outputs`, from the leading
    // channels that fit, with a note that says so.
    uint32_t outputs;
    BfLayout layout;
    BfRawFormat raw_format;
    uint32_t file_rate;      // for files that do not say; 0 assumes the engine's
    const char* second_file; // or null: a filter to blend in, laid out as its channels suggest
    BfShaping shaping;
    bool defers_shaping; // leaves both filters as they were read, for bf_reshape()
    // Null, or the front end's words for each BfRemedy, any of which may be null. They follow the
    // message or the note that has the remedy, after a semicolon.
    const char* const* remedies;
} BfLoadRequest;

typedef struct {
    bool is_warning; // else a choice that was made, such as the layout
    BfRemedy remedy;
    char* text;
} BfNote;

// A file that was read; a config's sound files are listed after it.
typedef struct {
    char* path;
    char* format;  // "WAV, 24-bit", "REW text", "config"
    uint32_t rate; // 0 if it does not say
    uint32_t channels;
    uint64_t frames;
} BfSource;

// From a config; either may be null.
typedef struct {
    char* name;
    char* connect_to;
} BfPortName;

// Strings that come from files are arbitrary bytes: escape them wherever they are shown.
typedef struct {
    BfResponse* response;
    BfResponse* second;    // only while shaping is deferred; else null
    BfShapingCache* cache; // of bf_reshape()
    BfLayout layout;       // the reading taken; BF_LAYOUT_AUTO where a config gave the routing
    BfShaped shaped;
    uint32_t source_length; // taps at the engine's rate before shaping
    BfSource* sources;
    size_t source_count;
    BfNote* notes;
    size_t note_count;
    BfPortName* input_names;  // null, or one for each input
    BfPortName* output_names; // null, or one for each output
    char* client_name;        // what a config calls the convolver in a graph of ports, or null
    char* server_name;        // the sound server that it asks for, or null
} BfLoaded;

// Reads, routes, resamples and shapes. Any thread but the audio thread; the process's locale does
// not matter. On failure `*loaded` is null and the message names the file, the line and the cause.
BfStatus bf_load(const BfLoadRequest* request, BfLoaded** loaded, BfError* error);

// What bf_load() would give with `shaping`, from what it gave with shaping deferred, and without
// reading the files again. Only the cache of `plain` changes, so that the next call is quick.
BfStatus bf_reshape(BfLoaded* plain, const BfShaping* shaping, BfLoaded** shaped, BfError* error);

// Frees the response too. Accepts null.
void bf_loaded_free(BfLoaded* loaded);

// The names of layouts and raw formats. A wrong one gets a message that lists the choices.
BfStatus bf_layout_parse(const char* name, BfLayout* layout, BfError* error);
BfStatus bf_raw_format_parse(const char* name, BfRawFormat* format, BfError* error);

// "parallel", "split", "true-stereo", "hesuvi", "packed" or "auto".
const char* bf_layout_name(BfLayoutKind kind);

// "f32le", "f64le", "s16le", "s24le", "s32le" or "unknown".
const char* bf_raw_format_name(BfRawFormat format);
