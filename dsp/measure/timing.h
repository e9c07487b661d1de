// Where in a recording the sweeps lie, and how its clock runs against the player's.
#pragma once

#include "dsp/measure/programme.h"

typedef struct {
    int64_t offset;   // what was played at frame t is first heard near frame t + offset
    double sharpness; // the mean level of the takes' peaks, in dB
    bool has_more;    // there are sweeps that are no takes
} BfPlacement;

BfStatus bf_place_takes(const BfProgramme* programme, const BfAudio* recorded,
                        BfPlacement* placement, BfError* error);

// By how many frames the markers lie further apart in the recording than they were played. NaN if
// it does not hold both.
BfStatus bf_find_slip(const BfProgramme* programme, const BfAudio* recorded, int64_t offset,
                      double* slip, BfError* error);
