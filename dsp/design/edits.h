// Edits along a response's time axis. Each treats all filters alike, so that paths stay in step,
// and leaves the taps that it does not concern as they are, bit for bit.
#pragma once

#include "dsp/filter/response.h"

#include <stdint.h>

// The first tap whose magnitude is at least `share` of the greatest; 0 in silence.
uint32_t bf_filter_onset(const BfFir* fir, double share);
uint32_t bf_response_onset(const BfResponse* response, double share);

// Drops `frames` taps from the front.
void bf_drop_start(BfResponse* response, uint32_t frames);

// Drops the silence before the sound, but for the frames that count as latency. Returns how many.
uint32_t bf_drop_to_onset(BfResponse* response);

// Drops the zeros at each filter's end.
void bf_drop_trailing_zeros(BfResponse* response);

// Ends the filter at `end`, and fades the `faded` frames before that.
void bf_end_filter(BfFir* fir, uint32_t end, uint32_t faded);

// Keeps `frames` after the latency, and fades their last tenth. A shorter response is left alone.
void bf_shorten(BfResponse* response, double frames);

// Raises the level from silence, to reach its own `frames` after the latency.
void bf_fade_in(BfResponse* response, double frames);

// Turns all filters round, about the end of the longest.
BfStatus bf_reverse(BfResponse* response, BfError* error);

#define BF_LEAST_STRETCH 0.5
#define BF_MOST_STRETCH 2.0

// Plays the filters slower or faster, as a tape would: the response keeps its shape and its level,
// and moves down or up in frequency. Makes every filter `factor` times as long. The latency stays
// as it is, but for that of a linear-phase design, which at any factor over 1 becomes what the most
// needs.
BfStatus bf_stretch(BfResponse* response, double factor, BfError* error);

// The most taps that any factor makes of `length`.
double bf_stretch_reach(double length, uint32_t latency);
