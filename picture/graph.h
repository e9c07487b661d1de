// What the graphs share: axes, grids and the colours of the paths.
#pragma once

#include "picture/canvas.h"
#include "picture/data.h"
#include "picture/units.h"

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

// A vertical line across the area; with a label under it unless that is null.
void bf_draw_grid_column(const BfCanvas* canvas, BfBox area, double x, const char* label);

// A labelled line at each multiple of `step` dB.
void bf_draw_level_grid(const BfCanvas* canvas, BfBox area, BfAxis levels, double step);

// A label in the margin to the left of the area.
void bf_draw_row_label(const BfCanvas* canvas, BfBox area, double y, const char* label);

typedef enum {
    BF_CURVE_DECAY,
    BF_CURVE_GAIN,
} BfCurveKind;

// That curve of every trace, spread across the area, with the first trace on top.
void bf_draw_curves(const BfCanvas* canvas, BfBox area, BfAxis levels, const BfPicture* picture,
                    BfCurveKind curve);

BfColor bf_trace_color(uint32_t trace);

// Of channels that stand `spacing` apart, every so many have room for their number.
uint32_t bf_numbering_step(double spacing);

// "L" or "R" of two channels, else the channel's number from 1.
BfLabel bf_channel_name(uint32_t channel, uint32_t count);
