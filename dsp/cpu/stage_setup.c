#include "dsp/cpu/stage.h"
#include "dsp/cpu/stage_state.h"
#include "dsp/cpu/twiddle_store.h"

// A movable stage may start any set afresh, and so does the CPU when it takes over from a device.
static bool starts_afresh(const BfStage* stage)
{
    return stage->is_movable || stage->place == BF_PLACE_DEVICE;
}

static bool allocate_side(BfCpuStage* self, BfFadeSide* side, BfArena* arena)
{
    const size_t outputs = self->slots->outputs;
    const size_t spectra = outputs * sum_stride(self);
    side->sums = bf_arena_floats(arena, self->steps * spectra);
    side->tails = bf_arena_floats(arena, outputs * (self->stretches + 1) * self->block);
    side->earlier = bf_arena_floats(arena, starts_afresh(&self->stage) ? spectra : 0);
    return side->sums && side->tails && side->earlier;
}

static bool allocate(BfCpuStage* self, BfArena* arena)
{
    const size_t block = self->block;
    self->delays = bf_arena_floats(arena, block / BF_TILE_BINS * delay_stride(self));
    self->awake = bf_arena_take(arena, self->slots->inputs, sizeof *self->awake);
    self->sleeps_at = bf_arena_take(arena, self->slots->inputs, sizeof(uint64_t));
    bool has_memory = self->awake && self->sleeps_at && self->delays &&
                      allocate_side(self, &self->sides[0], arena) &&
                      (!self->is_movable || allocate_side(self, &self->sides[1], arena));
    self->ahead_stride = 2 * block * self->slots->outputs + BF_SKEW;
    float** ahead = self->ahead + 1;
    for (uint32_t batch = 2; has_memory && batch <= BF_MAX_BATCH; batch *= 2) {
        if (self->stage.tiers & batch) {
            *ahead = bf_arena_floats(arena, batch * self->ahead_stride);
            has_memory = *ahead++ != NULL;
        }
    }
    return has_memory &&
           bf_twiddles_borrow(&self->twiddles, self->block, self->kernels->lanes, arena->is_tight);
}

static bool add_set(BfCpuStage* self, uint32_t index, const BfResponse* response, uint32_t like,
                    BfArena* arena)
{
    BfSet* set = bf_set_new(&(BfSetSetup){response, &self->stage, self->kernels, &self->twiddles,
                                          arena, like == BF_NO_SET ? NULL : set_at(self, like),
                                          delay_stride(self)});
    atomic_store_explicit(&self->sets[index], set, memory_order_release);
    return set != NULL;
}

static void find_heard_inputs(BfCpuStage* self)
{
    const BfSet* set = set_at(self, 0);
    for (uint32_t input = 0; input < self->slots->inputs; ++input) {
        bool is_heard = self->is_movable;
        for (uint32_t output = 0; output < self->slots->outputs; ++output) {
            is_heard |= set->feeders[output].words[input / 64] >> input % 64 & 1;
        }
        self->awake[input] = is_heard;
        self->sleeps_at[input] = is_heard ? 0 : BF_NEVER_HEARD;
    }
}

// Few outputs are split over time as well, so that every thread finds an inverse to do.
uint32_t bf_stretches(const BfStage* stage, uint32_t outputs, uint32_t threads)
{
    const uint32_t wanted =
        threads > 1 && !stage->is_movable ? (2 * threads + outputs - 1) / outputs : 1;
    return wanted < stage->steps ? wanted : stage->steps;
}

BfCpuStage* bf_cpu_stage_new(const BfCpuSetup* setup, uint32_t threads)
{
    BfCpuStage* self = bf_arena_take(setup->arena, 1, sizeof *self);
    if (!self) {
        return NULL;
    }
    const BfStage* stage = setup->stage;
    const uint32_t tiles = stage->block / BF_TILE_BINS;
    const uint32_t bands = tiles < bf_largest_batch(stage) ? tiles : bf_largest_batch(stage);
    *self = (BfCpuStage){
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
        bf_cpu_stage_free(self);
        return NULL;
    }
    self->uses_stack =
        stage->place == BF_PLACE_HEAD && !stage->is_shared &&
        2 * self->block + setup->slots->outputs * sum_stride(self) <= BF_STACK_FLOATS;
    find_heard_inputs(self);
    return self;
}

BfStatus bf_cpu_stage_load(BfCpuStage* self, uint32_t set, const BfResponse* response,
                           uint32_t like, BfError* error)
{
    return add_set(self, set, response, like, NULL) ? BF_OK : BF_FAIL_MEMORY(error);
}

void bf_cpu_stage_drop(BfCpuStage* self, uint32_t set)
{
    bf_set_free(atomic_exchange(&self->sets[set], NULL));
}

void bf_cpu_stage_free(BfCpuStage* self)
{
    if (!self) {
        return;
    }
    for (uint32_t set = 0; set < BF_MAX_SETS; ++set) {
        bf_cpu_stage_drop(self, set);
    }
    bf_twiddles_return(&self->twiddles);
}
