#include "dsp/convolver/arguments.h"

#include "dsp/base/realtime.h"

#include <string.h>

#define MOST_BYTES 16384U // in any version of a struct: more is a size that was never set

// No struct has grown yet. When one does, its first size is the least, and the rest is zeroed.
BfStatus bf_take_sized(void* own, size_t size, const void* given, const char* name, BfError* error)
{
    if (!given) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "`%s` is null", name);
    }
    const size_t its = *(const size_t*)given;
    if (its < size || its > MOST_BYTES) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "`%s->size` is %zu, and must be the struct's sizeof",
                       name, its);
    }
    for (size_t at = size; at < its; ++at) {
        if (((const char*)given)[at]) {
            return BF_FAIL(error, BF_BAD_ARGUMENT, "`%s` needs a later binfold than " BF_VERSION,
                           name);
        }
    }
    memcpy(own, given, size);
    *(size_t*)own = size;
    return BF_OK;
}

BF_WARM void bf_give_sized(void* given, const void* own, size_t size)
{
    const size_t its = given ? *(size_t*)given : 0;
    if (its > sizeof its && its <= MOST_BYTES) {
        memset(given, 0, its);
        memcpy(given, own, its < size ? its : size);
        *(size_t*)given = its;
    }
}

BfStatus bf_check_steps(const BinfoldStep* steps, size_t count, BfError* error)
{
    for (size_t s = 0; s < count; ++s) {
        BF_NEED(steps);
        BF_NEED(steps[s].name);
        BF_NEED_UP_TO(steps[s].kind, BINFOLD_STEP_SECOND);
    }
    return BF_OK;
}
