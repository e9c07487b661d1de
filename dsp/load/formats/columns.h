// What a column of numbers is, if it is not taps. Taps swing about zero or die away to it.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Every `stride`th value, `count` times.
typedef struct {
    const float* first;
    size_t stride;
    size_t count;
} BfNumbers;

// 0, 1, 2 and so on, or the same from 1.
bool bf_numbers_are_indices(BfNumbers numbers);

// The rate whose frames they are the times of, in s or ms and however rounded; or 0. It is
// `stated_rate`, if that is not 0, or else one of the usual ones.
uint32_t bf_numbers_rate_as_times(BfNumbers numbers, uint32_t stated_rate);

// Whether they are frequencies for `levels`, in any order.
bool bf_numbers_are_frequencies(BfNumbers numbers, BfNumbers levels);

// Whether they rise for so long, or so evenly, that they are an axis of some other kind.
bool bf_numbers_are_an_axis(BfNumbers numbers);

// Whether each is above the one before, which a few taps may be by chance.
bool bf_numbers_only_rise(BfNumbers numbers);

// The largest of their magnitudes.
double bf_numbers_peak(BfNumbers numbers);

bool bf_numbers_never_fall(BfNumbers numbers);

// Whether each is above the last, but by no even step, as in a decay that was reversed.
bool bf_numbers_swell(BfNumbers numbers);

bool bf_numbers_are_decibels(BfNumbers numbers);

bool bf_is_usual_rate(double hz);
