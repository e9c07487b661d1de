// The graphs of a filter, in time and in frequency, with their axes and the colours of the paths.
#pragma once

#include "picture/canvas.h"
#include "picture/data.h"
#include "picture/text.h"

// The value `low` lies at the position `from`, and `high` at `to`.
typedef struct {
    double from;
    double to;
    double low;
    double high;
    bool is_logarithmic;
} BfAxis;

double bf_axis_position(BfAxis axis, double value);
double bf_axis_value(BfAxis axis, double position);

// The part of a card that a graph takes, inside the title and the labels.
BfBox bf_graph_area(BfBox card);

BfColor bf_trace_color(uint32_t trace);

// Of channels that stand `spacing` apart, every so many have room for their number.
uint32_t bf_numbering_step(double spacing);

// "L" or "R" of two channels, else the channel's number from 1.
BfLabel bf_channel_name(uint32_t channel, uint32_t count);

// The impulse response: the waveform at each output, over the decay in dB.
// At any zoom but 0 the waveform has all of the room.
void bf_draw_impulse(const BfCanvas* canvas, BfBox card, const BfPicture* picture, uint32_t zoom);

// Hertz across the card's graph area.
BfAxis bf_frequency_axis(BfBox card, const BfPicture* picture);

// The graph area's ground, with that axis.
void bf_draw_frequency_well(const BfCanvas* canvas, BfBox card, const BfPicture* picture);

// A labelled line across the area at each multiple of `step`.
void bf_draw_row_grid(const BfCanvas* canvas, BfBox area, BfAxis levels, double step);

// Decibels up it, chosen to fit the curves of both pictures. `behind` may be null.
BfAxis bf_gain_axis(BfBox card, const BfPicture* picture, const BfPicture* behind);

// The frequency response of each path. `behind` has the same traces, and is drawn faintly.
void bf_draw_spectrum(const BfCanvas* canvas, BfBox card, const BfPicture* picture,
                      const BfPicture* behind);
