#include "tests/support/random.h"

#include <stdlib.h>

uint64_t test_seed(void)
{
    const char* text = getenv("BINFOLD_SEED");
    return text ? strtoull(text, NULL, 10) : 1;
}

Random random_new(uint64_t salt)
{
    return (Random){test_seed() * 1000003 + salt * 7919};
}

// A 64-bit linear congruence, with its halves mixed so that near seeds part at once.
static uint32_t next(Random* random)
{
    random->state = random->state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    const uint64_t mixed = (random->state ^ random->state >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    return (uint32_t)(mixed >> 32);
}

uint32_t random_below(Random* random, uint32_t bound)
{
    return (uint32_t)((uint64_t)next(random) * bound >> 32);
}

float random_sample(Random* random)
{
    return (float)(next(random) / 2147483648.0 - 1.0);
}
