// The plugin's picture shows the taps. This adds what acts on the sound apart from them.
#pragma once

#include "plugin/editor/state.h"

// The gains become those of all that plays: with the live cuts and shelves, Wet, and Dry, which
// adds with its phase.
void bf_spectrum_as_heard(const BfEditor* editor, bool with_dry, BfPicture* picture);

// If the filter is reversed, so is the kept part of the waveform and the decay.
void bf_impulse_as_heard(const BfEditor* editor, BfPicture* picture);
