// The impulse response: the waveform at each output, over the decay in dB.
#pragma once

#include "picture/graph.h"

// At any zoom but 0 the waveform has all of the room.
void bf_draw_impulse(const BfCanvas* canvas, BfBox card, const BfPicture* picture, uint32_t zoom);
