// A map from 64-bit hashes to numbers. It lies in a file, so that a list of any length takes no
// more of the process's memory.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Start with an empty `file`, and the rest zero.
typedef struct {
    int file;
    uint32_t level; // of the table that is being filled
    uint64_t filled;
    int failure; // the first errno; from then on nothing is found
} CliRegistry;

// 0 if the key is not there.
uint64_t cli_registry_find(CliRegistry* registry, uint64_t key);

// `number` is not 0. A key that is there keeps its number.
void cli_registry_add(CliRegistry* registry, uint64_t key, uint64_t number);
