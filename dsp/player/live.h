// The live stage: what is cheap to do on the wet sound itself, so that it can move at any moment.
//
//   engine -> pre-delay -> cuts, and their make-up gain -> shelves -> width -> the mix
//
// Each voice has its own, so a tail that rings out keeps the make-up gain of its own filter.
#pragma once

#include "dsp/base/arena.h"
#include "dsp/design/tone.h"
#include "dsp/player/makeup.h"

// All zeros changes nothing. What is out of range counts as the nearest that is not, and NaN as 0.
// A high cut from BF_HIGHEST_TONE up is off.
typedef struct {
    double predelay_ms; // up to a second; whole frames at rest. It is not latency.
    BfCuts cuts;
    BfTone tone; // its width needs exactly two channels
} BfLiveSettings;

typedef struct BfLive BfLive;

// It starts off, and at rest. Null when out of memory.
BfLive* bf_live_new(uint32_t rate, uint32_t channels, BfArena* arena);

// Frees what the arena does not own. Accepts null.
void bf_live_free(BfLive* live);

// See bf_delay_page_in().
void bf_live_page_in(BfLive* live);

// Equal settings come out as equal values.
BF_REALTIME BfLiveSettings bf_live_in_range(const BfLiveSettings* settings, uint32_t rate);
BF_REALTIME bool bf_live_are_equal(const BfLiveSettings* a, const BfLiveSettings* b);

// `settings` are in range. `make-up gain` may be null, and must last until the next such call. The
// change is smooth; while the stage is at rest, it is complete before the next frame.
BF_REALTIME void bf_live_set(BfLive* live, const BfLiveSettings* settings, const BfMakeup* makeup);

// Asks for the memory that such a call will wait for, so that it comes while the engine works.
BF_REALTIME void bf_live_expect(const BfLive* live, uint32_t frames);

// In place. It expects denormals to be flushed.
BF_REALTIME void bf_live_run(BfLive* live, float* const* planes, uint32_t frames);

// Forgets all past input, and so comes to rest.
BF_REALTIME void bf_live_reset(BfLive* live);

// For a stage that takes over under sound, once it is set. If the pre-delay of the one before is
// still on its way, this one starts from the same place, so that no hole opens between them.
BF_REALTIME void bf_live_follow(BfLive* live, const BfLive* before);

// True when it holds no sound. Silence in then costs one look at it.
BF_REALTIME bool bf_live_is_at_rest(const BfLive* live);

// True when it changes nothing, so that calls to bf_live_run() may be left out. It then cannot know
// whether sound is playing: before it is next set, wake it if so, and reset it if not.
BF_REALTIME bool bf_live_is_off(const BfLive* live);
BF_REALTIME void bf_live_wake(BfLive* live);

// Frames by which the pre-delay holds sound back, at most.
BF_REALTIME uint32_t bf_live_delay(const BfLive* live);
