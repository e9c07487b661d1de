// Draws the editor. Each function reads the state and changes nothing.
#pragma once

#include "plugin/editor/state.h"

// All that lies within `box`.
void bf_draw_editor(const BfCanvas* canvas, const BfEditor* editor, BfBox box);

// The plugin's picture shows the taps. This gives the gains of all that plays: with the live cuts
// and shelves, Wet, and Dry, which adds with its phase.
void bf_spectrum_as_heard(const BfEditor* editor, bool with_dry, BfPicture* picture);
