#include "helpers/opencl/set.h"

#include "helpers/opencl/schedule.h"
#include "helpers/opencl/staging.h"
#include "helpers/opencl/transform.h"

#include <math.h>
#include <stdlib.h>

#define MEGABYTE 1e6

// Filters go up this many taps at a time, which is too short to hold up a stage that is playing.
#define UPLOAD_TAPS (1U << 18)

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

static BfStatus upload_schedule(BfClSet* self, BfCommands* commands, const BfFeed* feed,
                                BfError* error)
{
    BfJobSize size = {.inputs = feed->response.inputs, .outputs = feed->response.outputs};
    BfRuns runs;
    BfSchedule schedule;
    BfStatus status =
        bf_runs_init(&runs, &feed->response,
                     self->spectra->users > 1 ? &self->spectra->pieces : &feed->pieces, error);
    if (status == BF_OK) {
        status = bf_schedule_init(&schedule, &runs, &feed->stage, &size,
                                  &commands->device->base.costs, error);
    }
    bf_runs_destroy(&runs);
    if (status != BF_OK) {
        return status;
    }
    self->bands = schedule.bands;
    self->cut = schedule.cut;
    self->shape.slices = schedule.cut.slices;
    self->terms =
        bf_commands_buffer(commands, (schedule.term_count + 1) * sizeof(BfProduct), schedule.terms);
    self->first_term =
        bf_commands_buffer(commands, (schedule.bands * schedule.cut.slices + 1) * sizeof(uint32_t),
                           schedule.first_term);
    bf_schedule_destroy(&schedule);
    return BF_OK;
}

static bool has_huge_tap(const float* taps, size_t count, uint32_t block)
{
    const float limit = BF_HARMLESS_SAMPLE / (float)block;
    int is_huge = 0;
    for (size_t t = 0; t < count; ++t) {
        is_huge |= fabsf(taps[t]) > limit;
    }
    return is_huge;
}

// The device transforms one half of the staging while the other is filled.
static void transform_filters(BfClSpectra* spectra, const BfClLayout* layout, BfCommands* commands,
                              BfFeed* feed)
{
    const uint32_t block = layout->stage.block;
    const uint32_t count = feed->pieces.count;
    const uint32_t room = count ? count : 1;
    for (uint32_t shard = 0; shard < layout->shards; ++shard) {
        spectra->shards[shard] = bf_commands_unset_buffer(
            commands, (uint64_t)bf_shard_strips(layout) * room * BF_STRIP_BYTES);
    }
    const double fitting = (double)commands->device->base.costs.largest_buffer / sizeof(cl_float2);
    const uint32_t most = (uint32_t)fmax(1, fmin(fmin(UPLOAD_TAPS, fitting) / block, room));
    const size_t half = (size_t)most * block;
    const BfStaging staging = bf_staging_new(commands, 2 * half);
    cl_mem samples = bf_commands_buffer(commands, half * sizeof(float), NULL);
    BfBatch batch = bf_batch_new(commands, block, most);

    for (uint32_t s = 0; s < count && commands->code == CL_SUCCESS; s += most) {
        float* taps = staging.data + s / most % 2 * half;
        batch.count = most < count - s ? most : count - s;
        const size_t floats = (size_t)batch.count * block;
        const bool has_come = feed->read(feed, batch.count, taps);
        bf_commands_check(commands, has_come ? CL_SUCCESS : CL_INVALID_HOST_PTR, "reading taps");
        spectra->is_huge |= has_huge_tap(taps, floats, block);
        if (bf_commands_finish(commands)) {
            bf_commands_check(commands,
                              clEnqueueWriteBuffer(commands->queue, samples, CL_FALSE, 0,
                                                   floats * sizeof(float), taps, 0, NULL, NULL),
                              "sending data");
        }
        bf_forward_begin(commands, batch, samples);
        const BfRings rings = {.rings = 1, .slots = count, .head = s, .steps = most};
        for (uint32_t shard = 0; shard < layout->shards; ++shard) {
            bf_forward_finish(commands, batch, samples, spectra->shards[shard],
                              bf_in_shard(rings, layout, shard));
        }
        clFlush(commands->queue);
    }
    // Also after a failure, for the staging's sake.
    bf_commands_check(commands, clFinish(commands->queue), "working");
    bf_buffer_free(batch.between);
    bf_buffer_free(samples);
    bf_staging_free(commands->device, staging);
    spectra->pieces = feed->pieces;
    feed->pieces = (BfPieces){0};
}

static BfStatus fill(BfClSet* self, const BfClLayout* layout, BfCommands* commands, BfFeed* feed,
                     BfError* error)
{
    const BfStage* stage = &layout->stage;
    const bool is_shared = self->spectra->users > 1;
    self->shape = (BfSums){
        .block = stage->block,
        .outputs = layout->outputs,
        .steps = stage->steps,
        .windows = bf_windows_of(stage->steps),
        .filter_spectra = is_shared ? self->spectra->pieces.count : feed->pieces.count,
    };
    BfStatus status = upload_schedule(self, commands, feed, error);
    status = status == BF_OK ? check_room(layout, self->shape, commands->device, error) : status;
    if (status != BF_OK) {
        return status;
    }
    const uint64_t sums = (uint64_t)self->shape.slices * layout->outputs * stage->steps;
    self->sums = bf_commands_buffer(commands, sums * stage->block * sizeof(cl_float2), NULL);
    if (!is_shared) {
        transform_filters(self->spectra, layout, commands, feed);
    }
    bf_commands_finish(commands);
    return bf_commands_status(commands, error);
}

BfStatus bf_cl_set_new(const BfClLayout* layout, BfCommands* commands, BfFeed* feed,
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
    const BfStatus status = fill(self, layout, commands, feed, error);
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
