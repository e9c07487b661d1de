#include "plugin/lv2/messenger.h"

#include <lv2/atom/util.h>

#include <string.h>

// The messages that can be owed, in the order in which they are sent.
enum {
    FACTS,
    FIRST_TEXT,
    STATE_CHANGED = FIRST_TEXT + BF_TEXT_COUNT,
    LEVELS,
    PICTURE,
    MESSAGE_COUNT,
};

static void owe(BfMessenger* messenger, unsigned message)
{
    messenger->owed |= 1U << message;
}

static void set_watched(BfMessenger* messenger, bool is_watched)
{
    messenger->watch_frames = is_watched ? BF_WATCH_SECONDS * messenger->instance->setup.rate : 0;
    binfold_set_metering(messenger->instance->convolver, is_watched);
    bf_project_set_watched(messenger->instance->project, is_watched);
}

static void receive_one(BfMessenger* messenger, const LV2_Atom* atom)
{
    const BfProtocol* protocol = &messenger->protocol;
    const LV2_URID type = bf_read_type(protocol, atom);
    BfText text;
    char name[BF_TEXT_SIZE];
    BfRequests* requests = bf_project_requests(messenger->instance->project);
    if (type == protocol->watch) {
        set_watched(messenger, true);
    } else if (type == protocol->patch_get) {
        messenger->owed |= ((1U << BF_TEXT_COUNT) - 1) << FIRST_TEXT;
        owe(messenger, FACTS);
        owe(messenger, PICTURE);
    } else if (bf_read_text(protocol, atom, &text, name)) {
        BfFileSettings settings;
        const bool has_settings = bf_read_settings(protocol, atom, &settings);
        bf_request_file(requests, text, name, has_settings ? &settings : NULL);
    }
}

void bf_messenger_receive(BfMessenger* messenger, const LV2_Atom_Sequence* control)
{
    if (control->atom.type != messenger->protocol.forge.Sequence) {
        return;
    }
    uint64_t offset = sizeof control->body;
    while (offset + sizeof(LV2_Atom_Event) <= control->atom.size) {
        const LV2_Atom_Event* event =
            (const LV2_Atom_Event*)((const uint8_t*)&control->body + offset);
        offset += sizeof *event + event->body.size;
        if (offset <= control->atom.size) {
            receive_one(messenger, &event->body);
        }
        offset = (offset + 7) & ~UINT64_C(7);
    }
}

void bf_messenger_notice(BfMessenger* messenger)
{
    const BfReport* report = messenger->instance->report;
    for (unsigned text = 0; text < BF_TEXT_COUNT; ++text) {
        if (messenger->revisions[text] != report->revisions[text]) {
            messenger->revisions[text] = report->revisions[text];
            owe(messenger, FIRST_TEXT + text);
        }
    }
    if (messenger->edits != report->edits) {
        messenger->edits = report->edits;
        owe(messenger, STATE_CHANGED);
    }
}

static uint32_t write_plain(LV2_URID type, const void* body, size_t size, uint8_t* atom,
                            size_t capacity)
{
    const uint32_t padded = lv2_atom_pad_size((uint32_t)size);
    if (sizeof(LV2_Atom) + padded > capacity) {
        return 0;
    }
    *(LV2_Atom*)atom = (LV2_Atom){(uint32_t)size, type};
    memcpy(atom + sizeof(LV2_Atom), body, size);
    return (uint32_t)sizeof(LV2_Atom) + padded;
}

static BfLevels take_levels(const BfMessenger* messenger)
{
    const BfVariant* variant = messenger->instance->setup.variant;
    BfLevels levels = {{0}, {0}};
    for (uint32_t c = 0; c < variant->inputs || c < variant->outputs; ++c) {
        const BinfoldMeter meter = binfold_take_meter(messenger->instance->convolver, c);
        levels.input[c] = meter.input_peak;
        levels.output[c] = meter.output_peak;
    }
    return levels;
}

// Returns the size, or 0 if it does not fit.
static uint32_t write_message(const BfMessenger* messenger, unsigned message, uint8_t* atom,
                              size_t capacity)
{
    const BfProtocol* protocol = &messenger->protocol;
    const BfReport* report = messenger->instance->report;
    switch (message) {
    case STATE_CHANGED:
        return bf_write_bare(protocol, protocol->state_changed, atom, capacity);
    case FACTS:
        return write_plain(protocol->facts, &messenger->facts, sizeof messenger->facts, atom,
                           capacity);
    case LEVELS: {
        const BfLevels levels = take_levels(messenger);
        return write_plain(protocol->levels, &levels, sizeof levels, atom, capacity);
    }
    case PICTURE:
        return write_plain(protocol->picture, messenger->picture,
                           bf_picture_size(messenger->picture), atom, capacity);
    default: {
        const BfText text = message - FIRST_TEXT;
        const BfFileRole role = bf_role_of(text);
        return bf_write_text(protocol, text, report->texts[text],
                             role < BF_FILE_COUNT ? &report->settings[role] : NULL, atom, capacity);
    }
    }
}

static void send_owed(BfMessenger* messenger, LV2_Atom_Sequence* notify, uint32_t capacity)
{
    uint8_t* body = (uint8_t*)notify + sizeof notify->atom;
    for (unsigned message = 0; message < MESSAGE_COUNT; ++message) {
        if (!(messenger->owed & 1U << message)) {
            continue;
        }
        const uint32_t used = notify->atom.size + (uint32_t)sizeof(int64_t);
        const uint32_t size =
            used < capacity ? write_message(messenger, message, body + used, capacity - used) : 0;
        if (size > 0) {
            memset(body + notify->atom.size, 0, sizeof(int64_t)); // the event's time
            notify->atom.size = used + size;
        } else if (notify->atom.size > sizeof notify->body) {
            return;
        }
        // A message that an empty buffer cannot hold is given up.
        messenger->owed &= ~(1U << message);
    }
}

static void serve_editors(BfMessenger* messenger, uint32_t frames)
{
    const BfPicture* picture = bf_project_take_picture(messenger->instance->project);
    if (picture) {
        messenger->picture = picture;
        owe(messenger, PICTURE);
    }
    BfFacts facts = messenger->instance->report->facts;
    facts.latency = (uint32_t)messenger->instance->values[BF_PARAM_LATENCY];
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): it has no padding
    if (memcmp(&facts, &messenger->facts, sizeof facts) != 0) {
        messenger->facts = facts;
        owe(messenger, FACTS);
    }
    const uint32_t interval = messenger->instance->setup.rate / BF_LEVELS_HZ;
    messenger->metered_frames += frames;
    if (messenger->metered_frames >= interval) {
        messenger->metered_frames %= interval;
        owe(messenger, LEVELS);
    }
    if (messenger->watch_frames > frames) {
        messenger->watch_frames -= frames;
    } else {
        set_watched(messenger, false);
    }
}

bool bf_messenger_send(BfMessenger* messenger, LV2_Atom_Sequence* notify, uint32_t capacity,
                       uint32_t frames)
{
    if (messenger->watch_frames > 0) {
        serve_editors(messenger, frames);
    }
    if (messenger->watch_frames == 0) {
        messenger->owed &= ~(1U << FACTS);
    }
    if (messenger->watch_frames == 0 || !messenger->picture) {
        messenger->owed &= ~(1U << PICTURE);
    }
    if (notify) {
        send_owed(messenger, notify, capacity);
    } else {
        messenger->owed = 0;
    }
    return messenger->owed != 0 || messenger->watch_frames > 0;
}
