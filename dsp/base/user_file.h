// The small files that binfold keeps for a user: where they lie, and changing one safely.
#pragma once

#include <limits.h>
#include <stdio.h>

typedef enum {
    BF_USER_CONFIG,
    BF_USER_STATE,
} BfUserFolder;

typedef struct {
    char text[PATH_MAX];
} BfUserPath;

// The user's home folder, or an empty text if there is none.
const char* bf_home(void);

// Of `name` in that folder. It is empty if the environment names no place for it.
BfUserPath bf_user_path(BfUserFolder folder, const char* name);

// Writes the new content of `file`, which it may read, to `draft`. Returns an errno, or 0.
typedef int BfFileWriter(const void* context, const char* file, FILE* draft);

// Replaces the file whole or not at all, and makes its folders. No other program changes a file of
// that folder meanwhile. Returns an errno, or 0.
int bf_rewrite_file(const char* file, BfFileWriter* write, const void* context);
