#include "cli/jack/slots.h"

#include "cli/jack/reading.h"
#include "cli/message.h"
#include "dsp/base/clock.h"

#include <string.h>
#include <unistd.h>

#define FIRST_SLOT_NAME "main"
#define WATCH_INTERVAL (BF_SECOND / 4)

static CliJackSlot* find_slot(CliJackSession* session, const char* name)
{
    for (size_t s = 0; s < CLI_JACK_MOST_SLOTS; ++s) {
        if (strcmp(session->slots[s].name, name) == 0) {
            return &session->slots[s];
        }
    }
    return NULL;
}

static BfStatus fail_to_find(const char* name, BfError* error)
{
    return BF_FAIL(error, BF_BAD_FILE, "no filter is called '%s'; `status` lists them", name);
}

void cli_jack_announce(const CliJackSession* session)
{
    const CliJackSlot* slot = session->playing;
    if (!session->settings.quiet) {
        cli_say("playing %s as '%s': %u in, %u out, %u taps at %u Hz, latency %u frames",
                cli_jack_source_name(slot->source), session->name, session->desk.inputs,
                session->desk.outputs, slot->facts.taps, slot->facts.rate,
                bf_builder_state(session->builder)->latency);
    }
}

// --- Under `engine_lock`

// From here until settle(), the knobs must suit `bands` as well as the filter that plays.
static BfStatus admit(CliJackSession* session, const CliJackBands* bands, BfError* error)
{
    pthread_mutex_lock(&session->state_lock);
    const BfStatus status = cli_jack_desk_check(&session->desk, bands, error);
    session->desk.incoming = status == BF_OK ? bands : NULL;
    pthread_mutex_unlock(&session->state_lock);
    return status;
}

static void settle(CliJackSession* session, bool is_playing)
{
    pthread_mutex_lock(&session->state_lock);
    if (is_playing) {
        cli_jack_desk_adopt(&session->desk, session->desk.incoming);
    }
    session->desk.incoming = NULL;
    pthread_mutex_unlock(&session->state_lock);
}

// A builder and its player are for one rate. Owns `loaded`.
static BfStatus play_on_new_builder(CliJackSession* session, BfLoaded* loaded,
                                    const BfBuilderSettings* settings, BfError* error)
{
    const BfResponse* response = loaded->response;
    const uint32_t rate = response->rate;
    BfBuilder* builder =
        bf_builder_new(rate, response->inputs, response->outputs, session->settings.backend.device);
    if (!builder) {
        bf_loaded_free(loaded);
        return BF_FAIL_MEMORY(error);
    }
    cli_jack_follow_head(session, builder);
    BfStatus status = bf_builder_play(builder, loaded, settings, BF_HAND_OVER_AT_ONCE, error);
    if (status == BF_OK) {
        pthread_mutex_lock(&session->state_lock);
        status = cli_jack_desk_attach(&session->desk, bf_builder_player(builder), error);
        pthread_mutex_unlock(&session->state_lock);
    }
    if (status != BF_OK) {
        bf_builder_free(builder);
        return status;
    }
    cli_jack_set_player(&session->client, bf_builder_player(builder), rate);
    for (size_t s = 0; s < CLI_JACK_MOST_SLOTS; ++s) {
        bf_spare_drop_engine(&session->slots[s].spare);
        session->slots[s].wants_engine = true;
    }
    bf_builder_free(session->builder);
    session->builder = builder;
    return BF_OK;
}

// Owns `loaded`.
static BfStatus play(CliJackSession* session, BfLoaded* loaded, BfError* error)
{
    const BfBuilderSettings settings = cli_jack_builder_settings(session);
    if (session->builder && loaded->response->rate == session->playing->facts.rate) {
        return bf_builder_play(session->builder, loaded, &settings, BF_HAND_OVER_FADE, error);
    }
    return play_on_new_builder(session, loaded, &settings, error);
}

static BfStatus prepare(CliJackSession* session, BfSpare* spare, BfError* error)
{
    if (!spare->loaded || spare->loaded->response->rate != session->playing->facts.rate) {
        return BF_OK;
    }
    const BfBuilderSettings settings = cli_jack_builder_settings(session);
    return bf_builder_prepare(session->builder, spare, &settings, error);
}

// Owns `loaded`.
static BfStatus keep_ready(CliJackSession* session, CliJackSlot* slot, BfLoaded* loaded,
                           BfError* error)
{
    BfSpare spare = {.loaded = loaded};
    const BfStatus status = prepare(session, &spare, error);
    if (status != BF_OK) {
        bf_spare_clear(&spare);
        return status;
    }
    bf_spare_clear(&slot->spare);
    slot->spare = spare;
    return BF_OK;
}

