// Where a tier's filter spectra lie, so that the multiply reads them in a few long streams.
//
//   [tile][piece][line]               as a rule
//   [line][tile][piece]               for a large matrix without AVX-512: four streams are faster
//   [filter][tile][partition][line]   for a turning head, which plays a few filters of many
#pragma once

#include "dsp/cpu/kernels.h"

typedef struct {
    const BfPieces* pieces;
    BfStrides strides;     // within a spectrum
    uint32_t filter_cells; // from one filter to the next in the last way, and otherwise 0
    size_t floats;         // in all
} BfCells;

BfCells bf_cells_of(const BfPieces* pieces, const BfResponse* response, uint32_t block,
                    const BfKernels* kernels);

// Where the spectrum of a piece begins. The next partition has the next cell.
static inline uint32_t bf_cell_of(const BfCells* cells, uint32_t index)
{
    const BfPiece piece = cells->pieces->pieces[index];
    return cells->filter_cells ? piece.filter * cells->filter_cells + piece.partition : index;
}
