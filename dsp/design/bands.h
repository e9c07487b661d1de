// Filters that pass some frequencies and stop the rest. Each is -6 dB at its edges.
#pragma once

#include "dsp/base/status.h"
#include "dsp/design/taps.h"
#include "dsp/filter/response.h"

#include <stdbool.h>
#include <stddef.h>

#define BF_MAX_EDGES 15U
#define BF_LOWEST_EDGE_HZ 1.0
#define BF_SLOPE_STEP 12U // dB per octave
#define BF_MAX_SLOPE 240U

typedef enum {
    BF_LOWPASS,   // one edge
    BF_HIGHPASS,  // one edge
    BF_BANDPASS,  // two edges
    BF_BANDSTOP,  // two edges
    BF_CROSSOVER, // any edges: one filter for each band, from the lowest
} BfBandKind;

// With no slope and no width, a filter is over 100 dB down an octave past an edge.
typedef struct {
    BfBandKind kind;
    double edges_hz[BF_MAX_EDGES];
    size_t edge_count;
    BfPhase phase;
    unsigned slope;  // minimum phase: dB per octave, a multiple of BF_SLOPE_STEP; 0 for 120
    double width_hz; // linear phase: from pass band to stop band; 0 for the edge's frequency
    bool is_precise; // minimum phase: the taps end 40 dB later, as errors add up in a series
} BfBands;

// Fails unless `hz` is from BF_LOWEST_EDGE_HZ to under half the rate.
BfStatus bf_check_edge(double hz, uint32_t rate, BfError* error);

// Appends the filters to `response`, and adds their delay to its latency. Refuses edges that do not
// rise from BF_LOWEST_EDGE_HZ to under half the rate. Linear phase gives Kaiser-windowed sincs,
// whose crossover sums to a delay. Minimum phase gives Linkwitz-Riley filters, whose crossover sums
// to an all-pass.
BfStatus bf_design_bands(const BfBands* bands, BfResponse* response, BfError* error);

// How many filters the design makes.
size_t bf_bands_fir_count(const BfBands* bands);
