// What an instance is told of its host when it is made.
#pragma once

#include "plugin/parameters.h"

#include <stdint.h>

typedef enum {
    BF_LOG_NOTE,
    BF_LOG_WARNING,
    BF_LOG_ERROR,
    BF_LOG_LEVELS,
} BfLogLevel;

typedef struct {
    const BfVariant* variant;
    uint32_t rate;
    uint32_t block;     // the nominal length of a call, or 0
    int audio_priority; // or 0
    // Never called on the audio thread. A line has no control character, not even a newline.
    void (*log)(void* context, BfLogLevel level, const char* line);
    void* log_context;
} BfSetup;
