// Finds the files that make one response together with a given file, by their names alone.
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

// Left and right, or LL, LR, RL and RR: the order in which a load wants them.
typedef struct {
    size_t count; // 2 or 4
    char paths[4][PATH_MAX];
} BfSiblings;

// True if the folder of `path` holds a whole set, whose names differ only in their sides:
// "Hall L.wav", "hall_left_48k.wav", "Hall.R.aif", "HallLR.wav", "Hall (L to R).wav". `path` is one
// of them. Nothing is read from the files.
bool bf_find_siblings(const char* path, BfSiblings* set);
