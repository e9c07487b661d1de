// What a load is asked for, and what it gives.
#pragma once

#include "dsp/base/status.h"
#include "dsp/design/correction.h"
#include "dsp/filter/response.h"
#include "dsp/spatial/scene.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// These two are the values of their parameters.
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
    BF_LAYOUT_SURROUND,
    BF_LAYOUT_PAIRS,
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
} BfRawFormat;

// As BinfoldRequest, with what its values say of reading.
typedef struct {
    const BinfoldStep* steps;
    size_t step_count;
    uint32_t speakers; // the mask
    uint32_t rate;
    uint32_t inputs;
    uint32_t outputs;
    // For a set of directions: what the inputs are, as bf_rig_parse() reads it, or null to go by
    // their mask or their number; and the head.
    const char* rig;
    BfHead head;
    bool head_turns; // counts only if the set is the first in the series
    BfLayout layout;
    BfRawFormat raw_format;
    uint32_t file_rate;    // for files that do not say; 0 assumes the one that they met
    uint32_t met_rates[2]; // as in BinfoldKept; 0 is the engine's
    bool joins_plainly;
    BinfoldWording wording;
    BinfoldLocate* locate;
    void* locate_context;
} BfLoadRequest;

// It owns all that it points to. BinfoldFilterInfo explains the report.
typedef struct {
    BfResponse* response;
    BfResponse* second; // or null
    BfLayout layout;    // the reading taken; BF_LAYOUT_AUTO where a config gave the routing
    uint32_t layouts;   // as in BinfoldFilterInfo
    bool follows_rate;  // likewise
    bool is_for_7_1;    // likewise
    uint32_t met_rates[2];
    BfDownmix downmix; // of the first step, if that is for two ears
    BfScene* scene;    // of the first set of directions or of harmonics, or null
    // In a series one step would hide the peak of another, so the delays to the files' peaks are
    // added up here.
    bool is_series;
    uint32_t summed_peaks;
    BinfoldFile* sources;
    size_t source_count;
    BinfoldNote* notes;
    size_t note_count;
    BfCorrection* corrections; // of /design/correct, in the order of its lines and speakers
    size_t correction_count;
    BinfoldPortName* input_names;
    BinfoldPortName* output_names;
    const char* client_name;
    const char* server_name;
} BfLoaded;

// The rate of the first source that has one, or 0.
static inline uint32_t bf_source_rate(const BfLoaded* loaded)
{
    for (size_t s = 0; s < loaded->source_count; ++s) {
        if (loaded->sources[s].rate) {
            return loaded->sources[s].rate;
        }
    }
    return 0;
}

// The words of the parameters.
static inline const char* bf_layout_name(BfLayoutKind kind)
{
    return binfold_param_info(BINFOLD_PARAM_LAYOUT)->words[kind].word;
}

static inline const char* bf_raw_format_name(BfRawFormat format)
{
    return binfold_param_info(BINFOLD_PARAM_RAW_FORMAT)->words[format].word;
}
