// The player's insides, shared by player.c (other threads) and process.c (the audio thread).
#pragma once

#include "dsp/base/memory.h"
#include "dsp/player/ceiling.h"
#include "dsp/player/meter.h"
#include "dsp/player/trims.h"
#include "dsp/player/voice.h"

#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>

#define BF_MAX_RINGING 4U // replaced engines that ring out at once; fewer if they are heavy
#define BF_GRACE_MS 250U  // past its latency, a replaced engine is heard for at least this long

typedef struct BfPlayer BfPlayer;

// Aligned so that it is one atomic word.
typedef struct {
    alignas(uint64_t) float wet;
    float dry;
} BfWetDry;

struct BfPlayer {
    // The first cache line is all that a settled call touches.
    alignas(BF_CACHE_LINE) BfEngine* direct; // not null: a call is this engine's and nothing more
    atomic_bool has_mail;                    // something under "requests" has changed
    bool is_fresh;                           // no frame has passed since a reset
    bool is_changed;                         // the status is out of date
    bool is_metering;
    bool is_freewheeling;
    uint32_t untimed; // calls to go before the next that is timed
    uint32_t rate;
    uint64_t frames; // since the load was last worked out
    BfTimedCalls timed;
    uint32_t inputs;
    uint32_t outputs;

    // The rest of the audio thread's own. Each "left" counts down from `fade_frames`.
    BfVoice* current; // takes the input
    BfVoice* waiting; // for a fade to end, or for room among the ringing
    BfRamp wet;
    BfRamp dry;
    uint32_t fade_left; // of the input's fade from the newest ringing voice to the current one
    uint32_t lead_left; // frames before that fade begins
    uint32_t rise_left; // of the fade into the current voice's filter alone, which has no lead
    uint32_t cut_left;  // of the fade-out of `cut`
    const BfVoice* cut; // the ringing voice that is making room
    uint32_t fade_frames;
    uint32_t ringing_count;
    BfHandOver urgency;               // of `waiting`
    BfVoice* ringing[BF_MAX_RINGING]; // oldest first
    uint64_t swaps;
    uint64_t overflows;
    BfLiveSettings live; // in range
    BfHead head;
    BfTrims* trims; // null until one is set
    BfCeiling ceiling;

    // Requests, from any thread.
    _Atomic(BfVoice*) offered;
    _Atomic BfWetDry wanted_levels;
    atomic_bool wants_freewheel;
    atomic_bool wants_metering;
    atomic_bool has_predelay; // it has been on, so its memory is wanted
    atomic_bool is_paged_in;  // that memory
    _Atomic float wanted_ceiling;
    _Atomic double wanted_head[3]; // a turn that is read half-way is followed by mail
    _Atomic(BfTrims*) wanted_trims;

    _Atomic(BfVoice*) retired; // a stack, which the audio thread pushes on
    pthread_mutex_t lock;      // among those who offer and collect; never the audio thread
    BfVoice* newest;           // under the lock: the last that was offered, which cannot retire
    BfPlayerMeter meter;
};
