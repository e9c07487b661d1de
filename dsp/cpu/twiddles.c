#include "dsp/cpu/twiddles.h"

#include "dsp/base/memory.h"

#include <math.h>

// Roots are given in clockwise turns: `turn` stands for e^(-2 pi i turn).

// Writes `count` powers of a root, from the first: real and imaginary parts `stride` floats apart.
static void put_powers(float* to, size_t stride, double turn, size_t count)
{
    const double re = cos(2 * M_PI * turn);
    const double im = -sin(2 * M_PI * turn);
    double power_re = re;
    double power_im = im;
    for (size_t k = 0; k < count; ++k) {
        to[2 * k * stride] = (float)power_re;
        to[(2 * k + 1) * stride] = (float)power_im;
        const double next_re = power_re * re - power_im * im;
        power_im = power_re * im + power_im * re;
        power_re = next_re;
    }
}

// Follows the shuffles of split_groups() and split_lanes(), to find which remainder each lane
// holds.
static void fill_leaf(float* to, uint32_t lanes, double turn)
{
    for (uint32_t lane = 0; lane < lanes; ++lane) {
        if (lanes == 4) {
            put_powers(to + lane, lanes, (turn + lane) / 16, 3);
        } else if (lanes == 8) {
            const uint32_t half = lane / 4;
            const uint32_t child = (lane & 2) + half;
            put_powers(to + lane, lanes, (turn + half) / 8, 1);
            put_powers(to + 2 * lanes + lane, lanes, ((turn + child) / 4 + (lane & 1)) / 8, 3);
        } else if (lanes == 16) {
            const uint32_t quarter = lane / 4;
            const double remainder = (turn + quarter) / 4;
            ((uint8_t*)(to + BF_LEAF_QUARTERS))[lane] = (uint8_t)quarter;
            put_powers(to + quarter, 4, remainder / 4, 3);
            put_powers(to + 2 * lanes + lane, lanes, (remainder + lane % 4) / 16, 3);
        }
    }
}

// `turn` is the node's r.
static void fill_node(BfTwiddles* twiddles, uint32_t lanes, size_t node, double turn)
{
    put_powers(twiddles->nodes + node * BF_NODE_FLOATS, 1, turn / 4, 3);
    if (node >= twiddles->first_leaf) {
        const size_t leaf = node - twiddles->first_leaf;
        fill_leaf(twiddles->leaves + leaf * BF_LEAF_FLOATS(lanes), lanes, turn);
        return;
    }
    for (uint32_t j = 0; j < 4; ++j) {
        fill_node(twiddles, lanes, 4 * node + j, (turn + j) / 4);
    }
}

bool bf_twiddles_init(BfTwiddles* twiddles, uint32_t block, uint32_t lanes, BfArena* arena)
{
    const uint32_t leaves = block / (4 * lanes);
    const uint32_t radix = leaves == 1 ? 1 : __builtin_ctz(leaves) % 2 ? 2 : 4;
    const uint32_t line = BF_CACHE_LINE / sizeof(float);
    const uint32_t node_floats = (2 * leaves * BF_NODE_FLOATS + line - 1) / line * line;
    const uint32_t floats = node_floats + leaves * BF_LEAF_FLOATS(lanes);
    float* nodes = bf_arena_floats(arena, floats);
    if (!nodes) {
        return false;
    }
    *twiddles = (BfTwiddles){block, radix, leaves, nodes, nodes + node_floats};
    const double minus_i = 0.25;
    put_powers(twiddles->nodes, 1, minus_i / radix, 3);
    for (uint32_t j = 0; j < radix; ++j) {
        fill_node(twiddles, lanes, radix + j, (minus_i + j) / radix);
    }
    return true;
}
