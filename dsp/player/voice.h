// An engine together with its live stage, and the mixer that keeps the dry signal in line with it.
//
// A voice is linear in its input, dry path and all. So when the input fades from one voice to the
// next and the old one rings out, neither a new filter nor a new latency can click.
#pragma once

#include "dsp/engine/engine.h"
#include "dsp/player/live.h"
#include "dsp/player/mixer.h"
#include "dsp/player/profile.h"
#include "dsp/spatial/rotator.h"

#include <stdatomic.h>

// How an engine takes over, from the least urgent to the most. An offer that replaces one which is
// still waiting takes on its urgency.
typedef enum {
    // The same filter under another plan. The input fades over and the old engine rings out, so
    // the sum stays exact. While too many ring, it waits for one to end.
    BF_HAND_OVER_SAME,
    // Another filter: the same fade, which the old one puts off if the new one is slower to sound.
    // While too many ring, the one with the least sound left is faded out once it has had its
    // grace. Neither kind fades if no frame has passed since a reset, or after silence.
    BF_HAND_OVER_FADE,
    // The next frame is fully filtered and all tails are dropped. It clicks if sound is playing.
    BF_HAND_OVER_AT_ONCE,
} BfHandOver;

typedef struct BfVoice BfVoice;
struct BfVoice {
    BfEngine* engine; // null: the wet path is silent, and there is no live stage or profile
    BfLive* live;
    BfRotator* rotator; // for the first `harmonics` inputs, or null
    uint32_t harmonics;
    uint32_t inputs;
    uint32_t outputs;
    uint32_t latency;
    uint32_t span; // the most frames in one bf_voice_run()
    BfMixer mixer;

    BfProfile* profile;
    _Atomic(BfProfile*) offered_profile;
    _Atomic(BfProfile*) spent_profiles; // a stack, which the audio thread pushes on

    uint32_t longest; // taps that the engine has played
    double heard;     // energy of the wet sound since the input began to fade out
    uint64_t rung;    // frames since the last input
    double load;      // the plan's estimate, as a share of the threads that it runs on
    BfHandOver how;
    BfVoice* next; // among the retired
    BfArena arena; // owns the voice and its live stage

    float* scratch[]; // `span` frames for each input, or each output if they are more
};

// Owns `engine`, even on failure. With no engine there is no `response` either.
BfStatus bf_voice_new(uint32_t inputs, uint32_t outputs, BfEngine* engine,
                      const BfResponse* response, BfTreatment treatment, BfVoice** voice,
                      BfError* error);

// Accepts null.
void bf_voice_free(BfVoice* voice);

// Tells a voice with an engine, which may be running, that this now plays `response`.
BfStatus bf_voice_follow(BfVoice* voice, const BfResponse* response, BfTreatment treatment,
                         BfError* error);

// Takes up `settings`, which are in range, the head, and what bf_voice_follow() has left.
BF_REALTIME void bf_voice_set_live(BfVoice* voice, const BfLiveSettings* settings, BfHead head);

// After an overflow, which the past input would bring again for the whole length of the filter.
BF_REALTIME void bf_voice_forget_wet(BfVoice* voice);

// Writes wet plus dry over `outputs`, which may alias the inputs. `fades` are the positions of the
// input's fades into the filter and into the dry path: exactly 1 takes the input as it is, and
// exactly 0 takes none. Returns how many wet samples overflowed, and were taken as 0.
BF_REALTIME uint64_t bf_voice_run(BfVoice* voice, const float* const* inputs, float* const* outputs,
                                  uint32_t frames, BfMixSlopes fades, const BfMixSlopes* gains);

BF_REALTIME void bf_voice_reset(BfVoice* voice);

// For a voice that takes no more input: true once it has nothing left to give.
BF_REALTIME bool bf_voice_has_rung_out(const BfVoice* voice);

// For such a voice: a guess at the energy that it has still to give.
BF_REALTIME double bf_voice_sound_left(const BfVoice* voice);
