#include "dsp/cpu/cells.h"

enum {
    PIECES_FOR_A_GAP = 16, // at least, if spectra are to lie by filter
    LARGE = 1 << 18,       // floats
    MANY_PATHS = 16,       // with fewer, the delay lines are streams enough
    // Streams begin this many floats after a whole page, and so fall into different cache sets.
    PAGE_FLOATS = 1024,
    STREAM_SKEW = PAGE_FLOATS / BF_TILE_LINES + BF_LINE_FLOATS,
};

BfCells bf_cells_of(const BfPieces* pieces, const BfResponse* response, uint32_t block,
                    const BfKernels* kernels)
{
    uint32_t partitions = 0;
    for (const BfPiece* piece = pieces->pieces; piece < pieces->pieces + pieces->count; ++piece) {
        partitions = piece->partition < partitions ? partitions : piece->partition + 1;
    }
    const size_t count = pieces->count;
    const size_t with_gaps = (size_t)partitions * response->fir_count;
    if (response->is_routed && with_gaps <= count + count / PIECES_FOR_A_GAP) {
        const BfStrides strides = {(size_t)partitions * BF_TILE_FLOATS, BF_LINE_FLOATS};
        return (BfCells){pieces, strides, block / BF_TILE_BINS * partitions, with_gaps * 2 * block};
    }
    const size_t floats = count * 2 * block;
    // Streams gain on a Zen 3 and lose on a Zen 5, whose vectors are whole lines.
    if (floats < LARGE || response->path_count < MANY_PATHS || kernels->lanes >= BF_LINE_FLOATS) {
        const BfStrides strides = {count * BF_TILE_FLOATS, BF_LINE_FLOATS};
        return (BfCells){pieces, strides, .floats = floats};
    }
    const size_t pages = (floats / BF_TILE_LINES + PAGE_FLOATS - 1) / PAGE_FLOATS;
    const BfStrides strides = {count * BF_LINE_FLOATS, pages * PAGE_FLOATS + STREAM_SKEW};
    return (BfCells){pieces, strides, .floats = BF_TILE_LINES * strides.line};
}
