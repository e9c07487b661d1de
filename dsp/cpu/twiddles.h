// The FFT's tree, and the roots of unity that it needs.
//
// A block of B samples is a polynomial, and its spectrum is that polynomial's values at the roots
// of x^B = -i. A node of the tree holds the remainder modulo x^n - r. With w^4 = r, a radix-4
// butterfly splits it into the remainders modulo x^(n/4) - w (-i)^j for j below 4, and all of a
// node's butterflies use the same w. The remainders of degree 0 are the bins, in the tree's order.
//
// The first split has radix 2 or 4, whichever leads to leaves of four vectors, or 1 for a lone
// leaf. Its children are nodes `radix` up to 2 * radix, and the children of node k are 4k up to 4k
// + 4. Inside a leaf the splits go on across lanes, with a root for each lane.
#pragma once

#include "dsp/base/arena.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t block;
    uint32_t radix;      // of the first split
    uint32_t first_leaf; // the node number of the first leaf, and so also how many there are
    // For each node: w, w^2 and w^3, real part first. The first split's are at node 0.
    float* nodes;
    // For each leaf, as vectors: with 8 lanes, the root of the radix-2 split between the halves of
    // a vector; with 16, w, w^2 and w^3 of the split between its quarters, as four floats each and
    // padded; then with 4 lanes or more, w, w^2 and w^3 of the last split.
    float* leaves;
} BfTwiddles;

#define BF_NODE_FLOATS 6U
// With 16 lanes, the padding has a byte for each lane: its quarter. A constant of the code's own
// would be one more page for a callback to wait for.
#define BF_LEAF_QUARTERS 24U
#define BF_LEAF_FLOATS(lanes) ((lanes) == 16 ? 128U : (lanes) == 8 ? 64U : (lanes) == 4 ? 24U : 0U)

// False when out of memory.
bool bf_twiddles_init(BfTwiddles* twiddles, uint32_t block, uint32_t lanes, BfArena* arena);
