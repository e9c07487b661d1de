// Checks of what another program passes in.
#pragma once

#include "dsp/base/status.h"

#include <stddef.h>

// Returns from the function if a pointer is null, or an enum's value is past `last`.
#define BF_NEED(pointer)                                                                           \
    BF_TRY((pointer) ? BF_OK : BF_FAIL(error, BF_BAD_ARGUMENT, "`%s` is null", #pointer))
#define BF_NEED_UP_TO(value, last)                                                                 \
    BF_TRY((unsigned)(value) <= (last)                                                             \
               ? BF_OK                                                                             \
               : BF_FAIL(error, BF_BAD_ARGUMENT, "`%s` cannot be %d", #value, (int)(value)))

// Copies a struct that begins with its size into `own`, whose size is `size`. One from a later
// header is taken if all that it has gained is zero.
BfStatus bf_take_sized(void* own, size_t size, const void* given, const char* name, BfError* error);
#define BF_TAKE_SIZED(own, given) BF_TRY(bf_take_sized(&(own), sizeof(own), given, #given, error))

// The other way: fills all but the size of `given`, with zeros past the end of `own`.
BINFOLD_REALTIME void bf_give_sized(void* given, const void* own, size_t size);

BfStatus bf_check_steps(const BinfoldStep* steps, size_t count, BfError* error);
