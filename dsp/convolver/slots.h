// The one way that a slot's filter changes, and keeping the engines in step with the host.
#pragma once

#include "dsp/convolver/state.h"

// --- Under `changing`

// As binfold_put(), but the audio thread is not told of the values. With BINFOLD_SOURCE_READ,
// `steps` take the place of the slot's own unless they are null.
BfStatus bf_change_slot(Binfold* convolver, const BinfoldChange* change, BfMoment moment,
                        const BinfoldStep* steps, size_t step_count, BfError* error);

// --- Under `building`

void bf_follow_head(Binfold* convolver);

// Plans the engine anew if the host or the engine's parameters have changed. Each new plan is
// tried once.
BfStatus bf_follow_plan(Binfold* convolver, BfError* error);

// Builds an engine for one slot that lacks it. Returns true if there was one.
bool bf_prepare_a_slot(Binfold* convolver);

// Brings binfold_engine_info() up to date.
void bf_report(Binfold* convolver);
