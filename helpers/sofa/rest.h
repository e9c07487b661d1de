// The way that the listener faced at rest. A SOFA file does not say, and its room may lie any way.
#pragma once

#include "dsp/load/formats/sofa_protocol.h"

#include <stddef.h>

// Turns the room of these bearings so that the listener at rest faces x. `up` is roughly the
// listener's, of any length. What the head heard stays as it is.
void count_from_rest(BfSofaPair* pairs, size_t count, BfVector up);
