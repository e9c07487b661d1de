// The commands of Equalizer APO that act on the sound.
#pragma once

#include "dsp/load/apo/channels.h"
#include "dsp/load/config/finder.h"

// One line, for one stage.
typedef struct {
    BfLoader* loader;
    BfApoChannels* channels;
    BfFinder* finder;
    const char* path;
    const char* place; // the file and the line, for a note
    BfWords words;     // after the colon
} BfApoLine;

typedef BfStatus BfApoCommand(BfApoLine* line);

// Null unless `name` is that of a command which acts on the sound, or selects channels for one.
BfApoCommand* bf_apo_command(BfSpan name);

// Refuses what is left of the line.
BfStatus bf_apo_finish(BfWords* words);
