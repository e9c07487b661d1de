// Where a filter comes from. Hosts put a link to the file in the project and give us the link,
// which is gone once they clear old saves away or the project is renamed.
#pragma once

#include "plugin/parameters.h"

#include <stdbool.h>

// A file or a preset; with an empty name, neither.
typedef struct {
    bool is_preset;
    char name[BF_TEXT_SIZE];
} BfOrigin;

// Replaces a file's name with where its links lead, whether or not there is a file at the end.
void bf_origin_follow_links(BfOrigin* origin);
