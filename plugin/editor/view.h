// Draws the editor. Each function reads the state and changes nothing.
#pragma once

#include "plugin/editor/state.h"

// All that lies within `box`.
void bf_draw_editor(const BfCanvas* canvas, const BfEditor* editor, BfBox box);

// Its parts.
void bf_draw_widget(const BfCanvas* canvas, const BfEditor* editor, BfWidgetId id);
void bf_draw_engine(const BfCanvas* canvas, const BfEditor* editor);
void bf_draw_footer(const BfCanvas* canvas, const BfEditor* editor);
void bf_draw_popup(const BfCanvas* canvas, const BfEditor* editor);

// From the top of the box. Returns the height drawn.
double bf_draw_details(const BfCanvas* canvas, const BfEditor* editor, BfBox box);

void bf_draw_button(const BfCanvas* canvas, BfBox box, const char* label, bool is_hot,
                    bool is_usable);
