// Reading pictures back.
#pragma once

#include "picture/canvas.h"

BfColor pixel_at(cairo_surface_t* image, int x, int y);

// Pixels of that colour, give or take the blending of an edge or of a translucent fill.
unsigned count_color(cairo_surface_t* image, BfColor color);

// The mean height of such pixels in one column, from `top` down; NAN if there are none.
double find_curve(cairo_surface_t* image, int x, int top, BfColor color);

uint64_t hash_pixels(cairo_surface_t* image);

// Frees cairo's and fontconfig's caches, so that the leak checker sees only our own memory.
void forget_fonts(void);
