// A sparse matrix of FIRs, which users know as one filter, at one sample rate: y[o] = sum over i of
// x[i] * h[i][o].
#pragma once

#include "dsp/base/status.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// One block of taps that many FIRs lie in, so that a large file's samples need not be copied.
// One thread at a time makes and ends its uses.
typedef struct {
    size_t users;
    size_t count;
    float taps[];
} BfTapStore;

// `count` zeros with one user, or null when out of memory.
BfTapStore* bf_tap_store_new(size_t count);

// Ends a use, and the last frees the store. Accepts null.
void bf_tap_store_leave(BfTapStore* store);

typedef struct {
    float* taps; // finite; a delay is leading zeros
    uint32_t length;
} BfFir;

// Channels count from 0. Paths may share an FIR, and then share its spectra too.
typedef struct {
    uint32_t input;
    uint32_t output;
    uint32_t fir;
} BfPath;

// For a filter from more than two inputs to two ears: a bit for each input that is heard on the
// left and on the right when there is no filter. All zeros for any other.
typedef struct {
    uint64_t sides[2];
} BfDownmix;

typedef struct BfResponse {
    uint32_t rate;
    uint32_t inputs;
    uint32_t outputs;
    // Frames of the taps' own delay that count as latency (a linear-phase design, a resampler's
    // pre-ring, a declared delay). Front ends report or remove it; the engine ignores it.
    uint32_t latency;
    uint32_t fir_count;
    uint32_t path_count;
    BfFir* firs;
    BfPath* paths; // at most one for each input and output
    // For a head that turns (dsp/spatial), one of these is set. Whoever plays the response turns
    // its first `harmonics` inputs against the head, or gives it other paths through the same
    // FIRs.
    uint32_t harmonics;
    bool is_routed;
    // Or it is the filter as the head hears it at first, and what is played is `turning`, whose
    // ears both go through its `after`. See dsp/design/ears.h. Each is owned, or null.
    struct BfResponse* turning;
    struct BfResponse* after;
    BfDownmix downmix;
    BfTapStore* store; // or null. Taps that do not lie there are an allocation of their own
} BfResponse;

// FIRs of somebody else's as a response of one path, through the first. It lasts to the end of
// the block, and is not to be freed.
#define BF_BORROW(rate, taken, count)                                                              \
    (&(BfResponse){rate, 1, 1, 0, count, 1, taken, .paths = &(BfPath){0}})

// What an engine is built from.
static inline const BfResponse* bf_as_played(const BfResponse* response)
{
    return response->turning ? response->turning : response;
}

// Fails on a rate past the limits.
BfStatus bf_check_rate(uint32_t rate, BfError* error);

// A matrix with no paths. Fails on a rate or a channel count past the limits.
BfStatus bf_response_new(uint32_t rate, uint32_t inputs, uint32_t outputs, BfResponse** response,
                         BfError* error);

// Accepts null.
void bf_response_free(BfResponse* response);

// A copy with taps of its own.
BfStatus bf_response_copy(const BfResponse* original, BfResponse** copy, BfError* error);

// Appends an FIR of `length` zeros, at index `fir_count - 1`, for the caller to fill.
BfStatus bf_response_add_fir(BfResponse* response, uint64_t length, BfError* error);

// Appends `fir`, and then owns its taps: from malloc(), or a part of the store that no other
// has.
BfStatus bf_response_add_taps(BfResponse* response, BfFir fir, BfError* error);

// Frees the taps of one of its FIRs, which becomes `other`, with taps from malloc().
void bf_response_replace(BfResponse* response, BfFir* fir, BfFir other);

// Appends a path. The caller sees to it that the indices exist and that the pair is new.
BfStatus bf_response_add_path(BfResponse* response, BfPath path, BfError* error);

// Taps in the longest path; 0 with no paths.
uint32_t bf_response_length(const BfResponse* response);

// Taps up to the last that is not zero: in an FIR, and in the longest path.
uint32_t bf_fir_sounding_length(BfFir fir);
uint32_t bf_response_sounding_length(const BfResponse* response);
