#include "dsp/design/ears.h"

#include "dsp/base/memory.h"
#include "dsp/design/taps.h"

#include <stdlib.h>
#include <string.h>

bool bf_can_part_at_ears(const BfResponse* response)
{
    return response->outputs == 2 &&
           (response->is_routed || response->harmonics || response->turning);
}

static BfStatus add_own_path(BfResponse* response, BfPath path, BfFir taps, BfError* error)
{
    BF_TRY(bf_response_add_fir(response, taps.length, error));
    path.fir = response->fir_count - 1;
    memcpy(response->firs[path.fir].taps, taps.taps, taps.length * sizeof *taps.taps);
    return bf_response_add_path(response, path, error);
}

static BfStatus make_parts(const BfResponse* set, BfResponse** heard, BfResponse** after,
                           BfError* error)
{
    BF_TRY(bf_response_new(set->rate, set->inputs, 2, heard, error));
    for (const BfPath* path = set->paths; path < set->paths + set->path_count; ++path) {
        BF_TRY(add_own_path(*heard, *path, set->firs[path->fir], error));
    }
    BF_TRY(bf_response_new(set->rate, 2, 2, after, error));
    for (uint32_t ear = 0; ear < 2; ++ear) {
        BF_TRY(add_own_path(*after, (BfPath){ear, ear, 0}, (BfFir){&(float){1}, 1}, error));
    }
    return BF_OK;
}

// Each keeps what it says of the whole.
static void swap_taps(BfResponse* whole, BfResponse* part)
{
    const BfResponse before = *whole;
    *whole = *part;
    *part = before;
    whole->latency = before.latency;
    whole->harmonics = before.harmonics;
    whole->downmix = before.downmix;
}

BfStatus bf_part_at_ears(BfResponse* response, BfError* error)
{
    if (response->turning) {
        return BF_OK;
    }
    BfResponse* heard = NULL;
    BfResponse* after = NULL;
    const BfStatus status = make_parts(response, &heard, &after, error);
    if (status != BF_OK) {
        bf_response_free(heard);
        bf_response_free(after);
        return status;
    }
    swap_taps(response, heard);
    response->turning = heard;
    response->turning->after = after;
    return BF_OK;
}

static BfStatus convolve_one(BfResponse* response, BfFir* fir, const BfFir* kernel, BfError* error)
{
    BfResponse* alone = BF_BORROW(response->rate, fir, 1);
    alone->store = response->store;
    return bf_convolve_firs(alone, kernel, error);
}

BfStatus bf_follow_ear(BfResponse* response, uint32_t ear, const BfFir* kernel, BfError* error)
{
    for (const BfPath* path = response->paths; path < response->paths + response->path_count;
         ++path) {
        if (path->output == ear) {
            BF_TRY(convolve_one(response, &response->firs[path->fir], kernel, error));
        }
    }
    BfResponse* after = response->turning->after;
    return convolve_one(after, &after->firs[ear], kernel, error);
}

// A routed set has the left and the right ear of each direction in turn.
static BfStatus follow_every_direction(BfResponse* set, uint32_t ear, BfError* error)
{
    const uint32_t count = set->fir_count / 2;
    const BfFir* kernel = &set->after->firs[ear];
    BF_TRY(bf_memory_check((uint64_t)set->fir_count * kernel->length * sizeof(float),
                           "the set, with what follows it in every direction", error));
    BfFir* firs = calloc(count + 1, sizeof *firs);
    if (!firs) {
        return BF_FAIL_MEMORY(error);
    }
    for (size_t f = 0; f < count; ++f) {
        firs[f] = set->firs[2 * f + ear];
    }
    BfResponse* side = BF_BORROW(set->rate, firs, count);
    side->store = set->store;
    const BfStatus status = bf_convolve_firs(side, kernel, error);
    for (size_t f = 0; f < count; ++f) {
        set->firs[2 * f + ear] = firs[f];
    }
    free(firs);
    return status;
}

// Harmonics have all their FIRs on paths, so for them the product is there already.
BfStatus bf_join_at_ears(BfResponse* response, BfError* error)
{
    BfResponse* set = response->turning;
    if (set && set->is_routed) {
        BF_TRY(follow_every_direction(set, 0, error));
        BF_TRY(follow_every_direction(set, 1, error));
        bf_response_free(set->after);
        set->after = response->turning = NULL;
        swap_taps(response, set);
    }
    response->turning = NULL;
    bf_response_free(set);
    return BF_OK;
}

BfStatus bf_lend_after(BfResponse* response, BfError* error)
{
    for (uint32_t ear = 0; response->turning && ear < 2; ++ear) {
        BfFir* fir = &response->turning->after->firs[ear];
        BF_TRY(bf_response_add_taps(response, *fir, error));
        *fir = (BfFir){0};
    }
    return BF_OK;
}

void bf_return_after(BfResponse* response)
{
    for (uint32_t ear = 2; response->turning && ear-- > 0;) {
        BfFir* fir = &response->turning->after->firs[ear];
        *fir = fir->taps ? *fir : response->firs[--response->fir_count];
    }
}
