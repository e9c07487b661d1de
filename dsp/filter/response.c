#include "dsp/filter/response.h"

#include "dsp/base/limits.h"

#include <inttypes.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// --- One block of taps that many filters lie in, so that a large file's samples need not be
// copied.

// From this size on glibc always gives a block a mapping of its own, which advice ends with.
#define LEAST_HUGE_BYTES ((size_t)32 << 20)

// Applies to the whole pages among the taps.
static void advise(float* taps, size_t count, int advice)
{
    const size_t page = (size_t)getpagesize();
    const size_t before = (0 - (uintptr_t)taps) % page;
    const size_t bytes = count * sizeof *taps;
    if (bytes >= before + page) {
        madvise((char*)taps + before, (bytes - before) / page * page, advice);
    }
}

BfTapStore* bf_tap_store_new(size_t count)
{
    BfTapStore* store = count < SIZE_MAX / 2 / sizeof(float)
                            ? calloc(1, sizeof *store + count * sizeof(float))
                            : NULL;
    if (!store) {
        return NULL;
    }
    if (count * sizeof(float) >= LEAST_HUGE_BYTES) {
        advise(store->taps, count, MADV_HUGEPAGE);
    }
    store->users = 1;
    store->count = count;
    return store;
}

void bf_tap_store_leave(BfTapStore* store)
{
    if (store && --store->users == 0) {
        free(store);
    }
}

// False for a null store.
static bool lies_in(const BfTapStore* store, const float* taps)
{
    return store && (uintptr_t)taps - (uintptr_t)store->taps < store->count * sizeof *taps;
}

// --- Responses.

BfStatus bf_check_rate(uint32_t rate, BfError* error)
{
    if (rate < BF_MIN_RATE || rate > BF_MAX_RATE) {
        return BF_FAIL(error, BF_OVER_LIMIT, "a sample rate of %u Hz is outside %u to %u Hz", rate,
                       BF_MIN_RATE, BF_MAX_RATE);
    }
    return BF_OK;
}

BfStatus bf_response_new(uint32_t rate, uint32_t inputs, uint32_t outputs, BfResponse** response,
                         BfError* error)
{
    *response = NULL;
    BF_TRY(bf_check_rate(rate, error));
    if (inputs < 1 || inputs > BF_MAX_CHANNELS || outputs < 1 || outputs > BF_MAX_CHANNELS) {
        return BF_FAIL(error, BF_OVER_LIMIT, "%u inputs and %u outputs: each must be 1 to %u",
                       inputs, outputs, BF_MAX_CHANNELS);
    }
    *response = malloc(sizeof **response);
    if (!*response) {
        return BF_FAIL_MEMORY(error);
    }
    **response = (BfResponse){.rate = rate, .inputs = inputs, .outputs = outputs};
    return BF_OK;
}

void bf_response_free(BfResponse* response)
{
    if (!response) {
        return;
    }
    for (uint32_t f = 0; f < response->fir_count; ++f) {
        if (!lies_in(response->store, response->firs[f].taps)) {
            free(response->firs[f].taps);
        }
    }
    bf_tap_store_leave(response->store);
    bf_response_free(response->turning);
    bf_response_free(response->after);
    free(response->firs);
    free(response->paths);
    free(response);
}

// Room for one more item. Arrays double when their count is a power of two, so that the
// capacity need not be kept.
static void* grow(void* items, uint32_t count, size_t item_size)
{
    return count & (count - 1) ? items : realloc(items, (count ? 2 * count : 1) * item_size);
}

BfStatus bf_response_add_taps(BfResponse* response, BfFir fir, BfError* error)
{
    BfFir* firs = grow(response->firs, response->fir_count, sizeof *firs);
    if (!firs) {
        return BF_FAIL_MEMORY(error);
    }
    response->firs = firs;
    firs[response->fir_count++] = fir;
    return BF_OK;
}

BfStatus bf_response_add_fir(BfResponse* response, uint64_t length, BfError* error)
{
    if (length > BF_MAX_TAPS) {
        return BF_FAIL(error, BF_OVER_LIMIT, "a path of %" PRIu64 " taps is over the limit of %u",
                       length, BF_MAX_TAPS);
    }
    const BfFir fir = {calloc(length ? length : 1, sizeof(float)), (uint32_t)length};
    const BfStatus status =
        fir.taps ? bf_response_add_taps(response, fir, error) : BF_FAIL_MEMORY(error);
    if (status != BF_OK) {
        free(fir.taps);
    }
    return status;
}

void bf_response_replace(BfResponse* response, BfFir* fir, BfFir other)
{
    if (lies_in(response->store, fir->taps)) {
        advise(fir->taps, fir->length, MADV_DONTNEED); // gives the system its pages back
    } else {
        free(fir->taps);
    }
    *fir = other;
}

BfStatus bf_response_add_path(BfResponse* response, BfPath path, BfError* error)
{
    BfPath* paths = grow(response->paths, response->path_count, sizeof *paths);
    if (!paths) {
        return BF_FAIL_MEMORY(error);
    }
    response->paths = paths;
    paths[response->path_count++] = path;
    return BF_OK;
}

BfStatus bf_response_copy(const BfResponse* original, BfResponse** copy, BfError* error)
{
    BfStatus status =
        bf_response_new(original->rate, original->inputs, original->outputs, copy, error);
    for (uint32_t f = 0; f < original->fir_count && status == BF_OK; ++f) {
        const BfFir* fir = &original->firs[f];
        status = bf_response_add_fir(*copy, fir->length, error);
        if (status == BF_OK) {
            memcpy((*copy)->firs[f].taps, fir->taps, fir->length * sizeof *fir->taps);
        }
    }
    for (uint32_t p = 0; p < original->path_count && status == BF_OK; ++p) {
        status = bf_response_add_path(*copy, original->paths[p], error);
    }
    if (status == BF_OK && original->turning) {
        status = bf_response_copy(original->turning, &(*copy)->turning, error);
    }
    if (status == BF_OK && original->after) {
        status = bf_response_copy(original->after, &(*copy)->after, error);
    }
    if (status != BF_OK) {
        bf_response_free(*copy);
        *copy = NULL;
        return status;
    }
    (*copy)->latency = original->latency;
    (*copy)->harmonics = original->harmonics;
    (*copy)->downmix = original->downmix;
    (*copy)->is_routed = original->is_routed;
    return BF_OK;
}

uint32_t bf_response_length(const BfResponse* response)
{
    uint32_t longest = 0;
    for (uint32_t p = 0; p < response->path_count; ++p) {
        const uint32_t length = response->firs[response->paths[p].fir].length;
        longest = length > longest ? length : longest;
    }
    return longest;
}

uint32_t bf_fir_sounding_length(BfFir fir)
{
    uint32_t length = fir.length;
    while (length && fir.taps[length - 1] == 0.0F) {
        --length;
    }
    return length;
}

uint32_t bf_response_sounding_length(const BfResponse* response)
{
    uint32_t longest = 0;
    for (uint32_t p = 0; p < response->path_count; ++p) {
        const BfFir fir = response->firs[response->paths[p].fir];
        const uint32_t length = fir.length > longest ? bf_fir_sounding_length(fir) : 0;
        longest = length > longest ? length : longest;
    }
    return longest;
}
