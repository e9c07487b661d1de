// The hidden names that files have until they are whole. A signal that ends the process removes
// them all.
#pragma once

#include <stdbool.h>

typedef struct CliDraft CliDraft;

// Makes a file under `name`, and returns a number that is negative on failure.
typedef int CliDraftMaker(const char* name, int argument);

// Calls `make` with a fresh name in the folder of `path`, and returns what that does, with errno.
// On success `*draft` must be ended. There is room for one draft on each of BF_MAX_THREADS threads.
int cli_draft_make(CliDraft** draft, const char* path, CliDraftMaker* make, int argument);

// Gives the file its real name.
bool cli_draft_rename(const CliDraft* draft, const char* path);

// Removes the file if it has not been renamed. Accepts null.
void cli_draft_end(CliDraft* draft);
