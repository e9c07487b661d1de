// One pass of an input through a filter, offline, chunk by chunk. What comes out is in time with
// what went in: the plan's latency and the filter's are removed, and the dry signal is mixed in.
#pragma once

#include "dsp/base/status.h"
#include "dsp/engine/engine.h"
#include "dsp/player/ceiling.h"
#include "dsp/player/mixer.h"
#include "dsp/player/turner.h"
#include "dsp/spatial/rotator.h"
#include "dsp/spatial/track.h"

#include <stddef.h>
#include <stdint.h>

typedef struct {
    float** planes; // null if no window is kept
    uint32_t channels;
    uint64_t first; // the number of the frame at the planes' start
    size_t frames;  // held from there on
    size_t history;
    size_t capacity;
} BfInputWindow;

// A channel from frame `at` on. Lowers `*frames` to as many as have been appended.
const float* bf_input_view(const BfInputWindow* window, uint32_t channel, uint64_t at,
                           size_t* frames);

// What it points to must outlive the pass.
typedef struct {
    const BfResponse* response;
    BfEngine* engine;     // built from `response`, and new or reset; null for the direct sum
    const BfTrack* track; // or null. It needs an engine, a `block`, and a scene that turns
    const BfScene* scene;
    BfAimed* aimed;          // the response as the engine has it, which the track turns
    BinfoldReadFrames* read; // or null, for `input`
    void* source;
    BinfoldArray input;
    BinfoldArray output; // with no channels, the chunks have the samples
    double wet;          // linear
    double dry;
    float ceiling;   // linear; 0 is off. bf_offline_exact() knows nothing of it
    uint32_t block;  // the length of the engine's calls; 0 for any
    bool no_tail;    // stop at the input's length
    bool is_checked; // keep the input, for bf_offline_exact() and in `window`
} BfOfflineRequest;

typedef struct {
    BfOfflineRequest request;
    size_t chunk_frames; // at most
    uint64_t tail;       // frames by which the output is longer than the input
    BfInputWindow window;
    BfCeiling ceiling;

    BfMixer mixer;
    BfRotator* rotator; // for a track and harmonics, or null
    float** planes;
    float* samples;
    uint32_t delay; // by which the engine's output follows the result
    uint64_t frames_read;
    uint64_t frames_fed; // to the engine, silence after the input included
    bool input_has_ended;
} BfOffline;

BfStatus bf_offline_init(BfOffline* pass, const BfOfflineRequest* request, BfError* error);

// Accepts a zeroed or failed pass. The engine stays the caller's.
void bf_offline_destroy(BfOffline* pass);

// Fails as the reader does, or with BF_DEVICE_FAILED and the device's cause alone.
BfStatus bf_offline_next(BfOffline* pass, BinfoldChunk* chunk, BfError* error);

// What a sample of a checked pass's latest chunk should be, by the direct sum.
double bf_offline_exact(const BfOffline* pass, uint32_t output, uint64_t frame);
