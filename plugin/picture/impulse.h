// The impulse response: the waveform at each output, over the decay in dB.
#pragma once

#include "plugin/picture/graph.h"

// Seconds across the card's graph area.
BfAxis bf_time_axis(BfBox card, const BfPicture* picture);

void bf_draw_impulse(const BfCanvas* canvas, BfBox card, const BfPicture* picture);
