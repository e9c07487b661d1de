// What the audio thread is told about the filter, for its outputs and its messages.
#pragma once

#include "plugin/logic/reading.h"

// An instance's files, and what came of them.
typedef struct {
    BfOrigin origins[BF_FILE_COUNT]; // what plays, or what is named and cannot be played
    bool is_refused;                 // a state was not understood, so the origins must not play
    char set[BF_TEXT_SIZE];          // of those that play
    BfFailure failure;               // of the last change
} BfProjectFiles;

// A newer report may replace one that was never read, so events are counted rather than flagged.
typedef struct {
    BfFilterStatus status;
    bool is_gpu;                            // if a device plays at all
    bool restored_live;                     // the last restore came while the host played on
    uint32_t restores;                      // states that were restored
    uint32_t edits;                         // files, presets and gains that a message chose
    BfFacts facts;                          // but for the latency
    BfFileSettings settings[BF_FILE_COUNT]; // a change of these revises their file's texts
    uint32_t revisions[BF_TEXT_COUNT];
    char texts[BF_TEXT_COUNT][BF_TEXT_SIZE];
} BfReport;

// Under binfold_lock(). Brings it up to date. A text that changes gets a new revision.
void bf_report_update(BfReport* report, Binfold* convolver, const BfSetup* setup,
                      const BfProjectFiles* files);

// Like an assignment, but it touches no text that has the same revision.
void bf_report_copy(BfReport* to, const BfReport* from);
