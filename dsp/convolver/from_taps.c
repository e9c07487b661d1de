// A filter from taps in memory.
#include "dsp/base/limits.h"
#include "dsp/base/memory.h"
#include "dsp/convolver/arguments.h"
#include "dsp/convolver/filter.h"
#include "dsp/player/gain.h"

#include <string.h>

static bool shares_taps(const BinfoldPath* paths, size_t p)
{
    return p && paths[p].taps == paths[p - 1].taps && paths[p].length == paths[p - 1].length;
}

// Reads no tap, so that a refusal is quick.
static BfStatus check_paths(const BfResponse* response, const BinfoldPath* paths, size_t count,
                            BfError* error)
{
    uint64_t joined[BF_MAX_CHANNELS][BF_MAX_CHANNELS / 64] = {0};
    uint64_t taps = 0;
    for (size_t p = 0; p < count; ++p) {
        BF_NEED(paths);
        const BinfoldPath path = paths[p];
        const uint64_t bit = UINT64_C(1) << path.output % 64;
        const char* fault = path.input >= response->inputs || path.output >= response->outputs
                                ? "leaves the channels"
                            : joined[path.input][path.output / 64] & bit ? "is there twice"
                            : !path.taps || !path.length                 ? "has no taps"
                                                                         : NULL;
        if (fault) {
            return BF_FAIL(error, BF_BAD_ARGUMENT, "the path from input %u to output %u %s",
                           path.input, path.output, fault);
        }
        joined[path.input][path.output / 64] |= bit;
        taps += shares_taps(paths, p) || path.length > BF_MAX_TAPS ? 0 : path.length;
    }
    return bf_memory_check(taps * sizeof(float), "the filter", error);
}

static BfStatus add_taps(BfResponse* response, BinfoldPath path, BfError* error)
{
    BF_TRY(bf_response_add_fir(response, path.length, error));
    float* taps = response->firs[response->fir_count - 1].taps;
    memcpy(taps, path.taps, path.length * sizeof *taps);
    const size_t finite = bf_finite_length(taps, path.length);
    return finite == path.length
               ? BF_OK
               : BF_FAIL(error, BF_BAD_ARGUMENT, "tap %zu from input %u to output %u is not finite",
                         finite, path.input, path.output);
}

static BfStatus add_paths(BfResponse* response, const BinfoldPath* paths, size_t count,
                          BfError* error)
{
    BF_TRY(check_paths(response, paths, count, error));
    for (size_t p = 0; p < count; ++p) {
        BF_TRY(shares_taps(paths, p) ? BF_OK : add_taps(response, paths[p], error));
        BF_TRY(bf_response_add_path(
            response, (BfPath){paths[p].input, paths[p].output, response->fir_count - 1}, error));
    }
    return BF_OK;
}

BinfoldStatus binfold_filter_from_taps(uint32_t rate, uint32_t inputs, uint32_t outputs,
                                       const BinfoldPath* paths, size_t path_count,
                                       BinfoldFilter** filter, BinfoldError* error)
{
    BF_NEED(filter);
    *filter = NULL;
    BfResponse* response = NULL;
    BF_TRY(bf_response_new(rate, inputs, outputs, &response, error));
    const BfStatus status = add_paths(response, paths, path_count, error);
    if (status != BF_OK) {
        bf_response_free(response);
        return status;
    }
    return (*filter = bf_filter_of(response)) ? BF_OK : BF_FAIL_MEMORY(error);
}
