// What view.c puts together, and the shapes that those parts share.
#pragma once

#include "picture/text.h"
#include "plugin/editor/state.h"

void bf_draw_widget(const BfCanvas* canvas, const BfEditor* editor, BfWidgetId id);
void bf_draw_engine(const BfCanvas* canvas, const BfEditor* editor);
void bf_draw_footer(const BfCanvas* canvas, const BfEditor* editor);
void bf_draw_popup(const BfCanvas* canvas, const BfEditor* editor);

// Of more than two channels, the meters show the loudest.
void bf_draw_meters(const BfCanvas* canvas, const BfEditor* editor);

// Every channel, in the column of a wide editor.
void bf_draw_channels(const BfCanvas* canvas, const BfEditor* editor);

// From the top of the box. Returns the height drawn.
double bf_draw_details(const BfCanvas* canvas, const BfEditor* editor, BfBox box);

void bf_draw_action(const BfCanvas* canvas, const BfEditor* editor, BfWidgetId id, bool is_hot);

#define BF_CORNER 5.0

// With no text for a null label.
void bf_draw_button(const BfCanvas* canvas, BfBox box, const char* label, bool is_hot,
                    bool is_usable);

// An arrowhead that points along (dx, dy).
void bf_draw_chevron(const BfCanvas* canvas, double x, double y, double dx, double dy,
                     BfColor color);

void bf_draw_cross(const BfCanvas* canvas, BfBox box, BfColor color);

// A field that has the keys. `prompt` stands in it until there is text.
void bf_draw_typed(const BfCanvas* canvas, BfBox box, const char* text, const char* prompt);
