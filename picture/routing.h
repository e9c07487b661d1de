// Which inputs reach which outputs: wires in the traces' colours, or a grid for a large matrix.
#pragma once

#include "picture/graph.h"

void bf_draw_routing_grid(const BfCanvas* canvas, BfBox area, const BfPicture* picture);

// Whichever suits the channels.
void bf_draw_routing(const BfCanvas* canvas, BfBox area, const BfPicture* picture);
