// The impulse response: the waveform at each output, over the decay in dB.
#pragma once

#include "picture/graph.h"

void bf_draw_impulse(const BfCanvas* canvas, BfBox card, const BfPicture* picture);
