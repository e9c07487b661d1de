// Random numbers from a seed that can be replayed.
#pragma once

#include <stdint.h>

// BINFOLD_SEED from the environment, or a fixed default.
uint64_t test_seed(void);

typedef struct {
    uint64_t state;
} Random;

// A stream of its own for each `salt`, such as a loop test's index, under the suite's seed.
Random random_new(uint64_t salt);
uint32_t random_below(Random* random, uint32_t bound);
float random_sample(Random* random); // from -1 to 1
