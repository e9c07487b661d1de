// Peak meters for the inputs and outputs.
#pragma once

#include "plugin/editor/state.h"

void bf_meters_init(BfEditor* editor, uint64_t now);
void bf_meters_raise(BfEditor* editor, const BfLevels* levels, uint64_t now);

// Lets them fall, also when the plugin has stopped. Call it often.
void bf_meters_tick(BfEditor* editor, uint64_t now);

// Its level, from 0 at the floor to 1 at the top.
double bf_meter_share(const BfMeter* meter);

// Of more than two channels, this shows the loudest.
void bf_draw_meters(const BfCanvas* canvas, const BfEditor* editor);

// Every channel, in the column of a wide editor.
void bf_draw_channels(const BfCanvas* canvas, const BfEditor* editor);
