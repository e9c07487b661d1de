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

typedef struct {
    double least;
    double most;
    double last;
    double peak;  // the largest magnitude
    size_t rises; // from one number to the next
    size_t falls;
    size_t sign_changes;
    size_t above_1;
    size_t below_minus_1;
    size_t audible; // from 15 up
    bool are_whole;
    bool are_symmetric;
    bool are_indices; // 0, 1, 2 and so on, or the same from 1
    bool only_rise;   // which a few taps may do by chance
} BfSummary;

BfSummary bf_summarize(BfNumbers numbers);

// The rate whose frames they are the times of, in s or ms and however rounded; or 0. It is
// `stated_rate`, if that is not 0, or else one of the usual ones.
uint32_t bf_numbers_rate_as_times(BfNumbers numbers, uint32_t stated_rate);

// Whether they are frequencies for `levels`, in any order.
bool bf_numbers_are_frequencies(BfNumbers numbers, BfNumbers levels);

// Whether they rise for so long, or so evenly, that they are an axis of some other kind.
bool bf_numbers_are_an_axis(BfNumbers numbers);

// Whether each is above the last, but by no even step, as in a decay that was reversed.
bool bf_numbers_swell(BfNumbers numbers);

bool bf_numbers_are_decibels(BfNumbers numbers);

bool bf_is_usual_rate(double hz);
