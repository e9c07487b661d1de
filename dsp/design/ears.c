#include "dsp/design/ears.h"

#include "dsp/design/taps.h"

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

static BfStatus follow_ear(BfResponse* response, uint32_t ear, const BfFir* kernel, BfError* error)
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

BfStatus bf_put_after(BfResponse* response, const BfResponse* after, BfError* error)
{
    BF_TRY(bf_part_at_ears(response, error));
    for (const BfPath* path = after->paths; path < after->paths + after->path_count; ++path) {
        BF_TRY(follow_ear(response, path->output, &after->firs[path->fir], error));
    }
    response->latency += after->latency;
    return BF_OK;
}

BfResponse* bf_take_after(BfResponse* response)
{
    BfResponse* set = response->turning;
    BfResponse* after = set ? set->after : NULL;
    if (after) {
        after->latency = response->latency - set->latency;
        response->latency = set->latency;
        set->after = response->turning = NULL;
        swap_taps(response, set);
        bf_response_free(set);
    }
    return after;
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
