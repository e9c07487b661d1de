#include "dsp/cpu/convolver.h"
#include "dsp/cpu/convolver_state.h"
#include "dsp/cpu/twiddle_store.h"

// A movable stage may start any set afresh, and so does the CPU when it takes over from a device.
static bool starts_afresh(const BfStage* stage)
{
    return stage->is_movable || stage->place == BF_PLACE_DEVICE;
}

static bool allocate_side(BfConvolver* convolver, BfFadeSide* side, BfArena* arena)
{
    const size_t outputs = convolver->slots->outputs;
    const size_t spectra = outputs * sum_stride(convolver);
    side->sums = bf_arena_floats(arena, convolver->steps * spectra);
    side->tails = bf_arena_floats(arena, outputs * (convolver->stretches + 1) * convolver->block);
    side->earlier = bf_arena_floats(arena, starts_afresh(&convolver->stage) ? spectra : 0);
    return side->sums && side->tails && side->earlier;
}

static bool allocate(BfConvolver* convolver, BfArena* arena)
{
    const size_t block = convolver->block;
    convolver->delays = bf_arena_floats(arena, block / BF_TILE_BINS * delay_stride(convolver));
    convolver->awake = bf_arena_take(arena, convolver->slots->inputs, sizeof *convolver->awake);
    convolver->sleeps_at = bf_arena_take(arena, convolver->slots->inputs, sizeof(uint64_t));
    bool has_memory =
        convolver->awake && convolver->sleeps_at && convolver->delays &&
        allocate_side(convolver, &convolver->sides[0], arena) &&
        (!convolver->is_movable || allocate_side(convolver, &convolver->sides[1], arena));
    convolver->ahead_stride = 2 * block * convolver->slots->outputs + BF_SKEW;
    float** ahead = convolver->ahead + 1;
    for (uint32_t batch = 2; has_memory && batch <= BF_MAX_BATCH; batch *= 2) {
        if (convolver->stage.tiers & batch) {
            *ahead = bf_arena_floats(arena, batch * convolver->ahead_stride);
            has_memory = *ahead++ != NULL;
        }
    }
    return has_memory && bf_twiddles_borrow(&convolver->twiddles, convolver->block,
                                            convolver->kernels->lanes, arena->is_tight);
}

static bool add_set(BfConvolver* convolver, uint32_t index, const BfResponse* response,
                    uint32_t like, BfArena* arena)
{
    BfSet* set = bf_set_new(
        &(BfSetSetup){response, &convolver->stage, convolver->kernels, &convolver->twiddles, arena,
                      like == BF_NO_SET ? NULL : set_at(convolver, like), delay_stride(convolver)});
    atomic_store_explicit(&convolver->sets[index], set, memory_order_release);
    return set != NULL;
}

static void find_heard_inputs(BfConvolver* convolver)
{
    const BfSet* set = set_at(convolver, 0);
    for (uint32_t input = 0; input < convolver->slots->inputs; ++input) {
        bool is_heard = convolver->is_movable;
        for (uint32_t output = 0; output < convolver->slots->outputs; ++output) {
            is_heard |= set->feeders[output].words[input / 64] >> input % 64 & 1;
        }
        convolver->awake[input] = is_heard;
        convolver->sleeps_at[input] = is_heard ? 0 : BF_NEVER_HEARD;
    }
}

// Few outputs are split over time as well, so that every thread finds an inverse to do.
uint32_t bf_stretches(const BfStage* stage, uint32_t outputs, uint32_t threads)
{
    const uint32_t wanted =
        threads > 1 && !stage->is_movable ? (2 * threads + outputs - 1) / outputs : 1;
    return wanted < stage->steps ? wanted : stage->steps;
}

BfConvolver* bf_convolver_new(const BfCpuSetup* setup, uint32_t threads)
{
    BfConvolver* self = bf_arena_take(setup->arena, 1, sizeof *self);
    if (!self) {
        return NULL;
    }
    const BfStage* stage = setup->stage;
    const uint32_t tiles = stage->block / BF_TILE_BINS;
    const uint32_t bands = tiles < bf_largest_batch(stage) ? tiles : bf_largest_batch(stage);
    *self = (BfConvolver){
        .kernels = setup->kernels,
        .slots = setup->slots,
        .block = stage->block,
        .steps = stage->steps,
        .depth = stage->partitions + stage->steps - 1 + starts_afresh(stage),
        .stretches = bf_stretches(stage, setup->slots->outputs, threads),
        .stagger = setup->stagger,
        .bands = bands,
        .band_tile_bits = (uint32_t)__builtin_ctz(tiles / bands),
        .interleaved = stage->place == BF_PLACE_CALLBACK,
        .is_movable = stage->is_movable,
        .stage = *stage,
    };
    if (bf_stage_is_gains(setup->response, stage)) {
        self->gains = bf_gains_new(setup->response, setup->arena);
        return self->gains ? self : NULL;
    }
    if (!allocate(self, setup->arena) ||
        !add_set(self, 0, setup->response, BF_NO_SET, setup->arena)) {
        bf_convolver_free(self);
        return NULL;
    }
    self->uses_stack =
        stage->place == BF_PLACE_HEAD && !stage->is_shared &&
        2 * self->block + setup->slots->outputs * sum_stride(self) <= BF_STACK_FLOATS;
    find_heard_inputs(self);
    return self;
}

BfStatus bf_convolver_load(BfConvolver* convolver, uint32_t set, const BfResponse* response,
                           uint32_t like, BfError* error)
{
    return add_set(convolver, set, response, like, NULL) ? BF_OK : BF_FAIL_MEMORY(error);
}

void bf_convolver_drop(BfConvolver* convolver, uint32_t set)
{
    bf_set_free(atomic_exchange(&convolver->sets[set], NULL));
}

void bf_convolver_free(BfConvolver* convolver)
{
    if (!convolver) {
        return;
    }
    for (uint32_t set = 0; set < BF_MAX_SETS; ++set) {
        bf_convolver_drop(convolver, set);
    }
    bf_twiddles_return(&convolver->twiddles);
}
