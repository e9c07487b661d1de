#include "dsp/player/makeup.h"

#include "dsp/base/limits.h"
#include "dsp/filter/energies.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Bands are even on the scale of log(bf_warp()). These two make the sum good to 1e-6 even where the
// steepest cut falls fastest. A first and a last band take all that lies MARGIN past any corner.
#define BANDS_PER_UNIT 16.0
#define NODES 8U // in a band: Chebyshev's
#define MARGIN 0.75

#define MOST_GAIN 1e5
#define BATCH 256U // nodes at a time on the audio thread

struct BfMakeup {
    uint32_t rate;
    uint32_t outputs;
    uint32_t node_count;
    double energy; // of the loudest output, uncut
    double rows[]; // each node's bf_warp(), and then its weight for each output
};

static double lowest_edge(uint32_t rate)
{
    return log(bf_warp(BF_LOWEST_TONE_HZ, rate)) - MARGIN;
}

static uint32_t count_bands(uint32_t rate)
{
    const double highest = log(bf_warp(BF_HIGHEST_TONE * rate, rate)) + MARGIN;
    return (uint32_t)ceil((highest - lowest_edge(rate)) * BANDS_PER_UNIT) + 2;
}

// Where a band starts, as a share of the rate.
static double edge_of(const BfMakeup* makeup, uint32_t band)
{
    if (band == 0 || band * NODES == makeup->node_count) {
        return band ? 0.5 : 0;
    }
    return atan(exp(lowest_edge(makeup->rate) + (band - 1) / BANDS_PER_UNIT)) / M_PI;
}

// Chebyshev's polynomial of this degree at a node. With degree 1, the node's place from -1 to 1.
static double chebyshev_at(uint32_t degree, uint32_t node)
{
    return cos(degree * M_PI * (node + 0.5) / NODES);
}

static void place_nodes(BfMakeup* makeup)
{
    for (uint32_t n = 0; n < makeup->node_count; ++n) {
        const double from = edge_of(makeup, n / NODES);
        const double to = edge_of(makeup, n / NODES + 1);
        makeup->rows[n] = bf_warp(from + (to - from) * (1 + chebyshev_at(1, n % NODES)) / 2, 1);
    }
}

// Adds to each band's moments: the sums of its energies times each of Chebyshev's polynomials.
static void add_row(const BfMakeup* makeup, BfEnergyRow row, double* moments)
{
    size_t k = 0;
    double to = 0;
    for (uint32_t band = 0; band * NODES < makeup->node_count; ++band) {
        const double from = to;
        to = edge_of(makeup, band + 1) / row.spacing;
        for (; k < row.count && k <= (size_t)to; ++k) {
            const double x = 2 * ((double)k - from) / (to - from) - 1;
            double term = row.values[k];
            double before = term * x;
            for (uint32_t degree = 0; degree < NODES; ++degree) {
                moments[band * NODES + degree] += term;
                const double next = 2 * x * term - before;
                before = term;
                term = next;
            }
        }
    }
}

// Adds each filter's moments to the row of every output that it reaches.
static BfStatus add_moments(BfMakeup* makeup, const BfResponse* response, BfError* error)
{
    const uint32_t count = makeup->node_count;
    BfEnergies energies;
    const BfStatus status =
        bf_energies_init(&energies, bf_response_length(response), response->rate, error);
    double* moments = makeup->rows; // free until the nodes are placed
    for (uint32_t f = 0; status == BF_OK && f < response->fir_count; ++f) {
        bool is_taken = false;
        for (uint32_t p = 0; p < response->path_count; ++p) {
            if (response->paths[p].fir != f) {
                continue;
            }
            if (!is_taken) {
                bf_energies_take(&energies, &response->firs[f]);
                memset(moments, 0, count * sizeof *moments);
                add_row(makeup, energies.bass, moments);
                add_row(makeup, energies.rest, moments);
                is_taken = true;
            }
            double* row = makeup->rows + (size_t)(1 + response->paths[p].output) * count;
            for (uint32_t n = 0; n < count; ++n) {
                row[n] += moments[n];
            }
        }
    }
    bf_energies_destroy(&energies);
    return status;
}

static void turn_moments_to_weights(BfMakeup* makeup)
{
    double shares[NODES][NODES];
    for (uint32_t n = 0; n < NODES * NODES; ++n) {
        const uint32_t degree = n % NODES;
        shares[n / NODES][degree] = (degree ? 2 : 1) * chebyshev_at(degree, n / NODES) / NODES;
    }
    for (uint32_t o = 0; o < makeup->outputs; ++o) {
        double* row = makeup->rows + (size_t)(1 + o) * makeup->node_count;
        double energy = 0;
        for (double* band = row; band < row + makeup->node_count; band += NODES) {
            double weights[NODES] = {0};
            for (uint32_t n = 0; n < NODES * NODES; ++n) {
                weights[n / NODES] += shares[n / NODES][n % NODES] * band[n % NODES];
            }
            energy += band[0];
            memcpy(band, weights, sizeof weights);
        }
        makeup->energy = fmax(makeup->energy, energy);
    }
}

BfStatus bf_makeup_new(const BfResponse* response, BfMakeup** makeup, BfError* error)
{
    *makeup = NULL;
    const uint32_t count = count_bands(response->rate) * NODES;
    BfMakeup* made =
        calloc(1, sizeof *made + (size_t)(1 + response->outputs) * count * sizeof(double));
    if (!made) {
        return BF_FAIL_MEMORY(error);
    }
    made->rate = response->rate;
    made->outputs = response->outputs;
    made->node_count = count;
    const BfStatus status = add_moments(made, response, error);
    if (status != BF_OK) {
        free(made);
        return status;
    }
    turn_moments_to_weights(made);
    place_nodes(made);
    *makeup = made;
    return BF_OK;
}

// `count` is a multiple of NODES. Separate sums let it be vectorised.
static double weigh(const double* weights, const double* powers, uint32_t count)
{
    double sums[NODES] = {0};
    for (size_t band = 0; band < count; band += NODES) {
        for (size_t n = 0; n < NODES; ++n) {
            sums[n] += weights[band + n] * powers[band + n];
        }
    }
    double sum = 0;
    for (uint32_t n = 0; n < NODES; ++n) {
        sum += sums[n];
    }
    return sum;
}

double bf_makeup_gain(const BfMakeup* makeup, BfCuts cuts)
{
    if (cuts.high_hz > 0 && cuts.low_hz > cuts.high_hz) {
        cuts.low_hz = cuts.high_hz = sqrt(cuts.low_hz * cuts.high_hz);
    }
    const uint32_t all = makeup->node_count;
    double energies[BF_MAX_CHANNELS] = {0};
    for (uint32_t first = 0; first < all; first += BATCH) {
        const uint32_t count = all - first < BATCH ? all - first : BATCH;
        double powers[BATCH];
        bf_cut_powers(&cuts, makeup->rate, makeup->rows + first, count, powers);
        for (uint32_t o = 0; o < makeup->outputs; ++o) {
            energies[o] += weigh(makeup->rows + (size_t)(1 + o) * all + first, powers, count);
        }
    }
    double loudest = makeup->energy / (MOST_GAIN * MOST_GAIN);
    for (uint32_t o = 0; o < makeup->outputs; ++o) {
        loudest = fmax(loudest, energies[o]);
    }
    return loudest > 0 ? sqrt(makeup->energy / loudest) : 1;
}
