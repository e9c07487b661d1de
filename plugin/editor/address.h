// The ways in which people and programs spell a path. Nothing here touches a disk.
#pragma once

#include "plugin/parameters.h"

#include <stdbool.h>
#include <stdio.h>

// Reads the `file:` URI on the first line. False unless it names a path on this computer that fits.
bool bf_read_uri(const char* line, char path[BF_TEXT_SIZE]);

// As one line of printable UTF-8, whatever bytes the path holds.
void bf_write_uri(FILE* stream, const char* path);

// Drops each ".", ".." and spare slash from an absolute path, by its spelling, as a shell does.
// Only the root then ends with a slash.
void bf_tidy_path(char* path);

// True if it begins with "/", "~" or "file:/", perhaps after a quote.
bool bf_is_address(const char* text);

// The tidy path that such a text stands for. Returns a complaint, or null.
const char* bf_read_address(const char* text, char path[BF_TEXT_SIZE]);
