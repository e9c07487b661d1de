#include "dsp/load/recipes.h"

#include <stdlib.h>
#include <string.h>

typedef enum {
    UNSEEN,
    OPEN,
    DONE,
} Progress;

// A path with terms. The walk through copies keeps its stack here, since a chain may be 65,536
// long.
typedef struct Node {
    const BfEntry* entries;
    uint32_t path;
    Progress progress;
    struct Node* twin; // the first node with equal terms
    struct Node* caller;
    const BfEntry* unvisited;
} Node;

typedef struct {
    BfLoader* loader;
    BfRecipes* recipes;
    Node* nodes;
    uint32_t* node_of_path; // counted from 1
} Walk;

static uint32_t path_index(const BfRecipes* recipes, uint32_t input, uint32_t output)
{
    return input * recipes->outputs + output;
}

uint32_t bf_recipe_of_path(const BfRecipes* recipes, uint32_t input, uint32_t output)
{
    return recipes->of_path[path_index(recipes, input, output)] -
           1; // so that zeroed memory means none
}

static int compare_terms(const BfTerm* a, const BfTerm* b)
{
    uint64_t keys[2][10];
    for (size_t side = 0; side < 2; ++side) {
        const BfTerm* term = side ? b : a;
        uint64_t key[10] = {0,
                            (uintptr_t)term->taps,
                            term->kind,
                            term->rate,
                            term->delay,
                            term->length,
                            term->latency,
                            term->hilbert_length,
                            term->from_input,
                            term->from_output};
        memcpy(key, &term->gain, sizeof term->gain);
        memcpy(keys[side], key, sizeof key);
    }
    return memcmp(keys[0], keys[1], sizeof keys[0]);
}

static int compare_nodes(const void* first, const void* second)
{
    const BfEntry* a = ((const Node*)first)->entries;
    const BfEntry* b = ((const Node*)second)->entries;
    for (; a && b; a = a->next, b = b->next) {
        const int order = compare_terms(&a->term, &b->term);
        if (order) {
            return order;
        }
    }
    return (a != NULL) - (b != NULL);
}

static void find_twins(Walk* walk, const BfMatrix* matrix)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < BF_MAX_CHANNELS; ++i) {
        for (uint32_t o = 0; matrix->rows[i] && o < BF_MAX_CHANNELS; ++o) {
            if (matrix->rows[i][o]) {
                walk->nodes[count++] =
                    (Node){.entries = matrix->rows[i][o], .path = path_index(walk->recipes, i, o)};
            }
        }
    }
    qsort(walk->nodes, count, sizeof *walk->nodes, compare_nodes);
    for (uint32_t n = 0; n < count; ++n) {
        Node* node = &walk->nodes[n];
        node->twin = n && compare_nodes(node - 1, node) == 0 ? node[-1].twin : node;
        walk->node_of_path[node->path] = n + 1;
    }
}

// Null for an empty path.
static Node* node_at(const Walk* walk, uint32_t input, uint32_t output)
{
    const uint32_t number = walk->node_of_path[path_index(walk->recipes, input, output)];
    return number ? walk->nodes[number - 1].twin : NULL;
}

static Node* copied_by(const Walk* walk, const BfEntry* entry)
{
    const BfTerm* term = &entry->term;
    return term->kind == BF_TERM_COPY ? node_at(walk, term->from_input, term->from_output) : NULL;
}

static void close_node(const Walk* walk, Node* node)
{
    BfRecipes* recipes = walk->recipes;
    node->progress = DONE;
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): only paths with entries have nodes
    if (node->entries->term.kind == BF_TERM_COPY && !node->entries->next) {
        const Node* source = copied_by(walk, node->entries);
        recipes->of_path[node->path] = source ? recipes->of_path[source->path] : 0;
    } else {
        recipes->entries[recipes->count++] = node->entries;
        recipes->of_path[node->path] = recipes->count;
    }
}

static BfStatus visit(const Walk* walk, Node* node)
{
    while (node && node->progress != DONE) {
        if (node->progress == UNSEEN) {
            node->progress = OPEN;
            node->unvisited = node->entries;
        }
        const BfEntry* entry = node->unvisited;
        if (!entry) {
            close_node(walk, node);
            node = node->caller;
            continue;
        }
        node->unvisited = entry->next;
        Node* source = copied_by(walk, entry);
        if (source && source->progress == OPEN) {
            return BF_FAIL(walk->loader->error, BF_BAD_FILE,
                           "the copy on line %u leads back to its own path", entry->line);
        }
        if (source && source->progress == UNSEEN) {
            source->caller = node;
            node = source;
        }
    }
    return BF_OK;
}

BfStatus bf_recipes_find(BfLoader* loader, const BfMatrix* matrix, BfRecipes* recipes)
{
    Walk walk = {.loader = loader, .recipes = recipes};
    *recipes =
        (BfRecipes){.outputs = matrix->outputs > matrix->written_outputs ? matrix->outputs
                                                                         : matrix->written_outputs};
    const uint32_t inputs =
        matrix->inputs > matrix->written_inputs ? matrix->inputs : matrix->written_inputs;
    const uint32_t all_paths = inputs * recipes->outputs;
    recipes->entries = bf_loader_take(loader, matrix->path_count, sizeof(BfEntry*));
    recipes->of_path = bf_loader_take(loader, all_paths, sizeof *recipes->of_path);
    walk.nodes = bf_loader_take(loader, matrix->path_count, sizeof *walk.nodes);
    walk.node_of_path = bf_loader_take(loader, all_paths, sizeof *walk.node_of_path);
    if (!recipes->entries || !recipes->of_path || !walk.nodes || !walk.node_of_path) {
        return loader->refusal;
    }
    find_twins(&walk, matrix);
    for (uint32_t p = 0; p < matrix->inputs * matrix->outputs; ++p) {
        const BfStatus status =
            visit(&walk, node_at(&walk, p / matrix->outputs, p % matrix->outputs));
        if (status != BF_OK) {
            return status;
        }
    }
    for (uint32_t n = 0; n < matrix->path_count; ++n) {
        recipes->of_path[walk.nodes[n].path] = recipes->of_path[walk.nodes[n].twin->path];
    }
    return BF_OK;
}
