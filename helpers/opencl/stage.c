#include "helpers/opencl/stage.h"

#include <stdlib.h>

static uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

// The most spectra that a set of the stage will have.
static uint64_t count_spectra(const BfFeed* feed)
{
    const uint64_t paths = (uint64_t)feed->response.inputs * feed->response.outputs;
    return feed->stage.is_movable ? larger(feed->response.fir_count, paths) * feed->stage.partitions
                                  : feed->pieces.count;
}

static void cut_into_shards(BfClLayout* layout, uint64_t spectra, const BfClDevice* device)
{
    const uint64_t strips = device->base.costs.largest_buffer / BF_STRIP_BYTES;
    const uint64_t delays = (uint64_t)layout->inputs * layout->slots;
    const bool delay_line_fits = delays * bf_shard_strips(layout) <= strips;
    while (bf_shard_strips(layout) > larger(strips / larger(spectra, delays), 1)) {
        layout->shards *= 2;
    }
    layout->delay_shards = delay_line_fits ? 1 : layout->shards;
}

static uint32_t delay_strips(const BfClLayout* layout)
{
    return layout->stage.block / BF_STRIP_BINS / layout->delay_shards;
}

static BfStatus allocate(BfClStage* self, BfCommands* commands, BfError* error)
{
    const BfClLayout* layout = &self->layout;
    const BfStage* stage = &layout->stage;
    self->delay_lines = calloc(layout->delay_shards, sizeof(cl_mem));
    if (!self->delay_lines) {
        return BF_FAIL_MEMORY(error);
    }
    const uint64_t strips = (uint64_t)delay_strips(layout) * layout->inputs * layout->slots;
    for (uint32_t shard = 0; shard < layout->delay_shards; ++shard) {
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

BfStatus bf_cl_stage_init(BfClStage* self, BfCommands* commands, BfFeed* feed, BfError* error)
{
    const BfStage* stage = &feed->stage;
    const BfResponse* response = &feed->response;
    // A fresh set needs the step before the job's first as well.
    const uint32_t slots =
        (uint32_t)larger(stage->partitions, 1) + stage->steps - 1 + stage->is_movable;
    *self = (BfClStage){.layout = {*stage, response->inputs, response->outputs, slots, 1, 1}};
    cut_into_shards(&self->layout, count_spectra(feed), commands->device);
    BF_TRY(allocate(self, commands, error));
    return bf_cl_stage_load(self, commands, 0, feed, BF_NO_SET, error);
}

void bf_cl_stage_destroy(BfClStage* self)
{
    for (uint32_t set = 0; set < BF_MAX_SETS; ++set) {
        bf_cl_stage_drop(self, set);
    }
    for (uint32_t shard = 0; self->delay_lines && shard < self->layout.delay_shards; ++shard) {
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

BfStatus bf_cl_stage_load(BfClStage* self, BfCommands* commands, uint32_t set, BfFeed* feed,
                          uint32_t like, BfError* error)
{
    BfClSet* made = NULL;
    const BfStatus status = bf_cl_set_new(
        &self->layout, commands, feed, like == BF_NO_SET ? NULL : self->sets[like], &made, error);
    self->sets[set] = made;
    if (made && made->spectra->is_huge) {
        self->has_huge_taps = true;
    }
    return status;
}

void bf_cl_stage_drop(BfClStage* self, uint32_t set)
{
    bf_cl_set_free(&self->layout, atomic_exchange(&self->sets[set], NULL));
}

// One multiply and what follows it.
typedef struct {
    BfSetUse use;
    bool is_earlier; // the step before the job's first, done only for its overlap
    bool is_fading;  // of the set that the job fades from
} Pass;

enum {
    MOST_PASSES = 4
};

static uint32_t list_passes(const BfJobNote* note, Pass passes[MOST_PASSES])
{
    uint32_t count = 0;
    for (int is_fading = 0; is_fading <= (note->fade_frames > 0); ++is_fading) {
        const BfSetUse use = is_fading ? note->from : note->to;
        if (use.is_fresh && note->history) {
            passes[count++] = (Pass){use, true, is_fading};
        }
        passes[count++] = (Pass){use, false, is_fading};
    }
    return count;
}

// Both sets of a fade are cut as the larger needs.
BfJobCut bf_cl_stage_cut(const BfClStage* self, const BfJobNote* note)
{
    const BfClSet* to = self->sets[note->to.set];
    const BfClSet* from = note->fade_frames ? self->sets[note->from.set] : to;
    BfJobCut cut = bf_cut_seconds(&from->cut) > bf_cut_seconds(&to->cut) ? from->cut : to->cut;
    Pass passes[MOST_PASSES];
    cut.passes = list_passes(note, passes);
    return cut;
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

static void forward(const BfClStage* self, BfCommands* commands, const BfClJob* job)
{
    const BfClLayout* layout = &self->layout;
    BfBatch batch = self->batch;
    batch.count = layout->inputs * layout->stage.steps;
    bf_forward_begin(commands, batch, job->input);
    BfRings rings = rings_of(layout, job->number);
    rings.strips = delay_strips(layout);
    for (uint32_t shard = 0; shard < layout->delay_shards; ++shard) {
        rings.first_strip = shard * rings.strips;
        bf_forward_finish(commands, batch, job->input, self->delay_lines[shard], rings);
    }
}

static BfSums shape_of(const BfClStage* self, const BfClJob* job, Pass pass)
{
    const BfClSet* set = self->sets[pass.use.set];
    BfSums shape = set->shape;
    shape.history = job->note.history < self->layout.slots ? job->note.history : self->layout.slots;
    if (pass.is_earlier) {
        shape.steps = shape.windows = 1;
        --shape.history;
    }
    return shape;
}

// The groups of all shards are counted in a row, and each burst has an even part of them. No
// work-item depends on another, so the sums are the same however they are cut.
static void multiply(const BfClStage* self, BfCommands* commands, const BfClJob* job, Pass pass,
                     const BfBurst* burst)
{
    const BfClLayout* layout = &self->layout;
    const BfClSet* set = self->sets[pass.use.set];
    BfSums shape = shape_of(self, job, pass);
    BfRings rings = rings_of(layout, job->number);
    rings.head = (rings.head + rings.slots - pass.is_earlier) % rings.slots;
    rings.steps = shape.steps;

    const uint64_t items =
        (uint64_t)shape.slices * bf_shard_strips(layout) * shape.windows * BF_STRIP_ITEMS;
    const uint64_t groups = (items + BF_CUT_ITEMS - 1) / BF_CUT_ITEMS;
    const uint64_t bursts = burst->ticket->cut->bursts[BF_DEVICE_MULTIPLY];
    const uint64_t end = groups * layout->shards * (burst->index + 1) / bursts;
    for (uint64_t at = groups * layout->shards * burst->index / bursts; at < end;) {
        const uint32_t shard = (uint32_t)(at / groups);
        const uint64_t stop = end < (shard + 1) * groups ? end : (shard + 1) * groups;
        const uint64_t last_item = (stop - shard * groups) * BF_CUT_ITEMS;
        rings = bf_in_shard(rings, layout, shard);
        shape.first_item = (uint32_t)(at % groups * BF_CUT_ITEMS);
        shape.delay_strip = rings.first_strip % delay_strips(layout);
        const BfArgument arguments[] = {
            BF_BUFFER_ARGUMENT(self->delay_lines[shard % layout->delay_shards]),
            BF_BUFFER_ARGUMENT(set->spectra->shards[shard]),
            BF_BUFFER_ARGUMENT(set->sums),
            BF_BUFFER_ARGUMENT(set->terms),
            BF_BUFFER_ARGUMENT(set->first_term),
            BF_VALUE_ARGUMENT(rings),
            BF_VALUE_ARGUMENT(shape),
            {0},
        };
        bf_commands_launch(
            commands, layout->stage.steps == 1 ? BF_KERNEL_MULTIPLY_STEP : BF_KERNEL_MULTIPLY_STEPS,
            (size_t)((last_item < items ? last_item : items) - shape.first_item), set->bands,
            arguments);
        at = stop;
    }
}

static void fade(const BfClStage* self, BfCommands* commands, const BfClJob* job)
{
    const BfStage* stage = &self->layout.stage;
    const BfFade at = {stage->steps * stage->block, job->note.fade_frames, job->note.faded};
    const BfArgument arguments[] = {
        BF_BUFFER_ARGUMENT(job->output),
        BF_BUFFER_ARGUMENT(self->fading),
        BF_VALUE_ARGUMENT(at),
        {0},
    };
    bf_commands_launch(commands, BF_KERNEL_FADE, at.span, self->layout.outputs, arguments);
}

// A job reads one overlap and writes the other. An earlier step writes the one that its job reads.
static void finish_pass(const BfClStage* self, BfCommands* commands, const BfClJob* job, Pass pass)
{
    const BfClSet* set = self->sets[pass.use.set];
    const BfSums shape = shape_of(self, job, pass);
    const size_t turn = (job->number + pass.is_earlier) % 2;
    const BfArgument arguments[] = {
        BF_BUFFER_ARGUMENT(set->sums),
        BF_BUFFER_ARGUMENT(self->spectra),
        BF_BUFFER_ARGUMENT(self->overlaps[pass.use.side][turn]),
        BF_BUFFER_ARGUMENT(self->overlaps[pass.use.side][1 - turn]),
        BF_VALUE_ARGUMENT(shape),
        {0},
    };
    bf_commands_launch(commands, BF_KERNEL_OVERLAP_ADD, (size_t)shape.steps * shape.block / 2,
                       shape.outputs, arguments);
    if (pass.is_earlier) {
        return;
    }
    BfBatch batch = self->batch;
    batch.count = shape.outputs * shape.steps;
    bf_inverse(commands, batch, self->spectra, pass.is_fading ? self->fading : job->output);
    if (pass.is_fading) {
        fade(self, commands, job);
    }
}

void bf_cl_stage_run(const BfClStage* self, BfCommands* commands, const BfClJob* job,
                     const BfBurst* burst)
{
    Pass passes[MOST_PASSES] = {0};
    list_passes(&job->note, passes);
    if (burst->work == BF_DEVICE_FORWARD) {
        forward(self, commands, job);
    } else if (burst->work == BF_DEVICE_MULTIPLY) {
        multiply(self, commands, job, passes[burst->pass], burst);
    } else {
        finish_pass(self, commands, job, passes[burst->pass]);
    }
}
