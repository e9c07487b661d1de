// The frequency response of each path.
#pragma once

#include "picture/graph.h"

// Hertz across the card's graph area.
BfAxis bf_frequency_axis(BfBox card, const BfPicture* picture);

// Decibels up it, chosen to fit the curves of both pictures. `behind` may be null.
BfAxis bf_gain_axis(BfBox card, const BfPicture* picture, const BfPicture* behind);

// `behind` has the same traces, and is drawn faintly.
void bf_draw_spectrum(const BfCanvas* canvas, BfBox card, const BfPicture* picture,
                      const BfPicture* behind);
