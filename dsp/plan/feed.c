#include "dsp/plan/feed.h"

#include <stddef.h>

static bool read_response(BfFeed* feed, uint32_t count, float* taps)
{
    for (size_t k = 0; k < count; ++k) {
        bf_piece_taps(&feed->response, &feed->stage, feed->pieces.pieces[feed->done++],
                      taps + k * feed->stage.block);
    }
    return true;
}

BfStatus bf_feed_init(BfFeed* feed, const BfResponse* response, const BfStage* stage, bool has_taps,
                      BfError* error)
{
    *feed = (BfFeed){.read = read_response, .response = *response, .stage = *stage};
    return has_taps ? bf_pieces_init(&feed->pieces, response, stage, error) : BF_OK;
}
