// A stage's insides, for its jobs and its setup.
#pragma once

#include "dsp/cpu/gains.h"
#include "dsp/cpu/set.h"
#include "dsp/plan/executor.h"

#include <stdatomic.h>

#define BF_NEVER_HEARD UINT64_MAX
#define BF_STACK_FLOATS 2048U

// What is kept for each of the two sets of a fade.
typedef struct {
    float* sums;    // [output][step]: whole spectra
    float* tails;   // [output][stretches + 1]: each stretch's last overlap; see tail_of()
    float* earlier; // [output]: for a fresh set, the sum of the step before the job
} BfFadeSide;

struct BfCpuStage {
    const BfKernels* kernels;
    const BfSlots* slots;
    const BfGains* gains; // if not null, it does all the work, as the one item of the inverse
    BfTwiddles twiddles;
    uint32_t block;
    uint32_t steps;
    uint32_t depth;     // of the delay lines, in steps
    uint32_t stretches; // into which a job's steps are cut for the inverse
    uint32_t bands;     // of the tier with most
    uint32_t band_tile_bits;
    uint32_t stagger;
    bool interleaved; // see tile_of()
    bool is_movable;
    // A small head keeps its scratch and its sums on the stack, where the instance before it has
    // left them in the cache.
    bool uses_stack;
    float* delays; // [tile][input][depth], so that the multiply reads one stream
    BfFadeSide sides[2];
    float* ahead[BF_MAX_TIERS]; // [batch][tile][output]: the sums of each tier that looks ahead
    size_t ahead_stride;        // from one step to the next
    _Atomic(BfSet*) sets[BF_MAX_SETS];
    // For each input. One that is not awake has nothing but zeros in its delay line, and is
    // skipped.
    bool* awake;
    uint64_t*
        sleeps_at; // the job from which that is so; BF_NEVER_HEARD if no set has a product of it
    BfStage stage;
};

static inline BfSet* set_at(const struct BfCpuStage* self, uint32_t set)
{
    return atomic_load_explicit(&self->sets[set], memory_order_acquire);
}

static inline size_t delay_stride(const struct BfCpuStage* self)
{
    return (size_t)self->slots->inputs * self->depth * BF_TILE_FLOATS;
}

static inline size_t sum_stride(const struct BfCpuStage* self)
{
    return 2 * self->block + BF_SKEW;
}
