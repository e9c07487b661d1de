// Delays by parts of a frame, and finds the delay between two responses.
#pragma once

#include "dsp/filter/response.h"

#include <stdbool.h>

#define BF_FINE_DELAY_TAIL 1024U // the most taps that a delay adds besides its own

// Delays every filter. A part of a frame is an all-pass, so that it needs no latency and changes no
// level. Its delay is right in the lows, and for longer delays up to ever higher frequencies.
BfStatus bf_delay_finely(BfResponse* response, double frames, BfError* error);

typedef struct {
    double frames; // by which to delay the second; negative if the first is the earlier
    bool is_inverted;
} BfAlignment;

// What makes the beginnings of two responses at one rate most alike, each counted from its latency.
BfStatus bf_find_alignment(const BfResponse* first, const BfResponse* second,
                           BfAlignment* alignment, BfError* error);