void cli_jack_prepare_a_slot(CliJackSession* session)
{
    for (size_t s = 0; s < CLI_JACK_MOST_SLOTS; ++s) {
        CliJackSlot* slot = &session->slots[s];
        if (slot->wants_engine && slot->spare.loaded) {
            slot->wants_engine = false;
            BfError error;
            if (prepare(session, &slot->spare, &error) != BF_OK) {
                cli_warn("'%s' is not ready to switch to: %s", slot->name, error.message);
            }
            return;
        }
    }
}

static BfStatus switch_to(CliJackSession* session, CliJackSlot* slot, BfError* error)
{
    CliJackSlot* left = session->playing;
    if (slot->facts.rate != left->facts.rate) {
        return BF_FAIL(error, BF_BAD_FILE, "'%s' is for %u Hz and has not been read at %u Hz",
                       slot->name, slot->facts.rate, left->facts.rate);
    }
    BfStatus status = admit(session, &slot->facts.bands, error);
    if (status == BF_OK) {
        const BfBuilderSettings settings = cli_jack_builder_settings(session);
        status = bf_builder_switch(session->builder, &slot->spare, &settings, error);
    }
    settle(session, status == BF_OK);
    if (status != BF_OK) {
        return status;
    }
    left->spare = slot->spare;
    left->wants_engine = true;
    slot->spare = (BfSpare){0};
    pthread_mutex_lock(&session->state_lock);
    session->playing = slot;
    pthread_mutex_unlock(&session->state_lock);
    cli_jack_publish(session);
    cli_jack_announce(session);
    return BF_OK;
}

BfStatus cli_jack_switch(CliJackSession* session, const CliJackTask* task, BfError* error)
{
    pthread_mutex_lock(&session->engine_lock);
    CliJackSlot* slot = find_slot(session, task->order.subject);
    BfStatus status = slot ? BF_OK : fail_to_find(task->order.subject, error);
    if (slot && slot != session->playing) {
        status = switch_to(session, slot, error);
    }
    pthread_mutex_unlock(&session->engine_lock);
    return status;
}

// --- The loading worker

// Makes `loaded`, which it owns, the filter of `slot`, and `source` its source.
static BfStatus fill(CliJackSession* session, CliJackSlot* slot, const char* name,
                     CliJackSource* source, BfLoaded* loaded, BfError* error)
{
    CliJackFacts facts;
    BfStatus status = cli_jack_examine(&session->settings, loaded, &facts, error);
    pthread_mutex_lock(&session->engine_lock);
    const bool is_heard = slot == session->playing;
    if (status == BF_OK) {
        status = admit(session, &facts.bands, error);
    }
    if (status != BF_OK) {
        bf_loaded_free(loaded);
    } else if (is_heard) {
        status = play(session, loaded, error);
    } else {
        status = keep_ready(session, slot, loaded, error);
    }
    settle(session, is_heard && status == BF_OK);
    if (status == BF_OK) {
        CliJackSource* before = slot->source;
        pthread_mutex_lock(&session->state_lock);
        memmove(slot->name, name, strlen(name) + 1);
        slot->source = source;
        slot->facts = facts;
        pthread_mutex_unlock(&session->state_lock);
        slot->tried_rate = facts.rate;
        if (before != source) {
            cli_jack_source_free(before);
        }
        cli_jack_publish(session);
        if (is_heard && before) {
            cli_jack_announce(session);
        }
    }
    pthread_mutex_unlock(&session->engine_lock);
    return status;
}

BfStatus cli_jack_read_first(CliJackSession* session, CliJackSource* source, uint32_t rate,
                             BfLoaded** loaded, BfError* error)
{
    CliJackWatch* watch = cli_jack_source_watch(source);
    for (;;) {
        const BfStatus status = cli_jack_read(session, source, rate, loaded, error);
        if (!watch->is_unread) {
            return status;
        }
        cli_warn("%s; waiting to read it again", error->message);
        while (!cli_jack_watch_poll(watch)) {
            usleep(WATCH_INTERVAL / 1000);
        }
    }
}

BfStatus cli_jack_play_first(CliJackSession* session, CliJackSource* source, BfLoaded* loaded,
                             BfError* error)
{
    session->playing = session->slots;
    const BfStatus status = fill(session, session->slots, FIRST_SLOT_NAME, source, loaded, error);
    if (status != BF_OK) {
        cli_jack_source_free(source);
    }
    return status;
}

// The filter is read again for each rate, rather than resampled twice.
static BfStatus load(CliJackSession* session, CliJackSlot* slot, const char* name,
                     CliJackSource* source, BfError* error)
{
    atomic_store(&session->is_loading, true);
    BfLoaded* loaded = NULL;
    const uint32_t rate = atomic_load(&session->client.running_rate);
    BfStatus status = cli_jack_read(session, source, rate, &loaded, error);
    if (status == BF_OK) {
        status = fill(session, slot, name, source, loaded, error);
    }
    atomic_store(&session->is_loading, false);
    if (status != BF_OK && slot->source) {
        return BF_FAIL(error, status, "%s; the filter is unchanged", error->message);
    }
    return status;
}

