// A delay that is right to a part of a frame at every frequency, for aligning drivers.
#pragma once

#include "dsp/filter/response.h"

// Delays every filter, with an error below -120 dB up to 0.454 of the rate. A part of a frame rings
// for 47 frames before its time: what of that does not fit into the delay is added to the latency.
BfStatus bf_delay_exactly(BfResponse* response, double frames, BfError* error);
