// What comes before the first tap of a text filter: titles, comments and REW's header.
#pragma once

#include "dsp/base/status.h"
#include "dsp/load/text/span.h"

// Above a table, this has its numbers played whatever they look like.
#define BF_TAPS_REMARK "These are taps"

typedef enum {
    BF_TEXT_PLAIN,
    BF_TEXT_REW,
    BF_TEXT_MINIDSP,
    BF_TEXT_ARRAY,
} BfTextKind;

typedef struct {
    BfTextKind kind;
    bool is_list;           // one filter, however many values stand on a line
    uint32_t rate;          // or 0
    double promised_frames; // or 0
    uint32_t channels;      // that a remark speaks of, or 0
    bool alternates;        // a remark says that the channels take turns
    bool says_decibels;
    bool mentions_decibels; // in a longer remark, which may be about something else
    bool says_taps;         // in the words of BF_TAPS_REMARK
    uint32_t title_lines;
    BfSpan title;      // the last of them
    BfSpan heading;    // the last title or comment, without the comment's mark
    const char* start; // of the text
    BfLines taps;      // the rest of the text, from the first line of taps
} BfPreamble;

// Fails if no taps follow, on a line that could be a title or a damaged tap, and on titles that are
// some program's config.
BfStatus bf_preamble_read(BfSpan text, BfPreamble* preamble, BfError* error);

// Takes in what a title or a comment says of the rate, the channels and the scale.
void bf_preamble_hear(BfPreamble* preamble, BfSpan line);

// Anything that starts as a number does is a tap, to be read or refused: taking a damaged tap for a
// title would move all the others.
bool bf_begins_like_a_tap(BfSpan values);

// Whether the line is "0,1,2", which pandas writes above columns that have no names. Semicolons or
// tabs may stand for the commas.
bool bf_counts_columns(BfSpan line);
