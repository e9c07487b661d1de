// A filter in time: its peak, energy and decay, and its outline for pictures.
#pragma once

#include "dsp/filter/response.h"

#include <stdint.h>

// Levels in dB never go below this, so that silence can be drawn and printed.
#define BF_SILENCE_DB (-200.0)

// 10 log10(power), or BF_SILENCE_DB if that is more.
double bf_power_db(double power);

// The first of the taps of largest magnitude; all zeros for a silent response.
typedef struct {
    uint32_t path;
    uint32_t frame;
    float value; // with its sign
} BfPeak;

BfPeak bf_response_peak(const BfResponse* response);

// The sum of the squared taps: the power gain for white noise.
double bf_filter_energy(const BfFir* fir);

// The energy of the loudest output, which is the sum over the paths into it.
double bf_response_energy(const BfResponse* response);

// Seconds to decay by 60 dB, from a line fitted to the backward-integrated energy of all paths
// between -5 and -35 dB (T30). 0 where there is no such slope, as in a lone tap.
double bf_response_decay_seconds(const BfResponse* response);

// The same for a room, and 0 for a cabinet, a cut or an equaliser. These have a slope too, but it
// is over too soon to be heard as a decay, or is only their ringing at one frequency.
double bf_response_reverb_seconds(const BfResponse* response);

// A stretch of taps.
typedef struct {
    float low;      // the lowest tap
    float high;     // the highest
    float level_db; // their mean square: the decay envelope
} BfColumn;

// Divides the first `frames` taps evenly among `count` columns. Each gets at least one tap, and
// taps past the filter's end are zeros, so that paths of different lengths share one time axis.
void bf_filter_columns(const BfFir* fir, uint32_t frames, BfColumn* columns, uint32_t count);
