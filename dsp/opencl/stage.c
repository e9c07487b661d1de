#include "dsp/opencl/stage.h"

#include "dsp/opencl/schedule.h"

#include <stdlib.h>

#define STRIP_BYTES (BF_STRIP_BINS * sizeof(cl_float2))
#define STRIP_ITEMS (BF_STRIP_BINS / 2) // of the multiply, which takes bins in pairs
#define MEGABYTE 1e6

// A GPU's compute unit hides the wait for memory behind this many work-items.
#define ITEMS_PER_UNIT 1024U

// Filters go up in pieces of this many taps, each too short to hold up a stage that is playing.
#define UPLOAD_TAPS (1U << 18)

static uint32_t larger(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static uint32_t smaller(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static uint32_t windows_for(uint32_t steps)
{
    uint32_t windows = 1;
    while (windows * BF_BAND_STEPS < steps) {
        windows *= 2;
    }
    return windows;
}

static BfStatus check_room(const BfClStage* self, const BfClDevice* device, BfError* error)
{
    const BfSums shape = self->shape;
    const uint64_t spectra = shape.filter_spectra + (uint64_t)self->inputs * self->slots +
                             ((uint64_t)(shape.slices + 1) * shape.steps + 2) * shape.outputs;
    const uint64_t bytes = spectra * shape.block * sizeof(cl_float2);
    if (bytes > device->info.memory) {
        return BF_FAIL(error, BF_OVER_LIMIT, "the filter needs %.0f MB on %s, which has %.0f MB",
                       (double)bytes / MEGABYTE, device->info.name,
                       (double)device->info.memory / MEGABYTE);
    }
    return BF_OK;
}

static BfStatus upload_schedule(BfClStage* self, BfCommands* commands, const BfRuns* runs,
                                BfError* error)
{
    BfSums* shape = &self->shape;
    const uint32_t task_items = shape->block / BF_STRIP_BINS * shape->windows * STRIP_ITEMS;
    const uint32_t wanted_items = commands->device->info.compute_units * ITEMS_PER_UNIT;
    BfSchedule schedule;
    const BfStatus status =
        bf_schedule_init(&schedule, runs, shape->outputs, shape->steps == 1 ? BF_BAND_OUTPUTS : 1,
                         (wanted_items + task_items - 1) / task_items, error);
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

static BfStatus allocate(BfClStage* self, BfCommands* commands, BfError* error)
{
    const BfSums shape = self->shape;
    const uint64_t filter_bytes = larger(shape.filter_spectra, 1) * (uint64_t)STRIP_BYTES;
    const uint64_t delay_bytes = (uint64_t)self->inputs * self->slots * STRIP_BYTES;
    const uint64_t fitting = commands->device->largest_buffer /
                             (filter_bytes > delay_bytes ? filter_bytes : delay_bytes);
    const uint32_t strips = shape.block / BF_STRIP_BINS;
    uint32_t count = 1;
    while (count < strips && strips / count > fitting) {
        count *= 2;
    }
    self->shards = calloc(count, sizeof *self->shards);
    if (!self->shards) {
        return BF_FAIL_MEMORY(error);
    }
    self->shard_count = count;
    for (uint32_t s = 0; s < count; ++s) {
        BfShard* shard = &self->shards[s];
        shard->strips = strips / count;
        shard->first_strip = s * shard->strips;
        shard->filters = bf_commands_buffer(commands, shard->strips * filter_bytes, NULL);
        shard->delay_line = bf_commands_buffer(commands, shard->strips * delay_bytes, NULL);
    }

    const uint64_t step_bytes = (uint64_t)shape.outputs * shape.block * sizeof(cl_float2);
    self->sums = bf_commands_buffer(commands, step_bytes * shape.steps * shape.slices, NULL);
    self->spectra = bf_commands_buffer(commands, step_bytes * shape.steps, NULL);
    self->overlaps[0] = bf_commands_buffer(commands, step_bytes, NULL);
    self->overlaps[1] = bf_commands_buffer(commands, step_bytes, NULL);
    self->batch =
        bf_batch_new(commands, shape.block, larger(self->inputs, shape.outputs) * shape.steps);
    return BF_OK;
}

static BfRings in_shard(BfRings rings, const BfShard* shard)
{
    rings.first_strip = shard->first_strip;
    rings.strips = shard->strips;
    return rings;
}

static void transform_filters(const BfClStage* self, BfCommands* commands,
                              const BfResponse* response, const BfStage* stage, const BfRuns* runs)
{
    const uint32_t most = larger(smaller(UPLOAD_TAPS / stage->block, runs->piece_count), 1);
    const size_t piece_bytes = stage->block * sizeof(float);
    const BfStaging taps = bf_commands_staging(commands, (size_t)most * stage->block);
    cl_mem samples = bf_commands_buffer(commands, most * piece_bytes, NULL);
    BfBatch batch = bf_batch_new(commands, stage->block, most);

    for (uint32_t s = 0; s < runs->piece_count && commands->code == CL_SUCCESS; s += most) {
        batch.count = smaller(most, runs->piece_count - s);
        for (size_t k = 0; k < batch.count; ++k) {
            bf_piece_taps(response, stage, runs->pieces[s + k], taps.data + k * stage->block);
        }
        bf_commands_write(commands, samples, batch.count * piece_bytes, taps.data);
        bf_forward_begin(commands, batch, samples);
        const BfRings rings = {.rings = 1, .slots = runs->piece_count, .head = s, .steps = most};
        for (const BfShard* at = self->shards; at < self->shards + self->shard_count; ++at) {
            bf_forward_finish(commands, batch, samples, at->filters, in_shard(rings, at));
        }
    }
    bf_commands_finish(commands);
    bf_buffer_free(batch.between);
    bf_buffer_free(samples);
    bf_commands_free_staging(commands, taps);
}

BfStatus bf_cl_stage_init(BfClStage* self, BfCommands* commands, const BfResponse* response,
                          const BfStage* stage, BfError* error)
{
    *self = (BfClStage){
        .shape = {.block = stage->block,
                  .outputs = response->outputs,
                  .steps = stage->steps,
                  .windows = windows_for(stage->steps)},
        .inputs = response->inputs,
        .slots = larger(stage->partitions, 1) + stage->steps - 1,
    };
    BfRuns runs;
    BfStatus status = bf_runs_init(&runs, response, stage, error);
    self->shape.filter_spectra = runs.piece_count;
    status = status == BF_OK ? upload_schedule(self, commands, &runs, error) : status;
    status = status == BF_OK ? check_room(self, commands->device, error) : status;
    status = status == BF_OK ? allocate(self, commands, error) : status;
    if (status == BF_OK) {
        transform_filters(self, commands, response, stage, &runs);
        status = bf_commands_status(commands, error);
    }
    bf_runs_destroy(&runs);
    return status;
}

void bf_cl_stage_destroy(BfClStage* self)
{
    for (uint32_t s = 0; s < self->shard_count; ++s) {
        bf_buffer_free(self->shards[s].filters);
        bf_buffer_free(self->shards[s].delay_line);
    }
    free(self->shards);
    bf_buffer_free(self->batch.between);
    bf_buffer_free(self->terms);
    bf_buffer_free(self->first_term);
    bf_buffer_free(self->sums);
    bf_buffer_free(self->spectra);
    bf_buffer_free(self->overlaps[0]);
    bf_buffer_free(self->overlaps[1]);
}

static void multiply(const BfClStage* self, BfCommands* commands, const BfShard* shard,
                     BfRings rings, BfSums shape)
{
    const BfArgument arguments[] = {
        BF_BUFFER_ARGUMENT(shard->delay_line),
        BF_BUFFER_ARGUMENT(shard->filters),
        BF_BUFFER_ARGUMENT(self->sums),
        BF_BUFFER_ARGUMENT(self->terms),
        BF_BUFFER_ARGUMENT(self->first_term),
        BF_VALUE_ARGUMENT(rings),
        BF_VALUE_ARGUMENT(shape),
        {0},
    };
    const size_t items = (size_t)shape.slices * shard->strips * shape.windows * STRIP_ITEMS;
    bf_commands_launch(commands,
                       shape.steps == 1 ? BF_KERNEL_MULTIPLY_STEP : BF_KERNEL_MULTIPLY_STEPS, items,
                       self->bands, arguments);
}

void bf_cl_stage_run(const BfClStage* self, BfCommands* commands, uint64_t job, uint32_t history,
                     cl_mem input, cl_mem output)
{
    BfSums shape = self->shape;
    shape.history = smaller(history, self->slots);
    const BfRings rings = {
        .rings = self->inputs,
        .slots = self->slots,
        .head = (uint32_t)(job * shape.steps % self->slots),
        .steps = shape.steps,
    };
    BfBatch batch = self->batch;

    batch.count = self->inputs * shape.steps;
    bf_forward_begin(commands, batch, input);
    for (const BfShard* at = self->shards; at < self->shards + self->shard_count; ++at) {
        bf_forward_finish(commands, batch, input, at->delay_line, in_shard(rings, at));
        multiply(self, commands, at, in_shard(rings, at), shape);
    }

    batch.count = shape.outputs * shape.steps;
    const BfArgument arguments[] = {
        BF_BUFFER_ARGUMENT(self->sums),
        BF_BUFFER_ARGUMENT(self->spectra),
        BF_BUFFER_ARGUMENT(self->overlaps[job % 2]),
        BF_BUFFER_ARGUMENT(self->overlaps[1 - job % 2]),
        BF_VALUE_ARGUMENT(shape),
        {0},
    };
    bf_commands_launch(commands, BF_KERNEL_OVERLAP_ADD, (size_t)shape.steps * shape.block / 2,
                       shape.outputs, arguments);
    bf_inverse(commands, batch, self->spectra, output);
}
