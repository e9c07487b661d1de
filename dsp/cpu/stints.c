#include "dsp/cpu/stints.h"

#include "dsp/base/limits.h"

#include <stdlib.h>

BfPath* bf_paths_in_turn(const BfResponse* response, uint32_t partitions)
{
    const uint32_t count = response->path_count;
    BfPath* paths = calloc(2 * (size_t)count + 1, sizeof *paths);
    if (!paths) {
        return NULL;
    }
    // First by output, into the second half.
    BfPath* by_output = paths + count;
    uint32_t first[BF_MAX_CHANNELS + 2] = {0};
    for (uint32_t p = 0; p < count; ++p) {
        ++first[response->paths[p].output + 2];
    }
    for (uint32_t o = 0; o < response->outputs; ++o) {
        first[o + 2] += first[o + 1];
    }
    for (uint32_t p = 0; p < count; ++p) {
        by_output[first[response->paths[p].output + 1]++] = response->paths[p];
    }

    const uint32_t turn = (BF_MAX_RUN + partitions - 1) / partitions; // paths
    uint32_t placed = 0;
    for (uint32_t bundle = 0; bundle < response->outputs; bundle += BF_BUNDLE) {
        const uint32_t end =
            bundle + BF_BUNDLE < response->outputs ? bundle + BF_BUNDLE : response->outputs;
        for (uint32_t done = 0; placed < first[end]; done += turn) {
            for (uint32_t o = bundle; o < end; ++o) {
                const uint32_t from = first[o] + done;
                for (uint32_t p = from; p < from + turn && p < first[o + 1]; ++p) {
                    paths[placed++] = by_output[p];
                }
            }
        }
    }
    return paths;
}

typedef struct {
    BfStints* made;
    bool is_by_filter; // so each filter is a stream, and needs a stint that asks ahead in it
    uint32_t count;
    uint32_t output;   // of the last stint
    uint32_t products; // in the last stint
    bool is_regular;   // its runs are alike, with their inputs and their spectra in a row
} Tally;

static void add_run(Tally* tally, uint32_t index, uint32_t output)
{
    BfStints* made = tally->made;
    const BfRun run = made->runs[index];
    if (!tally->count || output != tally->output || tally->products >= BF_MAX_RUN ||
        (tally->is_by_filter && run.input != made->runs[index - 1].input)) {
        BfBundle* bundle = &made->bundles[output / BF_BUNDLE];
        const uint32_t bit = 1U << output % BF_BUNDLE;
        bundle->first_stint = tally->count - bundle->stint_count++;
        const BfRun* before =
            bundle->fed ? &made->runs[made->stints[tally->count - 1].first_run] : NULL;
        made->stints[tally->count++] =
            (BfStint){index, .output = output % BF_BUNDLE, .adds = bundle->fed & bit,
                      .has_new_input = !before || before->input != run.input ||
                                       before->partition != run.partition};
        bundle->fed |= bit;
        tally->output = output;
        tally->products = 0;
        tally->is_regular = true;
    }
    BfStint* stint = &made->stints[tally->count - 1];
    const uint32_t reach = run.partition + run.count;
    stint->reach = reach > stint->reach ? reach : stint->reach;
    const BfRun first = made->runs[stint->first_run];
    tally->is_regular &= run.input == first.input + stint->run_count &&
                         run.partition == first.partition && run.count == first.count &&
                         run.spectrum == first.spectrum + tally->products;
    ++stint->run_count;
    stint->is_grid = tally->is_regular && stint->run_count > first.count + 1;
    tally->products += run.count;
}

bool bf_stints_init(BfStints* stints, const BfResponse* response, const BfCells* cells,
                    uint32_t first_partition, BfArena* arena)
{
    const BfPieces* pieces = cells->pieces;
    BfRuns runs = {0};
    for (uint32_t p = 0; p < response->path_count; ++p) {
        bf_runs_add(&runs, response->paths[p], pieces);
    }
    *stints = (BfStints){
        .runs = bf_arena_take(arena, runs.run_count, sizeof(BfRun)),
        .stints = bf_arena_take(arena, runs.run_count, sizeof(BfStint)),
        .bundles = bf_arena_take(arena, response->outputs / BF_BUNDLE + 1, sizeof(BfBundle)),
        .run_count = runs.run_count,
        .products = runs.products,
    };
    if (!stints->runs || !stints->stints || !stints->bundles) {
        return false;
    }
    runs = (BfRuns){.runs = stints->runs};
    Tally tally = {.made = stints, .is_by_filter = cells->filter_cells};
    for (uint32_t p = 0, r = 0; p < response->path_count; ++p) {
        for (bf_runs_add(&runs, response->paths[p], pieces); r < runs.run_count; ++r) {
            stints->runs[r].partition += first_partition;
            stints->runs[r].spectrum = bf_cell_of(cells, stints->runs[r].spectrum);
            add_run(&tally, r, response->paths[p].output);
        }
    }
    return true;
}
