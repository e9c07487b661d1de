// The lines that are dragged on the graphs: start and length in time, the cuts in frequency.
#pragma once

#include "plugin/editor/state.h"

// The graph that the handle lies on.
BfBox bf_handle_area(BfWidgetId handle);

// From 0 to 1 across that graph.
double bf_handle_position(const BfEditor* editor, BfWidgetId handle);
void bf_handle_move(BfEditor* editor, BfWidgetId handle, double position);

// The nearest one within reach, or BF_WIDGET_NONE.
BfWidgetId bf_handle_at(const BfEditor* editor, double x, double y);

// Shades what Fade-in takes from the start.
void bf_draw_fade_in(const BfCanvas* canvas, const BfEditor* editor);

void bf_draw_handle(const BfCanvas* canvas, const BfEditor* editor, BfWidgetId handle);
