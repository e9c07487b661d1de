// The values of a text, line by line: first their shape, and then into channels.
#pragma once

#include "dsp/load/formats/preamble.h"
#include "dsp/load/sound.h"

// Blocks are parted by blank lines, comments and headings.
typedef struct {
    uint64_t values;
    uint64_t rows;
    uint64_t columns; // in the first row
    uint64_t widest;  // row
    uint64_t odd_row; // the first with another number of values, from 1; or 0
    uint64_t odd_columns;
    uint32_t odd_line;
    uint64_t continued_rows; // that end in a comma
    bool last_is_continued;
    uint64_t blocks;
    uint32_t second_block_line;
    uint64_t fewest_rows; // in a block
    uint64_t most_rows;
    uint64_t most_values;
} BfGridShape;

typedef enum {
    BF_GRID_IN_TURN, // each value goes to the next channel
    BF_GRID_BY_ROW,
    BF_GRID_BY_BLOCK,
} BfGridOrder;

typedef struct {
    BfLoader* loader;
    const BfPreamble* preamble;
    bool takes_headings; // between the taps
    bool decimal_commas; // found by bf_grid_measure()
    BfGridShape shape;
} BfGrid;

BfStatus bf_grid_measure(BfGrid* grid);

// Allocates `sound`. The size has room for all the values in that order.
BfStatus bf_grid_fill(const BfGrid* grid, BfGridOrder order, uint64_t channels, uint64_t frames,
                      BfSound* sound);
