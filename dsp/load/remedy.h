// The way out of a failure or a warning: which parameter it is, and how to say so.
#pragma once

#include "dsp/base/status.h"

typedef enum {
    BF_REMEDY_NONE,
    BF_REMEDY_RAW_FORMAT,   // name the format of raw samples
    BF_REMEDY_FILE_RATE,    // give the rate of a file that has none
    BF_REMEDY_LAYOUT,       // name a layout
    BF_REMEDY_LEVEL,        // scale a loud filter down
    BF_REMEDY_PRESET,       // look up the presets' names
    BF_REMEDY_CURVE,        // say that a table of frequencies and levels is an EQ curve
    BF_REMEDY_LIST,         // say that a text is one list of taps
    BF_REMEDY_ROWS,         // say that each row or block of a text is a channel
    BF_REMEDY_ROWS_OR_LIST, // either of those
    BF_REMEDY_TEXT_LAYOUT,  // either, or that each column is a channel
    BF_REMEDY_SPEAKERS,     // say where the inputs stand
    BF_REMEDY_CIRCLE,       // say that a sound file is a circle of directions
} BfRemedy;

// Gives `error` the remedy's parameter, and appends its words.
void bf_add_remedy(BinfoldWording wording, BfRemedy remedy, BfError* error);
