// The audio thread's end of the messages in protocol.h.
#pragma once

#include "dsp/base/realtime.h"
#include "plugin/loader.h"
#include "plugin/protocol.h"

#include <lv2/atom/atom.h>

#include <stdbool.h>
#include <stdint.h>

// Starts as all zeros, but for the first four.
typedef struct {
    BfProtocol protocol;
    BfWorker* loader;
    const BfVariant* variant;
    uint32_t rate;

    uint32_t owed;            // a bit for each message that is still to be sent
    uint32_t watch_frames;    // until the last editor's Watch lapses
    uint32_t metered_frames;  // since the last Levels
    const BfPicture* picture; // the newest, or null
    uint32_t edits;           // these two as in the last report
    uint32_t revisions[BF_TEXT_COUNT];
} BfMessenger;

// Acts on a sequence, however malformed. Returns true if the loader has new work.
BF_REALTIME bool bf_messenger_receive(BfMessenger* messenger, const LV2_Atom_Sequence* control);

// Notes what a new report has changed, for the next bf_messenger_send().
BF_REALTIME void bf_messenger_notice(BfMessenger* messenger, const BfReport* report);

// Appends what is owed to `notify`, which has `capacity` bytes after its atom header, or is null.
// What does not fit waits for the next call. Returns true while there is reason to call again.
BF_REALTIME bool bf_messenger_send(BfMessenger* messenger, const BfReport* report,
                                   LV2_Atom_Sequence* notify, uint32_t capacity, uint32_t frames);
