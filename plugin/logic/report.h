// What the audio thread is told about the filter, for its outputs and its messages.
#pragma once

#include "plugin/logic/filter.h"
#include "plugin/logic/settings.h"
#include "plugin/parameters.h"

#include <stdbool.h>
#include <stdint.h>

// A newer report may replace one that was never read, so events are counted rather than flagged.
typedef struct {
    BfFilterStatus status;
    bool is_gpu;         // if a device plays at all
    bool restored_live;  // the last restore came while the host played on
    uint32_t restores;   // states that were restored
    uint32_t edits;      // files and presets that a message chose
    BfSettings settings; // the newest that the worker has acted on
    uint32_t revisions[BF_TEXT_COUNT];
    char texts[BF_TEXT_COUNT][BF_TEXT_SIZE];
} BfReport;

// Brings all but the restores and the edits up to date. A text that changes gets a new revision.
void bf_report_update(BfReport* report, const BfFilterState* filter);
