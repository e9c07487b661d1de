// The part of a response that one stage covers, as one block of memory for the helper:
// the paths, then each filter's length, then each filter's taps.
#pragma once

#include "dsp/base/status.h"
#include "dsp/remote/protocol.h"
#include "dsp/response/response.h"

#include <stddef.h>

// Never 0.
size_t bf_parcel_size(const BfResponse* response, const BfStage* stage);

// Fills `parcel`, and returns the stage as it lies on the taps there.
BfStage bf_parcel_pack(void* parcel, const BfResponse* response, const BfStage* stage);

// Makes a response that points into `parcel`. Release `response->filters` with free().
BfStatus bf_parcel_unpack(void* parcel, const BfOrder* order, BfResponse* response, BfError* error);
