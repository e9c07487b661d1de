// The binaural plugin's listener among the speakers, seen from above with the front at the top.
#pragma once

#include "plugin/editor/state.h"

bool bf_has_head(const BfEditor* editor);

// The yaw that faces a point of the window, in whole degrees.
float bf_yaw_towards(double x, double y);

void bf_draw_head(const BfCanvas* canvas, const BfEditor* editor, bool is_hot);
