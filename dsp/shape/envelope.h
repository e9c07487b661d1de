// How a sound dies away, smoothed to a few straight lines in dB, and without its noise floor.
#pragma once

#include <stddef.h>

#define BF_ENVELOPE_STEP 16U // frames in each of the energies that an envelope is fitted to
#define BF_MOST_KNOTS 32U

// Times are in frames. Each knot is the mean level of a window, and the windows follow each other.
typedef struct {
    size_t knot_count; // 0 where there is no decay to be found, else at least 2
    double levels[BF_MOST_KNOTS];
    double first_knot;
    double window; // at first, the time to fall by 10 dB
    double start;  // where the decay begins
    double end;    // where it sinks into noise, or is about to be cut off
} BfEnvelope;

// Fits what follows the frame `start`, in `count` energies.
BfEnvelope bf_envelope_fit(const double* energies, size_t count, size_t start);

// The natural logarithm of the power at any frame. Past the end it keeps its mean slope.
double bf_envelope_at(const BfEnvelope* envelope, double frame);
