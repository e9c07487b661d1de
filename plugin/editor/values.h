// What a parameter's value means to a person: its words, its options and its travel.
#pragma once

#include "plugin/editor/state.h"

#define BF_MOST_OPTIONS 16

typedef struct {
    long count;
    long nearest; // to the parameter's value
    BfOption at[BF_MOST_OPTIONS];
} BfOptions;

// The choices of a menu or of segments; none for another control.
BfOptions bf_options(const BfEditor* editor, BfParameter parameter);

// The parameter's value with its unit: "−6.0 dB", "Off", "True stereo".
BfLabel bf_value_label(const BfEditor* editor, BfParameter parameter);

// Any value of it as a number, with its unit.
BfLabel bf_number_label(BfParameter parameter, double value);

// Reads "1.5k", "-6 dB", "0,25 s", "L30", "off". A bare number is in the port's unit. False, with
// the reason, for anything else and for a number out of range.
bool bf_read_typed(BfParameter parameter, const char* text, float* value, BfLabel* reason);

// The value from which a knob's arc grows.
float bf_resting_value(BfParameter parameter);

// True while the parameter does nothing to the sound, as a cut at the end of its range.
bool bf_is_idle(const BfEditor* editor, BfParameter parameter);

// Between a value and a knob's travel, from 0 to 1. Values come back rounded to what is shown.
double bf_value_position(const BfEditor* editor, BfParameter parameter, double value);
float bf_position_value(const BfEditor* editor, BfParameter parameter, double position);

// The next round number, or the next option, in `direction` 1 or -1.
float bf_nudged_value(const BfEditor* editor, BfParameter parameter, int direction, bool is_fine);

// To three digits.
float bf_round_value(double value);

// The impulse response's duration before trimming; 0 if there is none.
double bf_source_milliseconds(const BfEditor* editor);
