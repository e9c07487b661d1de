// Finds the sweeps in what was played, whoever made it. Silence parts them. Short sounds between
// them are ignored, but for a pair of markers at the two ends.
#pragma once

#include "dsp/filter/response.h"
#include "dsp/measure/audio.h"

// One stretch of sound, in frames of what was played.
typedef struct {
    BfFir sound;    // with a little of the silence around it
    int64_t start;  // of `sound`
    int64_t first;  // of what is not silent
    int64_t end;    // likewise
    int64_t next;   // where the next sound begins, or far away
    uint32_t input; // counts the channels that have sweeps, in their order
} BfTake;

typedef struct {
    BfTake* takes;
    uint32_t take_count;
    uint32_t inputs;
    bool has_markers;
    BfTake markers[2];
} BfProgramme;

// It points into `played`. Release `takes` with free(), after a failure too.
BfStatus bf_programme_find(const BfAudio* played, BfProgramme* programme, BfError* error);
