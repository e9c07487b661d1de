// The part of a response that one stage covers, as one block of memory for the helper:
// the paths, then each filter's length, then each filter's taps.
#pragma once

#include "dsp/base/status.h"
#include "dsp/device/protocol.h"
#include "dsp/filter/response.h"

#include <stddef.h>

// Never 0.
size_t bf_upload_size(const BfResponse* response, const BfStage* stage);

// Fills `upload`, and returns the stage as it lies on the taps there.
BfStage bf_upload_pack(void* upload, const BfResponse* response, const BfStage* stage);

// Makes a response that points into `upload`. Release `response->filters` with free().
BfStatus bf_upload_unpack(void* upload, const BfOrder* order, BfResponse* response, BfError* error);
