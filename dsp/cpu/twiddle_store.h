// One copy of each size's twiddles for the whole process: an instance finds them in the cache where
// the one before it left them. Any thread but the audio thread may call these.
#pragma once

#include "dsp/cpu/twiddles.h"

// Up to this block they lie on a shared huge page, unless they are tight.
#define BF_LARGEST_SHARING_BLOCK 16384U

// `is_tight` is as in BfArena. False when out of memory.
bool bf_twiddles_borrow(BfTwiddles* twiddles, uint32_t block, uint32_t lanes, bool is_tight);

// The last to return them frees them. Accepts zeroed ones.
void bf_twiddles_return(const BfTwiddles* twiddles);
