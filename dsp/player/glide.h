// A value on its way to a target. It follows a cubic that arrives at rest, and exactly, and a new
// target bends the path with no jump in value or in speed.
#pragma once

#include <stdint.h>

typedef struct {
    double target;
    double square; // what is still to go is square * left^2 + cube * left^3
    double cube;
    uint32_t left;
} BfGlide;

// The value `ahead` steps from now.
static inline double bf_glide_at(const BfGlide* glide, uint32_t ahead)
{
    const double left = glide->left > ahead ? glide->left - ahead : 0;
    return glide->target + left * left * (glide->square + left * glide->cube);
}

static inline void bf_glide_to(BfGlide* glide, double target, uint32_t steps)
{
    if (target == glide->target) {
        return;
    }
    const double left = glide->left;
    const double all = steps;
    const double way = bf_glide_at(glide, 0) - target;
    const double run = all * left * (2 * glide->square + 3 * left * glide->cube);
    *glide = (BfGlide){target, (3 * way - run) / (all * all), (run - 2 * way) / (all * all * all),
                       steps};
}

static inline void bf_glide_advance(BfGlide* glide, uint32_t steps)
{
    glide->left -= glide->left < steps ? glide->left : steps;
}
