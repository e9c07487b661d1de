#include "dsp/filter/rank.h"

#include <stdlib.h>

static int compare_levels(const void* first, const void* second)
{
    return (*(const float*)first > *(const float*)second) -
           (*(const float*)first < *(const float*)second);
}

float bf_level_at_rank(float* levels, size_t count, size_t rank)
{
    qsort(levels, count, sizeof *levels, compare_levels);
    return levels[rank];
}
