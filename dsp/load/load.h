// The one loader behind every front end: files, presets and shaping in, a response out.
#pragma once

#include "dsp/base/status.h"
#include "dsp/design/shaping.h"
#include "dsp/filter/response.h"
#include "dsp/spatial/scene.h"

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
    BF_LAYOUT_BINAURAL,
    BF_LAYOUT_DRIVERS,
    BF_LAYOUT_B_FORMAT,
    // These two say how a text is read, and leave the routing to the counts.
    BF_LAYOUT_LIST,
    BF_LAYOUT_ROWS,
    BF_LAYOUT_CIRCLE, // a set of directions: the two ears for each step of a circle
    BF_LAYOUT_COUNT,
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
    BF_RAW_S24LE4, // 24 bits in the low 3 of 4 bytes
    BF_RAW_CURVE,  // no samples: text with a column of frequencies is an EQ curve
    BF_RAW_COUNT,
} BfRawFormat;

// Told of each file before it is opened, whether or not it is there, so also in a load that fails.
// Returns the path to open, which must last until the next call: `path`, unless it knows better.
// For a file that a config names, `config` is the request's file that led to it, and `name` is as
// the config has it, with its folders and the engine's rate, and so the same on any machine. For
// one of the request's own files `config` is null.
typedef const char* BfLocate(void* context, const char* config, const char* name, const char* path);

// With no file and no preset, the filter is one unit tap on each channel, then shaped. Otherwise
// the sound goes through the files' filter, the preset and each of `then`. "{rate}" in a file's
// name stands for the engine's rate.
typedef struct {
    const char* const* files;
    size_t file_count;
    const char* preset; // a built-in's name, or null
    const char* const* then;
    size_t then_count;
    size_t then_before_preset; // how many of them come before the preset
    uint32_t speakers;         // the audio's channel mask, as WAV has it; 0 if it has none
    uint32_t rate;             // the engine's; 0 takes the filter's own, or 48000 if it has none
    uint32_t inputs;           // the audio's channels; 0 lets the filter say, else 2
    // Not 0 for a plugin: the response has exactly `inputs` by `outputs`, from the leading
    // channels that fit, with a note that says so.
    uint32_t outputs;
    // For a set of directions: what the inputs are, as bf_rig_parse() reads it, or null to go by
    // their mask or their number; and the head.
    const char* rig;
    BfHead head;
    bool head_turns; // keeps what any other head needs, if the set is the first in the series
    BfLayout layout;
    BfRawFormat raw_format;
    uint32_t file_rate;      // for files that do not say; 0 assumes the engine's
    const char* second_file; // or null: a filter to blend in, laid out as its channels suggest
    BfShaping shaping;
    bool defers_shaping; // leaves both filters as they were read, for bf_reshape()
    // Null, or the front end's words for each BfRemedy, any of which may be null. They follow the
    // message or the note that has the remedy, after a semicolon. They must outlive the result.
    const char* const* remedies;
    BfLocate* locate; // or null
    void* locate_context;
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
    bool is_cut_short; // or never finished: it may still be being written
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
    BfScene* scene;        // of the first set of directions or of harmonics, or null
    BfShaped shaped;
    uint32_t source_length; // taps at the engine's rate before shaping
    BfSource* sources;
    size_t source_count;
    BfNote* notes;
    size_t note_count;
    const char* const* remedies; // the request's, for the notes of bf_reshape()
    BfPortName* input_names;     // null, or one for each input
    BfPortName* output_names;    // null, or one for each output
    char* client_name;           // what a config calls the convolver in a graph of ports, or null
    char* server_name;           // the sound server that it asks for, or null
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

// Those names, but "packed" has no ":N", and BF_RAW_UNKNOWN is "unknown".
const char* bf_layout_name(BfLayoutKind kind);
const char* bf_raw_format_name(BfRawFormat format);
