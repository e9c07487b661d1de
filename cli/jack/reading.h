// From a source to a filter that suits the session.
#pragma once

#include "cli/jack/session.h"

// For the loading worker, with no lock held. Once there are ports, the filter must fit them.
BfStatus cli_jack_read(const CliJackSession* session, CliJackSource* source, uint32_t rate,
                       BfLoaded** loaded, BfError* error);

// Takes the headroom off `loaded` if the settings say so, measures it, and says its notes.
BfStatus cli_jack_examine(const CliJackSettings* settings, BfLoaded* loaded, CliJackFacts* facts,
                          BfError* error);
