// What comes before the first tap of a text filter: titles, comments and REW's header.
#pragma once

#include "dsp/base/status.h"
#include "dsp/load/text/span.h"

typedef enum {
    BF_TEXT_PLAIN,
    BF_TEXT_REW,
    BF_TEXT_MINIDSP,
} BfTextKind;

typedef struct {
    BfTextKind kind;
    uint32_t rate;          // or 0
    double promised_frames; // or 0
    uint32_t title_lines;
    BfSpan title; // the last of them
    BfLines taps; // the rest of the text, from the first line of taps
} BfPreamble;

// Fails if no taps follow, and on a line that could be a title or a damaged tap.
BfStatus bf_preamble_read(BfSpan text, BfPreamble* preamble, BfError* error);
