// A folder's listing, read on a thread of its own: a sleeping disk or a lost server must not stall
// the host's window.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    char* name;
    char* key; // for sorting
    bool is_folder;
} BfFolderEntry;

// Folders first, then files, with numbers in order of value. Hidden names are left out, and so are
// files that cannot be filters, such as pictures.
typedef struct {
    char* path;   // ends with a slash
    char* origin; // the file or subfolder that the listing was reached from; may be empty
    BfFolderEntry* entries;
    size_t count;
    size_t folder_count;
    int failure; // an errno, or 0
} BfListing;

typedef struct BfFolder BfFolder;

// Starts to read the folder that holds `path`, which is the folder itself if it ends with a slash.
// With `follow_links`, a link stands for its target. With `climbs`, the nearest folder
// that exists stands for one that is gone. Null if the system refuses.
BfFolder* bf_folder_open(const char* path, bool follow_links, bool climbs);

// Starts to find out what the absolute `path` is. A folder is then read. For a file the listing has
// only a path and an origin. What is neither fails with ENODEV.
BfFolder* bf_folder_seek(const char* path);

// Null until it is read. Accepts null.
const BfListing* bf_folder_listing(const BfFolder* folder);

// Never waits. Accepts null.
void bf_folder_close(BfFolder* folder);

// At the end. False when out of memory.
bool bf_listing_add(BfListing* listing, const char* name, bool is_folder);

// Frees all that it holds, and leaves it zeroed.
void bf_listing_clear(BfListing* listing);

// The index of the entry of that name, or -1.
long bf_listing_find(const BfListing* listing, const char* name);
