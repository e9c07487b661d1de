// What spoils a recording. Each looks at a channel's frames from `from` up to `to`, and gives the
// frame of the fault, or -1.
#pragma once

#include "dsp/measure/deconvolver.h"

// At any level, since a recording may have been turned down afterwards.
int64_t bf_find_clipping(const BfAudio* recorded, uint32_t channel, int64_t from, int64_t to);

#define BF_CLICK_AT_START (-2) // for a frame: the only one is where the sweep begins

// Frames that were lost, repeated or replaced with silence. `result` has just deconvolved them with
// this `zero`, and is spoilt. Whatever it has before the time `onset` cannot be the response.
BfStatus bf_find_dropout(BfDeconvolver* result, int64_t onset, const BfAudio* recorded,
                         uint32_t channel, int64_t zero, int64_t from, int64_t to, int64_t* frame,
                         BfError* error);
