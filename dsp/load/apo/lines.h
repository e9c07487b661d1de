// Which lines of a config count: its includes, devices, stages and conditions.
#pragma once

#include "dsp/load/apo/channels.h"
#include "dsp/load/apo/expression.h"

#define BF_APO_FORMAT "Equalizer APO config"

// A playback device runs the first two, one after the other.
enum {
    BF_APO_PRE_MIX,
    BF_APO_POST_MIX,
    BF_APO_CAPTURE,
};

// One reading of a config, for one device.
typedef struct {
    BfLoader* loader;
    BfApoChannels stages[BF_APO_CAPTURE];
    BfApoScope scope;
    BfApoDevice output;
    BfSpan device; // the name of the one that has filters of its own, or null
    bool has_sound;
    bool has_left_out; // sound that is for a microphone
} BfApoConfig;

typedef struct {
    BfSpan name; // empty unless the line is a command
    BfSpan rest;
} BfApoParted;

BfApoParted bf_apo_part(BfSpan line);

// For what follows the colon: as a filter's line is, and a title or a note is not.
bool bf_apo_is_switched(BfSpan rest);

BfStatus bf_apo_read_lines(BfApoConfig* config, const char* path, const char* format, BfSpan text);
