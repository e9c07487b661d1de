#include "dsp/engine/footprint.h"

#include "dsp/base/arena.h"
#include "dsp/cpu/stage.h"
#include "dsp/cpu/twiddle_store.h"
#include "dsp/plan/costs.h"
#include "dsp/plan/runs.h"

BfStatus bf_engine_footprint(const BfResponse* response, const BfPlan* plan, uint64_t* bytes,
                             BfError* error)
{
    const BfDimensions dimensions = bf_dimensions_to_move(response, plan->reach);
    double total = (double)plan->memory;
    for (const BfStage* stage = plan->stages; stage < plan->stages + plan->stage_count; ++stage) {
        if (stage->place == BF_PLACE_DEVICE) {
            continue;
        }
        BfPieces pieces;
        BF_TRY(bf_pieces_init(&pieces, response, stage, error));
        const double block_bytes = sizeof(float) * (double)stage->block;
        total += 2 * block_bytes * pieces.count - bf_spectra_bytes(&dimensions, stage);
        bf_pieces_destroy(&pieces);
        // The plan allows an overlap for each step, and only each stretch has one.
        const uint32_t stretches = bf_stretches(stage, response->outputs, plan->workers + 1);
        total -= block_bytes * response->outputs * (stage->steps - stretches);
    }
    // A huge page is resident as a whole, and the last is half used on average.
    const bool is_tight = plan->block == 0 && !plan->workers;
    const bool shares_page = plan->stages->block <= BF_LARGEST_SHARING_BLOCK; // for its twiddles
    const double own = plan->memory > BF_MOST_SHARED ? total + BF_HUGE_PAGE / 2.0 : 0;
    *bytes =
        (uint64_t)(is_tight ? total : own + (shares_page || own == 0 ? (double)BF_HUGE_PAGE : 0));
    return BF_OK;
}
