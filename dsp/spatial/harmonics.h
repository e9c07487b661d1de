// Real spherical harmonics as ambiX has them: in ACN order, at SN3D levels.
#pragma once

#include "dsp/base/head.h"

#include <stdbool.h>

#define BF_MAX_ORDER 5U
#define BF_MAX_HARMONICS 36U

// The order that the harmonic of this index belongs to.
BF_REALTIME uint32_t bf_order_of(uint32_t harmonic);

// Whether `count` harmonics make up an order from 0 to BF_MAX_ORDER.
bool bf_is_whole_order(uint32_t count);

// Whether the harmonic changes its sign when left and right are swapped.
bool bf_is_sideways(uint32_t harmonic);

// The first `count`, which make up an order, in a direction of unit length.
BF_REALTIME void bf_harmonics(BfVector direction, uint32_t count, double* values);

typedef struct {
    BfVector direction;
    double weight;
} BfSpherePoint;

#define BF_SPHERE_POINTS(rings) (2 * (rings) * (rings))

// Fills in points whose weighted sum is the exact mean over the sphere of a product of two
// harmonics, if both are of an order below `rings`.
void bf_sphere_points(uint32_t rings, BfSpherePoint* points);
