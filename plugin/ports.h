// The ports, as the plugin and its editor know them; ttl/ tells hosts the same.
// Saved projects depend on the indices, the symbols and what each value means.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    BF_PORT_CONTROL, // messages to the plugin: see protocol.h
    BF_PORT_NOTIFY,  // messages from it

    // Inputs that act at once.
    BF_PORT_ENABLED,
    BF_PORT_FREEWHEEL,
    BF_PORT_WET, // dB; off at the minimum
    BF_PORT_DRY,

    // Inputs that build a new filter, off the audio thread.
    BF_PORT_PREDELAY,       // ms
    BF_PORT_START,          // ms cut from the front
    BF_PORT_LENGTH,         // ms kept from there; 0 is all
    BF_PORT_LOWCUT,         // Hz; off at the minimum
    BF_PORT_HIGHCUT,        // Hz; off at the maximum, at 0, and from 0.49 of the sample rate
    BF_PORT_PHASE,          // 0 minimum, 1 linear
    BF_PORT_NORMALIZE,      // 0 or 1
    BF_PORT_LAYOUT,         // 0 auto, 1 parallel, 2 split, 3 true stereo, 4 HeSuVi, 5 packed
    BF_PORT_FILTER_LATENCY, // the file's own delay in its frames; -1 is its peak
    BF_PORT_RAW_FORMAT,     // 0 auto, 1 f32le, 2 f64le, 3 s16le, 4 s24le, 5 s32le
    BF_PORT_FILE_RATE,      // Hz, for a file that does not say; 0 is the host's
    BF_PORT_BACKEND,        // 0 auto, 1 CPU, 2 OpenCL
    BF_PORT_BUFFERED,       // 0 or 1
    BF_PORT_BUFFER_FRAMES,  // the latency that `buffered` adds

    // Outputs.
    BF_PORT_LATENCY,      // frames
    BF_PORT_STATUS,       // a BfFilterStatus
    BF_PORT_LOAD,         // percent of one core
    BF_PORT_LATE,         // a count
    BF_PORT_DEVICE,       // a BfDeviceKind
    BF_PORT_DEVICE_SHARE, // percent of the taps
    BF_PORT_ROUND_TRIP,   // ms
    BF_PORT_SLACK,        // ms
    BF_PORT_FAILOVERS,    // a count

    BF_PORT_AUDIO, // the variant's inputs, then its outputs

    BF_FIRST_INPUT = BF_PORT_ENABLED,
    BF_FIRST_SETTING = BF_PORT_PREDELAY,
    BF_FIRST_OUTPUT = BF_PORT_LATENCY,
} BfPort;

typedef enum {
    BF_FILTER_READY,
    BF_FILTER_LOADING,
    BF_FILTER_WARNING, // it plays, and a note or the choice of device needs a look
    BF_FILTER_KEPT,    // the last change failed, and the filter before it still plays
    BF_FILTER_MISSING, // there is no filter to play, so the wet path is silent
} BfFilterStatus;

typedef enum {
    BF_DEVICE_KIND_CPU,
    BF_DEVICE_KIND_GPU,
    BF_DEVICE_KIND_OTHER, // an OpenCL device that is not a GPU
} BfDeviceKind;

typedef struct {
    const char* symbol;
    float minimum;
    float maximum;
    float initial;
    bool is_integer;
} BfPortInfo;

// Indexed by BfPort. The two message ports have only a symbol.
extern const BfPortInfo bf_ports[BF_PORT_AUDIO];

// The value that the plugin acts on: within range, rounded if the port counts, never NaN.
float bf_port_clamp(BfPort port, float value);

#define BF_VARIANT_COUNT 3U
#define BF_VARIANT_MAX_CHANNELS 2U

typedef struct {
    const char* uri;
    uint32_t inputs;
    uint32_t outputs;
} BfVariant;

extern const BfVariant bf_variants[BF_VARIANT_COUNT];

// Null for a URI that is not one of ours.
const BfVariant* bf_variant_find(const char* uri);
