#include "dsp/opencl/set.h"

#include "dsp/opencl/schedule.h"
#include "dsp/opencl/transform.h"

#include <stdlib.h>

#define MEGABYTE 1e6

// A GPU's compute unit hides the wait for memory behind this many work-items.
#define ITEMS_PER_UNIT 1024U

// Filters go up in pieces of this many taps, each too short to hold up a stage that is playing.
#define UPLOAD_TAPS (1U << 18)

static uint32_t windows_for(uint32_t steps)
{
    uint32_t windows = 1;
    while (windows * BF_BAND_STEPS < steps) {
        windows *= 2;
    }
    return windows;
}

static BfStatus check_room(const BfClLayout* layout, BfSums shape, const BfClDevice* device,
                           BfError* error)
{
    const uint64_t spectra = shape.filter_spectra + (uint64_t)layout->inputs * layout->slots +
                             ((uint64_t)(shape.slices + 1) * shape.steps + 2) * shape.outputs;
    const uint64_t bytes = spectra * shape.block * sizeof(cl_float2);
    if (bytes > device->info.memory) {
        return BF_FAIL(error, BF_OVER_LIMIT, "the filter needs %.0f MB on %s, which has %.0f MB",
                       (double)bytes / MEGABYTE, device->info.name,
                       (double)device->info.memory / MEGABYTE);
    }
    return BF_OK;
}

static BfStatus upload_schedule(BfClSet* self, BfCommands* commands, const BfResponse* response,
                                BfError* error)
{
    BfSums* shape = &self->shape;
    const uint32_t task_items = shape->block / BF_STRIP_BINS * shape->windows * BF_STRIP_ITEMS;
    const uint32_t wanted_items = commands->device->info.compute_units * ITEMS_PER_UNIT;
    BfRuns runs;
    BfSchedule schedule;
    BfStatus status = bf_runs_init(&runs, response, &self->spectra->pieces, error);
    if (status == BF_OK) {
        status = bf_schedule_init(&schedule, &runs, shape->outputs,
                                  shape->steps == 1 ? BF_BAND_OUTPUTS : 1,
                                  (wanted_items + task_items - 1) / task_items, error);
    }
    bf_runs_destroy(&runs);
    if (status != BF_OK) {
        return status;
    }
    self->bands = schedule.bands;
    shape->slices = schedule.slices;
    self->terms =
        bf_commands_buffer(commands, (schedule.term_count + 1) * sizeof(BfProduct), schedule.terms);
    self->first_term = bf_commands_buffer(
        commands, (schedule.bands * schedule.slices + 1) * sizeof(uint32_t), schedule.first_term);
    bf_schedule_destroy(&schedule);
    return BF_OK;
}

static void transform_filters(BfClSpectra* spectra, const BfClLayout* layout, BfCommands* commands,
                              const BfResponse* response)
{
    const BfStage* stage = &layout->stage;
    const uint32_t count = spectra->pieces.count;
    const uint32_t room = count ? count : 1;
    for (uint32_t shard = 0; shard < layout->shards; ++shard) {
        spectra->shards[shard] = bf_commands_buffer(
            commands, (uint64_t)bf_shard_strips(layout) * room * BF_STRIP_BYTES, NULL);
    }
    const uint32_t most = UPLOAD_TAPS / stage->block < room ? UPLOAD_TAPS / stage->block : room;
    const size_t piece_bytes = stage->block * sizeof(float);
    const BfStaging taps = bf_commands_staging(commands, (size_t)most * stage->block);
    cl_mem samples = bf_commands_buffer(commands, most * piece_bytes, NULL);
    BfBatch batch = bf_batch_new(commands, stage->block, most);

    for (uint32_t s = 0; s < count && commands->code == CL_SUCCESS; s += most) {
        batch.count = most < count - s ? most : count - s;
        for (size_t k = 0; k < batch.count; ++k) {
            bf_piece_taps(response, stage, spectra->pieces.pieces[s + k],
                          taps.data + k * stage->block);
        }
        bf_commands_write(commands, samples, batch.count * piece_bytes, taps.data);
        bf_forward_begin(commands, batch, samples);
        const BfRings rings = {.rings = 1, .slots = count, .head = s, .steps = most};
        for (uint32_t shard = 0; shard < layout->shards; ++shard) {
            bf_forward_finish(commands, batch, samples, spectra->shards[shard],
                              bf_in_shard(rings, layout, shard));
        }
    }
    bf_commands_finish(commands);
    bf_buffer_free(batch.between);
    bf_buffer_free(samples);
    bf_commands_free_staging(commands, taps);
}

static BfStatus fill(BfClSet* self, const BfClLayout* layout, BfCommands* commands,
                     const BfResponse* response, BfError* error)
{
    const BfStage* stage = &layout->stage;
    const bool is_shared = self->spectra->users > 1;
    BfStatus status =
        is_shared ? BF_OK : bf_pieces_init(&self->spectra->pieces, response, stage, error);
    self->shape = (BfSums){.block = stage->block,
                           .outputs = layout->outputs,
                           .steps = stage->steps,
                           .windows = windows_for(stage->steps),
                           .filter_spectra = self->spectra->pieces.count};
    status = status == BF_OK ? upload_schedule(self, commands, response, error) : status;
    status = status == BF_OK ? check_room(layout, self->shape, commands->device, error) : status;
    if (status != BF_OK) {
        return status;
    }
    const uint64_t sums = (uint64_t)self->shape.slices * layout->outputs * stage->steps;
    self->sums = bf_commands_buffer(commands, sums * stage->block * sizeof(cl_float2), NULL);
    if (!is_shared) {
        transform_filters(self->spectra, layout, commands, response);
    }
    bf_commands_finish(commands);
    return bf_commands_status(commands, error);
}

BfStatus bf_cl_set_new(const BfClLayout* layout, BfCommands* commands, const BfResponse* response,
                       const BfClSet* like, BfClSet** set, BfError* error)
{
    *set = NULL;
    BfClSet* self = calloc(1, sizeof *self);
    if (!self) {
        return BF_FAIL_MEMORY(error);
    }
    self->spectra =
        like ? like->spectra : calloc(1, sizeof(BfClSpectra) + layout->shards * sizeof(cl_mem));
    if (!self->spectra) {
        free(self);
        return BF_FAIL_MEMORY(error);
    }
    ++self->spectra->users;
    const BfStatus status = fill(self, layout, commands, response, error);
    if (status != BF_OK) {
        bf_cl_set_free(layout, self);
        return status;
    }
    *set = self;
    return BF_OK;
}

void bf_cl_set_free(const BfClLayout* layout, BfClSet* set)
{
    if (!set) {
        return;
    }
    if (--set->spectra->users == 0) {
        for (uint32_t shard = 0; shard < layout->shards; ++shard) {
            bf_buffer_free(set->spectra->shards[shard]);
        }
        bf_pieces_destroy(&set->spectra->pieces);
        free(set->spectra);
    }
    bf_buffer_free(set->terms);
    bf_buffer_free(set->first_term);
    bf_buffer_free(set->sums);
    free(set);
}
