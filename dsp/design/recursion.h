// Recursive filters that are given by their coefficients:
//
//   a[0] y[t] = b[0] x[t] + b[1] x[t - 1] + ... - a[1] y[t - 1] - ...
#pragma once

#include "dsp/design/section.h"

#include <stdbool.h>

#define BF_MAX_ORDER 64U

// Coefficients past the order are 0.
typedef struct {
    double b[BF_MAX_ORDER + 1];
    double a[BF_MAX_ORDER + 1];
    uint32_t order;
} BfCoefficients;

// Fails unless the filter dies away.
BfStatus bf_check_stable(const BfCoefficients* filter, BfError* error);

// For a stable filter of order 2 or less.
BfSection bf_section_of_biquad(const BfCoefficients* filter);

// Appends a stable filter's taps, ended where they have rung out.
BfStatus bf_design_recursion(const BfCoefficients* filter, BfResponse* response, BfError* error);
