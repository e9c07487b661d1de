// The distinct filters that a matrix needs, in an order in which they can be made.
#pragma once

#include "dsp/load/matrix.h"

typedef struct {
    const BfEntry** entries; // for each filter; a filter comes after all that it copies
    uint32_t count;
    uint32_t* of_path; // see bf_recipe_of_path()
    uint32_t outputs;  // in a row of `of_path`
} BfRecipes;

#define BF_NO_RECIPE UINT32_MAX

// Paths with equal terms, and a path that is only a copy, share one recipe. Fails on copies that
// go round in a circle.
BfStatus bf_recipes_find(BfLoader* loader, const BfMatrix* matrix, BfRecipes* recipes);

// For a path that is heard or copied: its index in `entries`, or BF_NO_RECIPE if it is empty.
uint32_t bf_recipe_of_path(const BfRecipes* recipes, uint32_t input, uint32_t output);
