// Medians and other ranks among levels.
#pragma once

#include <stddef.h>

// The level that has `rank` of the others before it, from the lowest up. It leaves them sorted.
float bf_level_at_rank(float* levels, size_t count, size_t rank);
