#include "dsp/opencl/stage.h"

#include <stdlib.h>

static uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

// The most spectra that a set of the stage will have.
static BfStatus count_spectra(const BfResponse* response, const BfStage* stage, uint64_t* count,
                              BfError* error)
{
    if (stage->is_movable) {
        const uint64_t paths = (uint64_t)response->inputs * response->outputs;
        *count = larger(response->filter_count, paths) * stage->partitions;
        return BF_OK;
    }
    BfPieces pieces;
    const BfStatus status = bf_pieces_init(&pieces, response, stage, error);
    *count = pieces.count;
    bf_pieces_destroy(&pieces);
    return status;
}

static void cut_into_shards(BfClLayout* layout, uint64_t spectra, const BfClDevice* device)
{
    spectra = larger(spectra, (uint64_t)layout->inputs * layout->slots);
    const uint64_t fitting = larger(device->largest_buffer / (spectra * BF_STRIP_BYTES), 1);
    while (bf_shard_strips(layout) > fitting) {
        layout->shards *= 2;
    }
}

static BfStatus allocate(BfClStage* self, BfCommands* commands, BfError* error)
{
    const BfClLayout* layout = &self->layout;
    const BfStage* stage = &layout->stage;
    self->delay_lines = calloc(layout->shards, sizeof(cl_mem));
    if (!self->delay_lines) {
        return BF_FAIL_MEMORY(error);
    }
    const uint64_t strips = (uint64_t)bf_shard_strips(layout) * layout->inputs * layout->slots;
    for (uint32_t shard = 0; shard < layout->shards; ++shard) {
        self->delay_lines[shard] = bf_commands_buffer(commands, strips * BF_STRIP_BYTES, NULL);
    }
    const uint64_t step_bytes = (uint64_t)layout->outputs * stage->block * sizeof(cl_float2);
    self->spectra = bf_commands_buffer(commands, step_bytes * stage->steps, NULL);
    for (uint32_t side = 0; side <= stage->is_movable; ++side) {
        self->overlaps[side][0] = bf_commands_buffer(commands, step_bytes, NULL);
        self->overlaps[side][1] = bf_commands_buffer(commands, step_bytes, NULL);
    }
    if (stage->is_movable) {
        self->fading = bf_commands_buffer(commands, step_bytes * stage->steps / 2, NULL);
    }
    const uint32_t channels = (uint32_t)larger(layout->inputs, layout->outputs);
    self->batch = bf_batch_new(commands, stage->block, channels * stage->steps);
    return bf_commands_status(commands, error);
}

BfStatus bf_cl_stage_init(BfClStage* self, BfCommands* commands, const BfResponse* response,
                          const BfStage* stage, BfError* error)
{
    // A fresh set needs the step before the job's first as well.
    const uint32_t slots =
        (uint32_t)larger(stage->partitions, 1) + stage->steps - 1 + stage->is_movable;
    *self = (BfClStage){.layout = {*stage, response->inputs, response->outputs, slots, 1}};
    uint64_t spectra = 0;
    BfStatus status = count_spectra(response, stage, &spectra, error);
    if (status == BF_OK) {
        cut_into_shards(&self->layout, spectra, commands->device);
        status = bf_cl_stage_load(self, commands, 0, response, BF_NO_SET, error);
    }
    return status == BF_OK ? allocate(self, commands, error) : status;
}

void bf_cl_stage_destroy(BfClStage* self)
{
    for (uint32_t set = 0; set < BF_MAX_SETS; ++set) {
        bf_cl_stage_drop(self, set);
    }
    for (uint32_t shard = 0; self->delay_lines && shard < self->layout.shards; ++shard) {
        bf_buffer_free(self->delay_lines[shard]);
    }
    free(self->delay_lines);
    bf_buffer_free(self->batch.between);
    bf_buffer_free(self->spectra);
    bf_buffer_free(self->fading);
    for (uint32_t side = 0; side < 2; ++side) {
        bf_buffer_free(self->overlaps[side][0]);
        bf_buffer_free(self->overlaps[side][1]);
    }
}

BfStatus bf_cl_stage_load(BfClStage* self, BfCommands* commands, uint32_t set,
                          const BfResponse* response, uint32_t like, BfError* error)
{
    BfClSet* made = NULL;
    const BfStatus status =
        bf_cl_set_new(&self->layout, commands, response,
                      like == BF_NO_SET ? NULL : self->sets[like], &made, error);
    self->sets[set] = made;
    return status;
}

