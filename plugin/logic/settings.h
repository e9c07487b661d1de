// A file's settings, between its origin and the convolver.
#pragma once

#include "plugin/logic/origin.h"

// Sets the two gains among `values`. `origins` has one for each BfFileRole.
void bf_give_gains(BfOrigin* const* origins, BinfoldValues* values);

// Fills in what the request keeps from earlier readings.
void bf_give_kept(BfOrigin* const* origins, BinfoldRequest* request);

// Notes the rates that the files have met, and the gains that auto chose.
void bf_take_kept(BfOrigin* origins, const BinfoldFilter* filter);

// Whether `chosen` names the file of `origin`, or with `is_lost` that file in a new place.
bool bf_is_same_file(const BfOrigin* origin, const BfOrigin* chosen, bool is_lost);

// Gives origins from a state of version 1 the settings that sound as it did. `source` is null, or
// what they have been read as with those settings. The gains are then lowered if that changes
// nothing under `values`, so that turning Match or Normalize off is safe.
void bf_migrate_origins(BfOrigin* origins, BinfoldFilter* source, const BinfoldValues* values);
