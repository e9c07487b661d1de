// Recursive filters of second order, described once for the taps and for the live stage.
//
// A section is an analog prototype under the bilinear transform:
//
//   H = (high s^2 + band s + low) / (s^2 + damping s + 1),   s = j warp(hz) / corner
#pragma once

#include "dsp/base/realtime.h"
#include "dsp/base/status.h"
#include "dsp/filter/response.h"

#include <stddef.h>
#include <stdint.h>

typedef struct {
    double corner;  // bf_warp() of its frequency; over 0
    double damping; // 1 / Q; over 0
    double high;
    double band;
    double low;
} BfSection;

// A section as a state-variable filter, whose two states are those of the analog integrators. So
// it keeps its precision at the lowest corners, and may be retuned while it runs:
//
//   y = from_input * x + from_first * s1 + from_second * s2
//   s1, s2 = keep * s1 + feed * (x - s2), s2 + feed * s1 + pass * (x - s2)
typedef struct {
    double keep;
    double feed;
    double pass;
    double from_input;
    double from_first;
    double from_second;
} BfRecursion;

// tan(pi hz / rate), for a frequency under half the rate.
BF_REALTIME double bf_warp(double hz, uint32_t rate);

// Of pair `pair` among the order / 2 pairs of poles in a Butterworth filter, the sharpest first.
BF_REALTIME double bf_butterworth_damping(unsigned order, unsigned pair);

// Writes `cut`, which is a low-pass or a high-pass, with the dampings of a Butterworth filter that
// is applied twice. Returns their number, which is `order`.
BF_REALTIME size_t bf_linkwitz_riley_sections(BfSection cut, unsigned order, BfSection* sections);

// The shelves of the Audio EQ Cookbook: half of `db` is reached at `hz`.
BF_REALTIME BfSection bf_low_shelf(double hz, double db, double q, uint32_t rate);
BF_REALTIME BfSection bf_high_shelf(double hz, double db, double q, uint32_t rate);

BF_REALTIME BfRecursion bf_section_recursion(const BfSection* section);

// The gain of sections in series, at the frequency whose bf_warp() is `warped`.
double _Complex bf_sections_gain(const BfSection* sections, size_t count, double warped);

// Appends one filter: the sections in series, ended where they have rung out.
BfStatus bf_design_sections(const BfSection* sections, size_t count, BfResponse* response,
                            BfError* error);
