// Takes the values of one YAML map by their keys. A key that nobody asked for is a fault, so the
// code that reads a map is also the list of what it may hold. A null counts as a missing key.
#pragma once

#include "dsp/load/camilla/tree.h"

#include <math.h>

#define BF_NEEDED NAN // in place of the value that a missing key has

typedef struct {
    BfYaml* yaml;
    const BfYamlNode* map; // or null, for an empty one
    uint64_t taken;        // a bit for each entry
    BfStatus status;       // the first failure; values after it mean nothing
    bool lacks_key;        // that failure may only be the other half of a misspelling
} BfKeys;

// `map` may be null.
BfKeys bf_keys_open(BfYaml* yaml, const BfYamlNode* map);

// Refuses keys that are left over or come twice, and gives the status. A description is neither.
BfStatus bf_keys_close(BfKeys* keys);

// Records a fault at `node`, or with null at the map, unless there is one already.
void bf_keys_refuse(BfKeys* keys, const BfYamlNode* node, const char* format, ...)
    __attribute__((format(printf, 3, 4)));

// Passes over keys, which have spaces between them.
void bf_keys_skip(BfKeys* keys, const char* names);

// Null if it is missing, or of another kind.
const BfYamlNode* bf_keys_node(BfKeys* keys, const char* key, BfYamlKind kind, bool is_needed);

// After a fault these give `least`.
double bf_keys_number(BfKeys* keys, const char* key, double usual, double least, double most);
uint32_t bf_keys_count(BfKeys* keys, const char* key, double usual, uint32_t least, uint32_t most);

// The same for an item of one of the map's lists.
double bf_keys_item(BfKeys* keys, const BfYamlNode* item, double least, double most);

// A channel among `width`, counted from 0.
uint32_t bf_keys_channel(BfKeys* keys, const BfYamlNode* node, uint32_t width);

bool bf_keys_flag(BfKeys* keys, const char* key);

// The row of a table whose first member, a string, is the key's value. It is the first row after a
// fault, and for a missing key that is not needed.
const void* bf_keys_choose(BfKeys* keys, const char* key, bool is_needed, const void* rows,
                           size_t count, size_t size);
#define BF_KEYS_ROW(keys, key, is_needed, rows)                                                    \
    bf_keys_choose(keys, key, is_needed, rows, sizeof(rows) / sizeof *(rows), sizeof *(rows))
