// An engine together with the mixer that keeps the dry signal in line with it.
//
// A voice is linear in its input, dry path and all. So when the input fades from one voice to the
// next and the old one rings out, neither a new filter nor a new latency can click.
#pragma once

#include "dsp/player/mixer.h"
#include "dsp/player/player.h"

typedef struct BfVoice BfVoice;
struct BfVoice {
    BfEngine* engine; // null: the wet path is silent
    uint32_t inputs;
    uint32_t outputs;
    uint32_t latency;
    uint32_t span; // the most frames in one bf_voice_run()
    BfMixer mixer;

    uint64_t tail; // frames of output that can follow the last input
    uint64_t rung; // frames since the last input
    double load;   // the plan's estimate, as a share of the threads that it runs on
    BfHandOver how;
    BfVoice* next; // among the retired

    float* scratch[]; // `span` frames for each input, or each output if they are more
};

// Owns `engine`, even on failure. With no engine there is no `response` either.
BfStatus bf_voice_new(uint32_t inputs, uint32_t outputs, BfEngine* engine,
                      const BfResponse* response, BfVoice** voice, BfError* error);

// Accepts null.
void bf_voice_free(BfVoice* voice);

// Writes wet plus dry over `outputs`, which may alias the inputs. `fade` is the position of the
// input's fade: exactly 1 takes the input as it is, and exactly 0 takes none.
BF_REALTIME void bf_voice_run(BfVoice* voice, const float* const* inputs, float* const* outputs,
                              uint32_t frames, BfSlope fade, const BfMixSlopes* gains);

BF_REALTIME void bf_voice_reset(BfVoice* voice);

// For a voice that takes no more input: true once it has nothing left to give.
BF_REALTIME bool bf_voice_has_rung_out(const BfVoice* voice);