// Owns `source`.
static BfStatus load_another(CliJackSession* session, CliJackSlot* slot, const char* name,
                             CliJackSource* source, BfError* error)
{
    const BfStatus status = load(session, slot, name, source, error);
    if (slot->failed != source) {
        cli_jack_source_free(slot->failed);
    }
    slot->failed = status != BF_OK && slot->source ? source : NULL;
    if (!slot->source) {
        cli_jack_source_free(source);
    }
    return status;
}

static void empty(CliJackSlot* slot)
{
    bf_spare_clear(&slot->spare);
    cli_jack_source_free(slot->source);
    cli_jack_source_free(slot->failed);
}

static BfStatus unload(CliJackSession* session, const char* name, BfError* error)
{
    pthread_mutex_lock(&session->engine_lock);
    CliJackSlot* slot = find_slot(session, name);
    BfStatus status = BF_OK;
    if (!slot) {
        status = fail_to_find(name, error);
    } else if (slot == session->playing) {
        status = BF_FAIL(error, BF_BAD_FILE, "'%s' is playing; switch to another first", name);
    } else {
        CliJackSlot gone = *slot;
        pthread_mutex_lock(&session->state_lock);
        *slot = (CliJackSlot){0};
        pthread_mutex_unlock(&session->state_lock);
        empty(&gone);
    }
    pthread_mutex_unlock(&session->engine_lock);
    return status;
}

static BfStatus find_room(CliJackSession* session, const char* name, CliJackSlot** slot,
                          BfError* error)
{
    if (strlen(name) > CLI_JACK_LONGEST_SLOT_NAME) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "a name takes up to %d bytes",
                       CLI_JACK_LONGEST_SLOT_NAME);
    }
    *slot = find_slot(session, name);
    *slot = *slot ? *slot : find_slot(session, "");
    return *slot ? BF_OK
                 : BF_FAIL(error, BF_OVER_LIMIT, "%d filters are loaded; unload one first",
                           CLI_JACK_MOST_SLOTS);
}

BfStatus cli_jack_change_slot(CliJackSession* session, const CliJackTask* task, BfError* error)
{
    const CliJackOrder* order = &task->order;
    if (order->verb == CLI_JACK_UNLOAD) {
        return unload(session, order->subject, error);
    }
    pthread_mutex_lock(&session->state_lock);
    CliJackSlot* playing = session->playing;
    pthread_mutex_unlock(&session->state_lock);
    if (order->verb == CLI_JACK_RELOAD) {
        return load(session, playing, playing->name, playing->source, error);
    }
    const char* name = order->subject ? order->subject : playing->name;
    CliJackSlot* slot = NULL;
    CliJackSource* source = NULL;
    BfStatus status = find_room(session, name, &slot, error);
    if (status == BF_OK) {
        status = cli_jack_source_derive(playing->source, order->text, task->folder, &source, error);
    }
    return status == BF_OK ? load_another(session, slot, name, source, error) : status;
}

// Only the filter that plays can be silent, so it goes first.
static void follow_rate(CliJackSession* session)
{
    const uint32_t rate = atomic_load(&session->client.running_rate);
    pthread_mutex_lock(&session->state_lock);
    const size_t first = (size_t)(session->playing - session->slots);
    pthread_mutex_unlock(&session->state_lock);
    for (size_t s = 0; s < CLI_JACK_MOST_SLOTS; ++s) {
        CliJackSlot* slot = &session->slots[(first + s) % CLI_JACK_MOST_SLOTS];
        if (!slot->source || slot->tried_rate == rate) {
            continue;
        }
        slot->tried_rate = rate;
        BfError error;
        if (slot->facts.rate != rate &&
            load(session, slot, slot->name, slot->source, &error) != BF_OK) {
            cli_warn("'%s' is silent at the new rate of %u Hz: %s", slot->name, rate,
                     error.message);
        }
        return;
    }
}

static void follow_files(CliJackSession* session, CliJackSlot* slot)
{
    BfError error;
    BfStatus status = BF_OK;
    if (slot->failed && cli_jack_watch_poll(cli_jack_source_watch(slot->failed))) {
        status = load_another(session, slot, slot->name, slot->failed, &error);
    } else if (slot->source && cli_jack_watch_poll(cli_jack_source_watch(slot->source))) {
        status = load(session, slot, slot->name, slot->source, &error);
    }
    if (status != BF_OK) {
        cli_warn("%s", error.message);
    }
}

void cli_jack_follow_slots(CliJackSession* session)
{
    follow_rate(session);
    if (session->settings.watch && bf_now() >= session->next_watch) {
        for (size_t s = 0; s < CLI_JACK_MOST_SLOTS; ++s) {
            follow_files(session, &session->slots[s]);
        }
        session->next_watch = bf_now() + WATCH_INTERVAL;
    }
}

void cli_jack_free_slots(CliJackSession* session)
{
    for (size_t s = 0; s < CLI_JACK_MOST_SLOTS; ++s) {
        empty(&session->slots[s]);
    }
}
