#include "cli/jack/slots.h"

#include "cli/jack/gate.h"
#include "cli/jack/spares.h"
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

static CliJackSlot* playing_slot(CliJackSession* session)
{
    pthread_mutex_lock(&session->state_lock);
    CliJackSlot* playing = session->playing;
    pthread_mutex_unlock(&session->state_lock);
    return playing;
}

static BfStatus fail_to_find(const char* name, BfError* error)
{
    return BF_FAIL(error, BF_BAD_FILE, "no filter is called '%s'; `status` lists them", name);
}

BfStatus cli_jack_switch(CliJackSession* session, const CliJackTask* task, BfError* error)
{
    pthread_mutex_lock(&session->engine_lock);
    CliJackSlot* slot = find_slot(session, task->order.subject);
    BfStatus status = slot ? BF_OK : fail_to_find(task->order.subject, error);
    if (slot && slot != session->playing) {
        status = cli_jack_switch_to(session, slot, error);
    }
    pthread_mutex_unlock(&session->engine_lock);
    return status;
}

BfStatus cli_jack_read_first(CliJackSession* session, CliJackSource* source, uint32_t rate,
                             BinfoldFilter** filter, BfError* error)
{
    CliJackWatch* watch = cli_jack_source_watch(source);
    for (;;) {
        const BfStatus status = cli_jack_read_source(session, source, NULL, rate, filter, error);
        if (!watch->is_unread) {
            return status;
        }
        cli_warn("%s; waiting to read it again", error->message);
        while (!cli_jack_watch_poll(watch)) {
            usleep(WATCH_INTERVAL / 1000);
        }
    }
}

BfStatus cli_jack_play_first(CliJackSession* session, CliJackSource* source, BinfoldFilter* filter,
                             BfError* error)
{
    session->playing = session->slots;
    const BinfoldValues values = cli_jack_values_for(session, source);
    return cli_jack_put(session, session->slots, FIRST_SLOT_NAME, source, filter, &values, error);
}

// The filter that plays brings the server's rate, and the others follow it. Each is read again for
// that, rather than resampled twice.
static uint32_t rate_for(CliJackSession* session, const CliJackSlot* slot)
{
    const CliJackSlot* playing = playing_slot(session);
    return slot == playing ? atomic_load(&session->client.running_rate) : playing->facts.rate;
}

static BfStatus load(CliJackSession* session, CliJackSlot* slot, const char* name,
                     CliJackSource* source, BfError* error)
{
    atomic_store(&session->is_loading, true);
    BinfoldFilter* filter = NULL;
    BfStatus status =
        cli_jack_read_source(session, source, NULL, rate_for(session, slot), &filter, error);
    if (status == BF_OK) {
        const BinfoldValues values = cli_jack_values_for(session, source);
        status = cli_jack_put(session, slot, name, source, filter, &values, error);
    }
    binfold_filter_unref(filter);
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
        cli_jack_source_free(gone.source);
        cli_jack_source_free(gone.failed);
    }
    pthread_mutex_unlock(&session->engine_lock);
    if (status != BF_OK) {
        return status;
    }
    const BinfoldChange change = {sizeof change, cli_jack_number_of(session, slot),
                                  .source = BINFOLD_SOURCE_NONE};
    return binfold_put(session->desk.convolver, &change, error);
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

// A failed load that --watch may yet play must not take the value back.
static BfStatus set_in(CliJackSession* session, CliJackSlot* slot, BinfoldParam param,
                       const char* text, BfError* error)
{
    BinfoldValues values = cli_jack_values_for(session, slot->source);
    BF_TRY(binfold_param_parse(param, text, &values, error));
    BF_TRY(cli_jack_put(session, slot, slot->name, slot->source, NULL, &values, error));
    if (slot->failed) {
        binfold_param_parse(param, text, &cli_jack_source_filter(slot->failed)->values, NULL);
    }
    return BF_OK;
}

// Headroom protects what is connected, so it holds for every filter, or else for none.
static BfStatus set_headroom(CliJackSession* session, const char* text, BfError* error)
{
    const BinfoldParam param = BINFOLD_PARAM_HEADROOM;
    const bool was_on = cli_jack_values_for(session, playing_slot(session)->source).of[param] > 0;
    BfStatus status = BF_OK;
    CliJackSlot* slot = session->slots;
    for (; status == BF_OK && slot < session->slots + CLI_JACK_MOST_SLOTS; ++slot) {
        status = slot->source ? set_in(session, slot, param, text, error) : BF_OK;
    }
    while (status != BF_OK && slot-- > session->slots) {
        if (slot->source) {
            set_in(session, slot, param, was_on ? "on" : "off", &(BfError){0});
        }
    }
    return status;
}

BfStatus cli_jack_change_slot(CliJackSession* session, CliJackTask* task, BfError* error)
{
    const CliJackOrder* order = &task->order;
    if (order->verb == CLI_JACK_UNLOAD) {
        return unload(session, order->subject, error);
    }
    CliJackSlot* playing = playing_slot(session);
    if (order->verb == CLI_JACK_RELOAD) {
        return load(session, playing, playing->name, playing->source, error);
    }
    if (order->verb == CLI_JACK_SET) {
        CliJackSlot* meant = find_slot(session, order->subject);
        return order->param == BINFOLD_PARAM_HEADROOM ? set_headroom(session, order->text, error)
               : meant ? set_in(session, meant, order->param, order->text, error)
                       : fail_to_find(order->subject, error);
    }
    const char* name = order->subject ? order->subject : playing->name;
    CliJackSlot* slot = NULL;
    CliJackSource* source = NULL;
    BF_TRY(find_room(session, name, &slot, error));
    BF_TRY(cli_jack_source_derive(playing->source, order->text, task->folder, &source, error));
    task->turn = cli_jack_source_turn(source);
    if (slot != playing && cli_jack_is_any_axis(task->turn.axes)) {
        cli_jack_source_free(source);
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "all filters share the head, so one that waits cannot turn it; use the "
                       "commands yaw, pitch and roll");
    }
    return load_another(session, slot, name, source, error);
}

// Only the filter that plays can be silent, so it goes first.
static void follow_rate(CliJackSession* session)
{
    const uint32_t first = cli_jack_number_of(session, playing_slot(session));
    for (size_t s = 0; s < CLI_JACK_MOST_SLOTS; ++s) {
        CliJackSlot* slot = &session->slots[(first + s) % CLI_JACK_MOST_SLOTS];
        const uint32_t rate = rate_for(session, slot);
        if (!slot->source || slot->tried_rate == rate) {
            continue;
        }
        slot->tried_rate = rate;
        BfError error;
        if (slot->facts.rate != rate && !(s == 0 && cli_jack_take_spare(session, rate)) &&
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
        cli_jack_source_free(session->slots[s].source);
        cli_jack_source_free(session->slots[s].failed);
    }
}
