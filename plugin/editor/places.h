// The folders that all editors share: the favourites, and where a file was last chosen. A thread
// reads and writes them, for the reason that folder.h gives. Nothing here waits for it.
#pragma once

#include "plugin/editor/folder.h"

typedef enum {
    BF_ERRAND_READ,
    BF_ERRAND_MARK,
    BF_ERRAND_UNMARK,
    BF_ERRAND_SET_LAST,
} BfErrand;

// Entries are named by their whole paths, as bf_tidy_path() leaves them.
typedef struct {
    BfListing favourites; // its failure is that of a mark which could not be saved
    BfListing last;       // one entry, or none
} BfRemembered;

typedef struct BfPlaces BfPlaces;

// Touches no disk. Null when out of memory.
BfPlaces* bf_places_new(void);

// Errands are run in order. `folder` is absolute, or empty for a read. False if the system
// refuses. Accepts null places, and refuses.
bool bf_places_ask(BfPlaces* places, BfErrand errand, const char* folder);

// Once all errands have been run, replaces `remembered` with what is stored, and returns true that
// one time. Accepts null places.
bool bf_places_collect(BfPlaces* places, BfRemembered* remembered);

// Errands that wait are still run. Accepts null.
void bf_places_free(BfPlaces* places);

void bf_remembered_clear(BfRemembered* remembered);
