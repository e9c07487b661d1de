#include "helpers/opencl/set.h"

#include "dsp/base/limits.h"
#include "dsp/base/status.h"
#include "dsp/plan/bursts.h"
#include "dsp/plan/runs.h"
#include "helpers/opencl/staging.h"
#include "helpers/opencl/transform.h"
#include "kernels/arguments.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define MEGABYTE 1e6

// Filters go up this many taps at a time, which is too short to hold up a stage that is playing.
#define UPLOAD_TAPS (1U << 18)

// --- A stage's products, dealt out to the work-items of kernels/multiply.cl. No OpenCL is called
// here.

// Outputs are grouped in bands, and each band's terms are cut into the same number of slices.
typedef struct {
    BfProduct* terms;
    uint32_t* first_term; // for each band, for each of its slices; then the number of terms
    uint32_t term_count;
    uint32_t bands;
    BfJobCut cut;
} Schedule;

static int compare_cells(const void* left, const void* right)
{
    const BfProduct* a = left;
    const BfProduct* b = right;
    if (a->input != b->input) {
        return a->input < b->input ? -1 : 1;
    }
    return (a->partition > b->partition) - (a->partition < b->partition);
}

// Writes a cell, which is a term of one partition, for each product of outputs [first, end).
static uint32_t list_products(const BfRuns* runs, uint32_t first, uint32_t end, BfProduct* cells)
{
    uint32_t count = 0;
    for (uint32_t output = first; output < end; ++output) {
        for (uint32_t r = runs->first_run[output]; r < runs->first_run[output + 1]; ++r) {
            const BfRun run = runs->runs[r];
            for (uint32_t k = 0; k < run.count; ++k, ++count) {
                cells[count] = (BfProduct){run.input, run.partition + k, .count = 1};
                memset(cells[count].spectra, 0xff, sizeof cells[count].spectra);
                cells[count].spectra[output - first] = run.spectrum + k;
            }
        }
    }
    return count;
}

// Makes one cell of those that read the same input spectrum. Returns how many are left.
static uint32_t share_inputs(BfProduct* cells, uint32_t count)
{
    qsort(cells, count, sizeof *cells, compare_cells);
    uint32_t kept = 0;
    for (uint32_t c = 0; c < count; ++c) {
        if (kept == 0 || compare_cells(&cells[kept - 1], &cells[c]) != 0) {
            cells[kept++] = cells[c];
            continue;
        }
        for (uint32_t j = 0; j < BF_BAND_OUTPUTS; ++j) {
            if (cells[c].spectra[j] != BF_NO_SPECTRUM) {
                cells[kept - 1].spectra[j] = cells[c].spectra[j];
            }
        }
    }
    return kept;
}

static bool continues(const BfProduct* term, const BfProduct* cell)
{
    bool result = !term->ends_sum && cell->input == term->input &&
                  cell->partition == term->partition + term->count;
    for (uint32_t j = 0; j < BF_BAND_OUTPUTS; ++j) {
        const uint32_t first = term->spectra[j];
        result &= cell->spectra[j] == (first == BF_NO_SPECTRUM ? first : first + term->count);
    }
    return result;
}

// Joins cells [first, end) into terms. These overwrite the cells, which they never get ahead of.
static void add_slice(Schedule* schedule, uint32_t first, uint32_t end)
{
    BfProduct* term = NULL;
    for (uint32_t c = first; c < end; ++c) {
        const BfProduct cell = schedule->terms[c];
        if (term && continues(term, &cell)) {
            ++term->count;
        } else {
            term = &schedule->terms[schedule->term_count++];
            *term = cell;
        }
        term->ends_sum = (c - first + 1) % BF_MAX_RUN == 0 || c + 1 == end;
    }
}

// Accepts a zeroed or failed `schedule`.
static void schedule_destroy(Schedule* schedule)
{
    free(schedule->terms);
    free(schedule->first_term);
    *schedule = (Schedule){0};
}

// `size` comes with its channels, and gets the counts of `runs`.
static BfStatus schedule_init(Schedule* schedule, const BfRuns* runs, const BfStage* stage,
                              BfJobSize* size, const BfDeviceCosts* device, BfError* error)
{
    const uint32_t outputs = size->outputs;
    const uint32_t band_outputs = stage->steps == 1 ? BF_BAND_OUTPUTS : 1;
    const uint32_t bands = (outputs + band_outputs - 1) / band_outputs;
    *schedule = (Schedule){.bands = bands};
    if (runs->products >= UINT32_MAX) {
        return BF_FAIL(error, BF_OVER_LIMIT, "the filter has too many partitions for a device");
    }
    // One to spare, so that a stage with no products still has a table to upload.
    schedule->terms = calloc((size_t)runs->products + 1, sizeof(BfProduct));
    if (!schedule->terms) {
        return BF_FAIL_MEMORY(error);
    }

    uint32_t first_cell[BF_MAX_CHANNELS + 1] = {0};
    for (uint32_t band = 0; band < bands; ++band) {
        const uint32_t first = band * band_outputs;
        const uint32_t end = first + band_outputs < outputs ? first + band_outputs : outputs;
        BfProduct* cells = schedule->terms + first_cell[band];
        first_cell[band + 1] =
            first_cell[band] + share_inputs(cells, list_products(runs, first, end, cells));
        size->band_reads = fmax(size->band_reads, first_cell[band + 1] - first_cell[band]);
    }
    size->products = (double)runs->products;
    size->reads = first_cell[bands];
    schedule->cut = bf_cut_job(size, stage, device);

    const uint32_t slices = schedule->cut.slices;
    schedule->first_term = calloc((size_t)bands * slices + 1, sizeof(uint32_t));
    if (!schedule->first_term) {
        schedule_destroy(schedule);
        return BF_FAIL_MEMORY(error);
    }
    for (uint32_t band = 0; band < bands; ++band) {
        const uint64_t cells = first_cell[band + 1] - first_cell[band];
        for (uint32_t slice = 0; slice < slices; ++slice) {
            add_slice(schedule, first_cell[band] + (uint32_t)(cells * slice / slices),
                      first_cell[band] + (uint32_t)(cells * (slice + 1) / slices));
            schedule->first_term[band * slices + slice + 1] = schedule->term_count;
        }
    }
    return BF_OK;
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

static BfStatus upload_schedule(BfClSet* self, BfCommands* commands, const BfFeed* feed,
                                BfError* error)
{
    BfJobSize size = {.inputs = feed->response.inputs, .outputs = feed->response.outputs};
    BfRuns runs;
    Schedule schedule;
    BfStatus status =
        bf_runs_init(&runs, &feed->response,
                     self->spectra->users > 1 ? &self->spectra->pieces : &feed->pieces, error);
    if (status == BF_OK) {
        status = schedule_init(&schedule, &runs, &feed->stage, &size, &commands->device->base.costs,
                               error);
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
    schedule_destroy(&schedule);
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
    BF_TRY(upload_schedule(self, commands, feed, error));
    BF_TRY(check_room(layout, self->shape, commands->device, error));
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
