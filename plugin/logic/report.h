// What the audio thread is told about the filter, for its outputs and its messages.
#pragma once

#include "plugin/logic/filter.h"
#include "plugin/parameters.h"
#include "plugin/settings.h"

#include <stdbool.h>
#include <stdint.h>

// A newer report may replace one that was never read, so events are counted rather than flagged.
typedef struct {
    BfFilterStatus status;
    bool is_gpu;         // if a device plays at all
    bool is_put_off;     // see BfFilterState
    bool restored_live;  // the last restore came while the host played on
    uint32_t restores;   // states that were restored
    uint32_t edits;      // files and presets that a message chose
    BfSettings restored; // the settings of the last of those states
    BfFacts facts;       // but for the latency
    uint32_t revisions[BF_TEXT_COUNT];
    char texts[BF_TEXT_COUNT][BF_TEXT_SIZE];
} BfReport;

// Brings all that comes from the filter up to date. A text that changes gets a new revision.
void bf_report_update(BfReport* report, const BfFilterState* filter);

// Like an assignment, but it touches no text that has the same revision.
void bf_report_copy(BfReport* to, const BfReport* from);