void bf_cl_stage_drop(BfClStage* self, uint32_t set)
{
    bf_cl_set_free(&self->layout, atomic_exchange(&self->sets[set], NULL));
}

// Leaves the steps' spectra in `self->spectra` with their overlaps added, and the last in `kept`.
static void sum_steps(const BfClStage* self, BfCommands* commands, const BfClSet* set,
                      BfRings rings, BfSums shape, cl_mem overlap, cl_mem kept)
{
    const BfClLayout* layout = &self->layout;
    const BfKernel kernel =
        layout->stage.steps == 1 ? BF_KERNEL_MULTIPLY_STEP : BF_KERNEL_MULTIPLY_STEPS;
    for (uint32_t shard = 0; shard < layout->shards; ++shard) {
        rings = bf_in_shard(rings, layout, shard);
        const BfArgument arguments[] = {
            BF_BUFFER_ARGUMENT(self->delay_lines[shard]),
            BF_BUFFER_ARGUMENT(set->spectra->shards[shard]),
            BF_BUFFER_ARGUMENT(set->sums),
            BF_BUFFER_ARGUMENT(set->terms),
            BF_BUFFER_ARGUMENT(set->first_term),
            BF_VALUE_ARGUMENT(rings),
            BF_VALUE_ARGUMENT(shape),
            {0},
        };
        const size_t items = (size_t)shape.slices * rings.strips * shape.windows * BF_STRIP_ITEMS;
        bf_commands_launch(commands, kernel, items, set->bands, arguments);
    }
    const BfArgument arguments[] = {
        BF_BUFFER_ARGUMENT(set->sums), BF_BUFFER_ARGUMENT(self->spectra),
        BF_BUFFER_ARGUMENT(overlap),   BF_BUFFER_ARGUMENT(kept),
        BF_VALUE_ARGUMENT(shape),      {0},
    };
    bf_commands_launch(commands, BF_KERNEL_OVERLAP_ADD, (size_t)shape.steps * shape.block / 2,
                       shape.outputs, arguments);
}

static BfRings rings_of(const BfClLayout* layout, uint64_t job)
{
    return (BfRings){
        .rings = layout->inputs,
        .slots = layout->slots,
        .head = (uint32_t)(job * layout->stage.steps % layout->slots),
        .steps = layout->stage.steps,
    };
}

static void run_set(const BfClStage* self, BfCommands* commands, uint64_t job, uint32_t history,
                    BfSetUse use, cl_mem output)
{
    const BfClSet* set = self->sets[use.set];
    const BfRings rings = rings_of(&self->layout, job);
    cl_mem overlap = self->overlaps[use.side][job % 2];
    cl_mem spare = self->overlaps[use.side][1 - job % 2];
    BfSums shape = set->shape;
    shape.history = history < rings.slots ? history : rings.slots;
    if (use.is_fresh && history) {
        BfRings earlier = rings;
        earlier.head = (rings.head + rings.slots - 1) % rings.slots;
        BfSums one_step = shape;
        earlier.steps = one_step.steps = one_step.windows = 1;
        --one_step.history;
        sum_steps(self, commands, set, earlier, one_step, spare, overlap);
    }
    sum_steps(self, commands, set, rings, shape, overlap, spare);
    BfBatch batch = self->batch;
    batch.count = shape.outputs * shape.steps;
    bf_inverse(commands, batch, self->spectra, output);
}

void bf_cl_stage_run(const BfClStage* self, BfCommands* commands, uint64_t job,
                     const BfJobNote* note, cl_mem input, cl_mem output)
{
    const BfClLayout* layout = &self->layout;
    BfBatch batch = self->batch;
    batch.count = layout->inputs * layout->stage.steps;
    bf_forward_begin(commands, batch, input);
    for (uint32_t shard = 0; shard < layout->shards; ++shard) {
        bf_forward_finish(commands, batch, input, self->delay_lines[shard],
                          bf_in_shard(rings_of(layout, job), layout, shard));
    }
    run_set(self, commands, job, note->history, note->to, output);
    if (note->fade_frames) {
        run_set(self, commands, job, note->history, note->from, self->fading);
        const BfFade fade = {layout->stage.steps * layout->stage.block, note->fade_frames,
                             note->faded};
        const BfArgument arguments[] = {
            BF_BUFFER_ARGUMENT(output),
            BF_BUFFER_ARGUMENT(self->fading),
            BF_VALUE_ARGUMENT(fade),
            {0},
        };
        bf_commands_launch(commands, BF_KERNEL_FADE, fade.span, layout->outputs, arguments);
    }
}
