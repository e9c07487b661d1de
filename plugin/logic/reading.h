// Reads the files of a filter, wherever its project now keeps them.
#pragma once

#include "dsp/filter/character.h"
#include "dsp/load/load.h"
#include "plugin/logic/origin.h"
#include "plugin/logic/setup.h"
#include "plugin/settings.h"

// Why a change failed. All zeros if it did not.
typedef struct {
    BfError error;
    const char* culprit;        // as BF_TEXT_CULPRIT, or null
    char missing[BF_TEXT_SIZE]; // as BF_TEXT_MISSING
} BfFailure;

typedef struct {
    BfLoaded* unshaped;
    BfCharacter character;
    char set[BF_TEXT_SIZE]; // as BF_TEXT_SET
} BfReading;

// The symbol of BF_TEXT_IR or BF_TEXT_SECOND.
const char* bf_file_symbol(BfFileRole role);

// `origins` has one for each BfFileRole. On success their parts become the files that were read.
BfStatus bf_read_origins(BfOrigin* const* origins, const BfSettings* settings, const BfSetup* setup,
                         BfReading* reading, BfFailure* failure);

// BF_CHARACTER_OTHER if the file cannot be read.
BfCharacter bf_inspect_file(const char* path, const BfSettings* settings, const BfSetup* setup);
