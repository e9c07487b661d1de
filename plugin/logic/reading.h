// Reads the files of a filter, wherever its project now keeps them.
#pragma once

#include "dsp/base/status.h"
#include "plugin/logic/origin.h"
#include "plugin/logic/setup.h"

// What a reading found, beside the filter.
typedef struct {
    char set[BF_TEXT_SIZE];     // as BF_TEXT_SET, of the last that succeeded
    char missing[BF_TEXT_SIZE]; // as BF_TEXT_MISSING
    BfFileRole role;            // of the file that is missing, or that could not be read
} BfFileFindings;

// Why a change failed. All zeros if it did not.
typedef struct {
    BfError error;
    const char* culprit; // as BF_TEXT_CULPRIT, or null
    char missing[BF_TEXT_SIZE];
} BfFailure;

// The symbol of BF_TEXT_IR or BF_TEXT_SECOND.
const char* bf_file_symbol(BfFileRole role);

// `origins` has one for each BfFileRole. On success their parts become the files that were read.
BfStatus bf_read_origins(BfOrigin* const* origins, const BfSetup* setup,
                         const BinfoldValues* values, BfFileFindings* findings,
                         BinfoldFilter** filter, BfError* error);

BfFailure bf_failure_of(const BfError* error, const BfFileFindings* findings);
