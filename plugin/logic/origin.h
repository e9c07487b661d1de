// Where a filter comes from, and how its files are found again. A host links each file into its
// project and gives us the link. That link breaks when the project moves, goes when old saves are
// cleared away, and becomes a copy, perhaps under another name, in an archive.
#pragma once

#include "plugin/parameters.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    char path[BF_TEXT_SIZE];     // as the host gave it
    char location[BF_TEXT_SIZE]; // where that led when it was last found; may be empty
} BfFilePlace;

// Another file that the filter needs: one that its config reads, or a member of its set.
typedef struct {
    char name[BF_TEXT_SIZE]; // what it is asked for by, which is the same on every machine
    BfFilePlace place;
} BfPart;

// A file or a preset; all zeros is neither.
typedef struct {
    bool is_preset; // whose name is `file.path`
    BfFilePlace file;
    BfFileSettings settings;
    BfPart* parts;
    size_t part_count;
} BfOrigin;

// Notes where the path leads now. If that is nowhere, the path becomes the location if there is a
// file at it, and otherwise the target of its links, which outlasts them.
void bf_file_place_update(BfFilePlace* place);

// The path if there is a file at it, and otherwise the location if there is one.
const char* bf_file_place_find(const BfFilePlace* place);

bool bf_file_place_is_missing(const BfFilePlace* place);

// bf_file_place_update() for each of its files.
void bf_origin_update(BfOrigin* origin);

// A new part at the end, all zeros. Null when out of memory.
BfPart* bf_origin_add_part(BfOrigin* origin);

// Null if there is none of that name.
const BfPart* bf_origin_find_part(const BfOrigin* origin, const char* name);

// Frees the parts, and leaves all zeros.
void bf_origin_clear(BfOrigin* origin);

// Clears `to`, and moves `from` there.
void bf_origin_move(BfOrigin* to, BfOrigin* from);
