// A list of folders in a text file that many processes share, with a `file:` URI on each line.
// These wait for the disk. Folders are as bf_tidy_path() leaves them.
#pragma once

#include "plugin/editor/folder.h"

typedef enum {
    BF_STORE_ADD,
    BF_STORE_REMOVE,
    BF_STORE_REPLACE, // the folder alone stays
} BfStoreChange;

// Adds the file's folders, each named by its whole path, and skips what it cannot read.
void bf_store_read(const char* file, BfListing* folders);

// Changes the file as it now is, all at once or not at all, and makes it and its folders if need
// be. Lines that name no folder are kept. Returns an errno, or 0.
int bf_store_change(const char* file, BfStoreChange change, const char* folder);
