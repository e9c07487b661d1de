// The frequency response of each path.
#pragma once

#include "picture/graph.h"

// Hertz across the card's graph area.
BfAxis bf_frequency_axis(BfBox card, const BfPicture* picture);

// Decibels up it, chosen to fit the curves once `gain_db` is added to them.
BfAxis bf_gain_axis(BfBox card, const BfPicture* picture, double gain_db);

void bf_draw_spectrum(const BfCanvas* canvas, BfBox card, const BfPicture* picture, double gain_db);
