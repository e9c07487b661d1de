// Where the sound came from in each measurement.
#pragma once

#include "dsp/load/formats/sofa_protocol.h"
#include "helpers/sofa/variable.h"

// Fills in the bearing of a pair for each measurement and emitter of `filters`.
BfStatus read_bearings(int file, const Variable* filters, BfSofaPair* pairs, BfError* error);

// Whether the file places its first receiver to the right of its second.
bool lists_right_ear_first(int file, const Variable* filters);
