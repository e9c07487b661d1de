#include "dsp/spatial/harmonics.h"

#include <math.h>

#define NEWTON_STEPS 8

uint32_t bf_order_of(uint32_t harmonic)
{
    uint32_t order = 0;
    while ((order + 1) * (order + 1) <= harmonic) {
        ++order;
    }
    return order;
}

bool bf_is_whole_order(uint32_t count)
{
    return count >= 1 && count <= BF_MAX_HARMONICS && bf_order_of(count) != bf_order_of(count - 1);
}

bool bf_is_sideways(uint32_t harmonic)
{
    const uint32_t order = bf_order_of(harmonic);
    return harmonic < order * (order + 1);
}

// Schmidt's recurrence in the order n, for each degree m. The powers of x + iy carry the azimuth
// and the cosine of the elevation, so the poles need no care.
void bf_harmonics(BfVector direction, uint32_t count, double* values)
{
    double cosine = 1;
    double sine = 0;
    double diagonal = 1;
    for (uint32_t m = 0; m * m < count; ++m) {
        diagonal *= m > 1 ? sqrt((2.0 * m - 1) / (2.0 * m)) : 1;
        double before = 0;
        double legendre = diagonal;
        for (uint32_t n = m; n * n < count; ++n) {
            values[n * (n + 1) - m] = legendre * sine;
            values[n * (n + 1) + m] = legendre * cosine;
            const double next =
                ((2 * n + 1) * direction.z * legendre - sqrt(n * n - m * m) * before) /
                sqrt((n + 1) * (n + 1) - m * m);
            before = legendre;
            legendre = next;
        }
        const double turned = cosine * direction.x - sine * direction.y;
        sine = sine * direction.x + cosine * direction.y;
        cosine = turned;
    }
}

// Gauss's rule: the rings lie at the roots of a Legendre polynomial.
void bf_sphere_points(uint32_t rings, BfSpherePoint* points)
{
    for (uint32_t ring = 0; ring < rings; ++ring) {
        double z = cos(M_PI * (ring + 0.75) / (rings + 0.5));
        double slope = 1;
        for (int step = 0; step < NEWTON_STEPS; ++step) {
            double before = 0;
            double value = 1;
            for (uint32_t n = 0; n < rings; ++n) {
                const double next = ((2 * n + 1) * z * value - n * before) / (n + 1);
                before = value;
                value = next;
            }
            slope = rings * (z * value - before) / (z * z - 1);
            z -= value / slope;
        }
        const double weight = 1 / ((1 - z * z) * slope * slope * 2 * rings);
        for (uint32_t p = 0; p < 2 * rings; ++p) {
            *points++ =
                (BfSpherePoint){bf_direction(180.0 * p / rings, asin(z) * 180 / M_PI), weight};
        }
    }
}
