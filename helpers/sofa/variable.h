// A SOFA variable. Its axes have names of one letter, and any of them may be left out, or be the
// axis I of length 1, where all values along it are the same.
#pragma once

#include "dsp/base/status.h"

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    AXIS_MEASUREMENT,
    AXIS_RECEIVER,
    AXIS_EMITTER,
    AXIS_COORDINATE,
    AXIS_FRAME,
    AXIS_COUNT,
} Axis;

typedef struct {
    bool exists;
    int id;
    size_t count;               // of values
    size_t lengths[AXIS_COUNT]; // 1 for an axis that it lacks
    size_t strides[AXIS_COUNT]; // 0 where the length is 1
    double* values;             // null until it is read; the caller frees them
} Variable;

// Finds its shape. One that is not there is no failure. `axes` has the letters that it may have,
// beside I.
BfStatus variable_find(int file, const char* name, const char* axes, Variable* variable,
                       BfError* error);

// Finds it and reads it. Each axis has the length that it has in `like`, or 1.
BfStatus variable_read(int file, const char* name, const char* axes, const Variable* like,
                       Variable* variable, BfError* error);

// The values of a variable that exists. One that was never written is NaN.
BfStatus variable_read_floats(int file, const char* name, const Variable* variable, float** values,
                              BfError* error);

// `across` is the receiver or the coordinate.
double variable_at(const Variable* variable, size_t measurement, size_t emitter, size_t across);

// An attribute of a variable, or of NC_GLOBAL. Empty if it is missing, or too long.
void read_attribute(int file, int variable, const char* name, char* text, size_t size);
