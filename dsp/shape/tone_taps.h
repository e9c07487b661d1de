// Cuts, shelves and width for settings that never move: folded into the taps, where they cost
// nothing. Both give `response` the sound that the live stage would add, and lengthen it. They fail
// with BF_BAD_ARGUMENT on a value out of range, after which `response` is only fit to be freed.
#pragma once

#include "dsp/design/tone.h"

BfStatus bf_apply_cuts(BfResponse* response, const BfCuts* cuts, BfError* error);

// A width needs two outputs.
BfStatus bf_apply_tone(BfResponse* response, const BfTone* tone, BfError* error);
