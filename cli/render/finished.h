// Whether an earlier run's output can be left as it is.
#pragma once

#include "cli/audio/container.h"
#include "cli/audio/target.h"

#include <stdbool.h>
#include <stdint.h>

// True for a sound file that holds all that its header declares. A compressed one is decoded.
bool cli_is_finished(const char* path);

// For samples with no header: true for a file of exactly this size.
bool cli_has_size(const char* path, uint64_t bytes);

// True if the file that a finished target would replace is whole, and has exactly the same sound.
// Its tags may differ.
bool cli_is_there_already(CliTarget* target, CliFileFormat format);
