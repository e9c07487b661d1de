// Between a caller's array, of any type and strides, and planes of floats.
#pragma once

#include "dsp/base/status.h"

#include <stddef.h>

// `name` is for the message: "input".
BfStatus bf_array_check(const BinfoldArray* array, uint32_t channels, const char* name,
                        BfError* error);

// Reads frames from `first` on, and lowers `*frames` to as many as there are. Fails on a sample
// that is not finite.
BfStatus bf_array_read(const BinfoldArray* array, uint64_t first, float* const* planes,
                       size_t* frames, BfError* error);

// Fails past the array's end, and on a sample that is not finite.
BfStatus bf_array_write(const BinfoldArray* array, uint64_t first, float* const* planes,
                        size_t frames, BfError* error);
