// What a plot shows of a system of loudspeakers beside the editor's pictures: each path's group
// delay, the sum of a crossover's bands, and charts of a measurement.
#pragma once

#include "picture/chart.h"
#include "picture/graph.h"

// At the columns of a trace's gain, in ms. NaN where the path is too faint for it to matter.
typedef struct {
    double ms[BF_PICTURE_COLUMNS];
} BfDelays;

typedef struct {
    BfDelays paths[BF_PICTURE_TRACES];
    BfPicture sums; // a trace for each input; none unless the filter is a crossover
    BfDelays sum_delays[BF_PICTURE_TRACES];
} BfSystem;

// `picture` is that of `response`.
BfStatus bf_system_fill(BfSystem* system, const BfPicture* picture,
                        const struct BfResponse* response, BfError* error);

// Over the card that bf_draw_spectrum() has drawn.
void bf_draw_sums(const BfCanvas* canvas, BfBox card, const BfPicture* picture,
                  const BfSystem* system);

void bf_draw_delays(const BfCanvas* canvas, BfBox card, const BfPicture* picture,
                    const BfSystem* system);

// Its frequencies are the picture's.
void bf_draw_chart(const BfCanvas* canvas, BfBox card, const BfPicture* picture,
                   const BfChart* chart);
