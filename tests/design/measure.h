// Designs from a line of text, and measures taps without the code under test.
#pragma once

#include "dsp/load/config/designs.h"
#include "tests/support/signals.h"

#include <complex.h>

BfStatus try_design(const char* line, BfDesignTarget target, BfResponse** response, BfError* error);

// For one input and a free number of outputs. Fails the test if the line is refused.
BfResponse* design(uint32_t rate, const char* format, ...) __attribute__((format(printf, 2, 3)));

// The definition of the frequency response, summed tap by tap.
double complex gain_at(const BfFir* fir, uint32_t rate, double hz);
double db_at(const BfFir* fir, uint32_t rate, double hz);

// The gain furthest from `level` (linear) between two frequencies. It looks closely near both
// ends, where a filter's largest ripples are.
double worst_error(const BfFir* fir, uint32_t rate, double level, double low, double high);

#define assert_near(actual, wanted, tolerance) ck_assert_double_eq_tol(actual, wanted, tolerance)
