#include "helpers/opencl/schedule.h"

#include "dsp/base/limits.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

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
static void add_slice(BfSchedule* schedule, uint32_t first, uint32_t end)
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

BfStatus bf_schedule_init(BfSchedule* schedule, const BfRuns* runs, const BfStage* stage,
                          BfJobSize* size, const BfDeviceCosts* device, BfError* error)
{
    const uint32_t outputs = size->outputs;
    const uint32_t band_outputs = stage->steps == 1 ? BF_BAND_OUTPUTS : 1;
    const uint32_t bands = (outputs + band_outputs - 1) / band_outputs;
    *schedule = (BfSchedule){.bands = bands};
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
        bf_schedule_destroy(schedule);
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

void bf_schedule_destroy(BfSchedule* schedule)
{
    free(schedule->terms);
    free(schedule->first_term);
    *schedule = (BfSchedule){0};
}
