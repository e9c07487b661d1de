// The audio thread's end of the messages in protocol.h.
#pragma once

#include "dsp/base/realtime.h"
#include "plugin/logic/instance.h"
#include "plugin/protocol.h"

#include <lv2/atom/atom.h>

#include <stdbool.h>
#include <stdint.h>

// Starts as all zeros, but for the first two.
typedef struct {
    BfProtocol protocol;
    BfInstance* instance;

    uint32_t owed;            // a bit for each message that is still to be sent
    uint32_t watch_frames;    // until the last editor's Watch lapses
    uint32_t metered_frames;  // since the last Levels
    const BfPicture* picture; // the newest, or null
    BfFacts facts;            // as last owed
    uint32_t edits;           // these two as in the last report
    uint32_t revisions[BF_TEXT_COUNT];
} BfMessenger;

// Acts on a sequence, however malformed.
BF_REALTIME void bf_messenger_receive(BfMessenger* messenger, const LV2_Atom_Sequence* control);

// Notes what the instance's report has changed, for the next bf_messenger_send().
BF_REALTIME void bf_messenger_notice(BfMessenger* messenger);

// Appends what is owed to `notify`, which has `capacity` bytes after its atom header, or is null.
// What does not fit waits for the next call. Returns true while there is reason to call again.
BF_REALTIME bool bf_messenger_send(BfMessenger* messenger, LV2_Atom_Sequence* notify,
                                   uint32_t capacity, uint32_t frames);
