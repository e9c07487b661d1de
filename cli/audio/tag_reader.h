// Finds the tags in each kind of input. libsndfile passes on ten, and says nothing of the rest.
#pragma once

#include "cli/audio/input.h"
#include "cli/audio/tags.h"

// The caller destroys them.
CliTags cli_read_tags(const CliInput* input);
