// The plugins, their parameters and their texts, as the plugin and its editor know them.
// The rows are in ports.cmake and in the core's table, and BfParameter and BfText have a constant
// for each.
#pragma once

#include "binfold.h"
#include "dsp/base/realtime.h"
#include "plugin/table.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    BF_SCALE_LINEAR,
    BF_SCALE_LOGARITHMIC,
    BF_SCALE_INTEGER,
    BF_SCALE_CHOICE, // an integer, from its options
    BF_SCALE_TOGGLE,
} BfScale;

// Named as in LV2's units.
typedef enum {
    BF_UNIT_NONE,
    BF_UNIT_DB,
    BF_UNIT_MS,
    BF_UNIT_HZ,
    BF_UNIT_FRAME,
    BF_UNIT_PC,
    BF_UNIT_DEGREE,
    BF_UNIT_COEF,
} BfUnit;

typedef struct {
    float value;
    const char* name;
} BfOption;

typedef struct {
    const char* symbol;
    const char* name;
    const char* about;  // may be empty
    BinfoldParam param; // none for an output, or for what the host says of itself
    bool is_saved;      // the state has a copy
    BfScale scale;
    BfUnit unit;
    float minimum;
    float maximum;
    float initial;
    float special; // stands for the value that has a name in the core, such as "off"; or NaN
    float floor; // a host's lowest value, which stands for 0, where a logarithmic slider needs one
    float host_initial; // where there is a floor it stands for 0 too, and may lie past the maximum
    const BfOption* options; // the choices, or the values that have a name; ends with a null name
} BfParameterInfo;

extern const BfParameterInfo bf_parameters[BF_CONTROL_COUNT];

// The value that the plugin acts on: within range, never NaN, and rounded if the parameter
// counts. A toggle is on at any value above 0.
BF_REALTIME float bf_parameter_clamp(BfParameter parameter, float value);

// From a port's value to the core's, and back.
BF_REALTIME double bf_parameter_meaning(BfParameter parameter, float value);
float bf_parameter_value(BfParameter parameter, const BinfoldValues* values);

// The values of BF_PARAM_STATUS.
typedef enum {
    BF_FILTER_READY,
    BF_FILTER_LOADING,
    BF_FILTER_WARNING, // it plays, and a note or the choice of device needs a look
    BF_FILTER_KEPT,    // the last change failed, and the filter before it still plays
    BF_FILTER_MISSING, // there is no filter to play, so the wet path is silent
} BfFilterStatus;

// The values of BF_PARAM_DEVICE.
typedef enum {
    BF_DEVICE_KIND_CPU,
    BF_DEVICE_KIND_GPU,
    BF_DEVICE_KIND_OTHER, // an OpenCL device that is not a GPU
} BfDeviceKind;

// An empty text means "none". A path may hold any bytes.
#define BF_TEXT_SIZE 4096U // with the NUL
#define BF_WARNING_PREFIX "Warning: "

typedef enum {
    BF_FILE_FIRST, // or a preset
    BF_FILE_SECOND,
    BF_FILE_COUNT,
} BfFileRole;

typedef enum {
    BF_GAIN_UNCHOSEN, // auto, which has yet to hear the file
    BF_GAIN_AUTO,
    BF_GAIN_FIXED,
} BfGainKind;

// What belongs to a file, and goes wherever its name goes. All zeros for a new choice.
typedef struct {
    uint32_t gain_kind;
    float gain_db;
    float loudness_lu; // these two as in BinfoldKept
    uint32_t rate;
    uint32_t joins_plainly; // the first file's, as in BinfoldRequest
} BfFileSettings;

BF_REALTIME static inline bool bf_are_same_file_settings(const BfFileSettings* a,
                                                         const BfFileSettings* b)
{
    return a->gain_kind == b->gain_kind && a->gain_db == b->gain_db && a->rate == b->rate &&
           a->joins_plainly == b->joins_plainly;
}

#define BF_FACTS_SPEAKERS 16U

// What an editor shows that is neither a parameter nor a text.
typedef struct {
    uint32_t rate;
    uint32_t latency; // as the output, which some hosts keep from an editor
    float match_db;   // these four are 0 while their control is off
    float normalize_db;
    float aligned_ms;
    uint32_t is_flipped; // Align has turned the second file over
    uint32_t layouts;    // a bit for each that suits the first file; 0 with none
    // For each input of a set of directions: azimuth and elevation, in degrees to the left and up.
    // An LFE's azimuth is NaN. There are none for ambisonics, or with no set.
    uint32_t speaker_count;
    float speakers[BF_FACTS_SPEAKERS][2];
} BfFacts;

typedef struct {
    const char* symbol;
    const char* uri;
    bool is_path;
} BfTextInfo;

extern const BfTextInfo bf_texts[BF_TEXT_COUNT];

// The file that a text names, or BF_FILE_COUNT if it names none.
BF_REALTIME static inline BfFileRole bf_role_of(BfText text)
{
    return text == BF_TEXT_IR || text == BF_TEXT_PRESET ? BF_FILE_FIRST
           : text == BF_TEXT_SECOND                     ? BF_FILE_SECOND
                                                        : BF_FILE_COUNT;
}

typedef enum {
    BF_PORT_NONE,
    BF_PORT_CONTROL, // messages to the plugin: see protocol.h
    BF_PORT_NOTIFY,  // messages from it
    BF_PORT_PARAMETER,
    BF_PORT_INPUT,
    BF_PORT_OUTPUT,
} BfPortKind;

// The two message ports come first in every variant.
#define BF_INDEX_CONTROL 0U
#define BF_INDEX_NOTIFY 1U

typedef struct {
    BfPortKind kind;
    uint32_t which; // a BfParameter, or an audio channel
} BfPort;

typedef struct {
    const char* uri;
    uint32_t inputs;
    uint32_t outputs;
    uint32_t port_count;
    const BfPort* ports; // by index
} BfVariant;

extern const BfVariant bf_variants[BF_VARIANT_COUNT];

// Null for a URI that is not one of ours.
const BfVariant* bf_variant_find(const char* uri);

// What lies at an index; BF_PORT_NONE past the last.
BF_REALTIME BfPort bf_variant_port(const BfVariant* variant, uint32_t index);

#define BF_NO_INDEX UINT32_MAX

// BF_NO_INDEX if the variant has no port for the parameter.
BF_REALTIME uint32_t bf_variant_index(const BfVariant* variant, BfParameter parameter);

// What its ports' defaults mean.
BinfoldValues bf_initial_values(const BfVariant* variant);
