// A YAML document as a tree in the loader's memory.
#pragma once

#include "dsp/load/loader.h"
#include "dsp/load/text/span.h"

typedef enum {
    BF_YAML_NULL,
    BF_YAML_SCALAR,
    BF_YAML_LIST,
    BF_YAML_MAP,
} BfYamlKind;

// An alias is a node of its own, which shares its anchor's children.
typedef struct BfYamlNode {
    BfYamlKind kind;
    uint32_t line;    // in a map, that of its key
    uint32_t count;   // of its children
    uint32_t values;  // itself and all below it, keys included
    const char* key;  // "" unless it is in a map
    const char* text; // "" for a list or a map
    const struct BfYamlNode* first;
    const struct BfYamlNode* next;
} BfYamlNode;

// Messages leave the line to whoever began the reading.
typedef struct {
    BfLoader* loader;
    uint32_t line; // that is being read, and after a failure the one at fault; or 0
} BfYaml;

// The limits on nesting and on size hold with every alias written out, so a walk needs none.
BfStatus bf_yaml_parse(BfYaml* yaml, BfSpan text, const BfYamlNode** root);

// The last value of that key. Null if it is missing or null, or if `map` is null or no map.
const BfYamlNode* bf_yaml_find(const BfYamlNode* map, const char* key);

// Whether that value is `text`.
bool bf_yaml_has(const BfYamlNode* map, const char* key, const char* text);

// Accepts null.
static inline const BfYamlNode* bf_yaml_first(const BfYamlNode* node)
{
    return node ? node->first : NULL;
}

// For "%.*s".
#define BF_YAML_SHOWN(text) bf_span_shown(bf_span_of(text)), (text)
