// The values on a line of a text filter, and what the commas among them mean.
#pragma once

#include "dsp/base/status.h"
#include "dsp/load/text/span.h"

typedef struct {
    BfSpan rest;
    bool decimal_commas; // a comma between two digits is part of a value
} BfFields;

// The line without its comment, and without separators at its end.
BfSpan bf_fields_of_line(BfSpan line);

// Takes the next value, without its quotes. It is empty where two separators meet.
bool bf_fields_next(BfFields* fields, BfSpan* field);

// Whether a field is written as a value would be, a NaN or an infinity included.
bool bf_field_is_value(BfSpan field);

// Decides for all of `lines` at once, or fails where a comma could be either thing.
BfStatus bf_find_decimal_commas(BfLines lines, bool* decimal_commas, BfError* error);
