#include "cli/jack/slots.h"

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

static uint32_t number_of(const CliJackSession* session, const CliJackSlot* slot)
{
    return (uint32_t)(slot - session->slots);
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

uint32_t cli_jack_publish(CliJackSession* session)
{
    BinfoldEngineInfo engine;
    binfold_engine_info(session->desk.convolver, &engine);
    pthread_mutex_lock(&session->state_lock);
    session->is_joined = session->client.jack;
    pthread_mutex_unlock(&session->state_lock);
    cli_jack_set_latency(&session->client, engine.latency);
    return engine.latency;
}

void cli_jack_announce(CliJackSession* session)
{
    const CliJackSlot* slot = session->playing;
    const uint32_t latency = cli_jack_publish(session);
    if (!session->settings.quiet) {
        cli_say("playing %s as '%s': %u in, %u out, %u taps at %u Hz, latency %u frames",
                cli_jack_source_name(slot->source), session->name, session->desk.inputs,
                session->desk.outputs, slot->facts.taps, slot->facts.rate, latency);
    }
}

// --- The speakers' guard, under `engine_lock`

// From here until settle(), the knobs must suit `bands` as well as the filter that plays.
static BfStatus check_bands(CliJackSession* session, const BinfoldBand* bands, BfError* error)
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

static BfStatus switch_to(CliJackSession* session, CliJackSlot* slot, BfError* error)
{
    const uint32_t rate = session->playing->facts.rate;
    if (slot->facts.rate != rate) {
        return BF_FAIL(error, BF_BAD_FILE, "'%s' has not been read at %u Hz", slot->name, rate);
    }
    BfStatus status = check_bands(session, slot->facts.bands, error);
    if (status == BF_OK) {
        status = binfold_select(session->desk.convolver, number_of(session, slot), error);
    }
    settle(session, status == BF_OK);
    if (status == BF_OK) {
        pthread_mutex_lock(&session->state_lock);
        session->playing = slot;
        pthread_mutex_unlock(&session->state_lock);
        cli_jack_announce(session);
    }
    return status;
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

// --- The convolver's hooks. The first two are called from within put().

static BfStatus read_source(CliJackSession* session, CliJackSource* source,
                            const BinfoldValues* values, uint32_t rate, BinfoldFilter** filter,
                            BfError* error)
{
    const uint32_t inputs = session->desk.inputs;
    const uint32_t outputs = session->desk.outputs;
    BinfoldRequest request = cli_filter_request(cli_jack_source_filter(source));
    request.values = values ? values : request.values;
    request.rate = rate;
    request.head_turns = true;
    request.inputs = inputs ? inputs : request.inputs;
    const BfStatus status =
        session->settings.watch
            ? cli_jack_watch_load(cli_jack_source_watch(source), request, filter, error)
            : binfold_filter_load(&request, filter, error);
    const BinfoldFilterInfo* info = status == BF_OK ? binfold_filter_info(*filter) : NULL;
    if (!info || !outputs || (info->inputs == inputs && info->outputs == outputs)) {
        return status;
    }
    bf_error_set(error, "%s is %u in, %u out, but the ports are %u in, %u out until a restart",
                 cli_jack_source_name(source), info->inputs, info->outputs, inputs, outputs);
    binfold_filter_unref(*filter);
    *filter = NULL;
    return BF_BAD_FILE;
}

static BfStatus read_again(void* context, const BinfoldRequest* request, BinfoldFilter** filter,
                           BfError* error)
{
    CliJackSession* session = context;
    return read_source(session, session->arrival.source, request->values, request->rate, filter,
                       error);
}

// Takes `engine_lock` unless it fails to measure, so that no switch comes between the check and the
// change.
static BfStatus admit(void* context, const BinfoldFilter* filter, BfError* error)
{
    CliJackSession* session = context;
    CliJackArrival* arrival = &session->arrival;
    const BinfoldFilterInfo* info = binfold_filter_info(filter);
    arrival->facts =
        (CliJackFacts){info->rate, info->length, info->headroom_db, .turns = info->turns};
    if (arrival->is_new && !session->settings.quiet) {
        cli_say_choices(filter);
    }
    if (info->is_silent) {
        cli_warn(CLI_SILENT_WARNING);
    }
    if (arrival->is_new && session->settings.osc && !info->turns) {
        cli_warn("--osc has no effect on a filter that does not begin with a set of directions");
    }
    BF_TRY(session->settings.is_full_range
               ? BF_OK
               : binfold_filter_bands(filter, arrival->facts.bands, error));
    pthread_mutex_lock(&session->engine_lock);
    arrival->is_measured = true;
    return check_bands(session, arrival->facts.bands, error);
}

static void on_event(void* context, const BinfoldEvent* event)
{
    const CliJackSession* session = context;
    if (event->kind == BINFOLD_EVENT_WARNING || event->error) {
        cli_warn("%s", event->error ? event->error->message : event->text);
    } else if (event->kind == BINFOLD_EVENT_NOTE && !session->settings.quiet) {
        cli_say("%s", event->text);
    }
}

// --- The loading runner

// A convolver is for one rate.
static BfStatus new_convolver(CliJackSession* session, uint32_t rate, uint32_t slot,
                              Binfold** convolver, BfError* error)
{
    BinfoldConfig config = binfold_default_config();
    config.rate = rate;
    config.inputs = session->desk.inputs;
    config.outputs = session->desk.outputs;
    config.block = atomic_load(&session->client.period);
    config.slots = CLI_JACK_MOST_SLOTS;
    config.device = session->settings.filter.device;
    config.hooks = (BinfoldHooks){session, read_again, admit, on_event, NULL};
    BF_TRY(binfold_new(&config, convolver, error));
    pthread_mutex_lock(&session->engine_lock);
    binfold_set_host(*convolver, 0, cli_jack_audio_priority(&session->client));
    pthread_mutex_unlock(&session->engine_lock);
    return binfold_select(*convolver, slot, error);
}

// Under `engine_lock`. The other slots are empty until they have been read at its rate.
static BfStatus adopt_convolver(CliJackSession* session, Binfold* convolver, CliJackSlot* slot,
                                BfError* error)
{
    Binfold* before = session->desk.convolver;
    pthread_mutex_lock(&session->state_lock);
    const BfStatus status = cli_jack_desk_attach(&session->desk, convolver, error);
    for (size_t s = 0; status == BF_OK && s < CLI_JACK_MOST_SLOTS; ++s) {
        session->slots[s].facts.rate = session->slots[s].tried_rate = 0;
    }
    if (status == BF_OK) {
        session->playing = slot;
        slot->facts = session->arrival.facts;
    }
    pthread_mutex_unlock(&session->state_lock);
    if (status == BF_OK) {
        cli_jack_set_convolver(&session->client, convolver, session->arrival.facts.rate);
        binfold_free(before);
    }
    return status;
}

// Gives `slot` these values and `source`, with `filter` if it has just been read from that.
static BfStatus put(CliJackSession* session, CliJackSlot* slot, const char* name,
                    CliJackSource* source, BinfoldFilter* filter, const BinfoldValues* values,
                    BfError* error)
{
    CliJackArrival* arrival = &session->arrival;
    *arrival = (CliJackArrival){source, .is_new = filter};
    pthread_mutex_lock(&session->state_lock);
    Binfold* convolver = session->desk.convolver;
    const uint32_t rate = filter ? binfold_filter_info(filter)->rate : 0;
    const bool is_new_rate = filter && rate != session->playing->facts.rate;
    // While the stages of an engine move one by one, a mixture of two crossovers passes anything.
    const BinfoldChange change = {number_of(session, slot),
                                  filter ? BINFOLD_SOURCE_GIVEN : BINFOLD_SOURCE_SAME, filter,
                                  values,
                                  is_new_rate                   ? BINFOLD_AT_ONCE
                                  : session->desk.feeds_drivers ? BINFOLD_RING_OUT
                                                                : BINFOLD_SMOOTHLY};
    pthread_mutex_unlock(&session->state_lock);
    BfStatus status =
        is_new_rate ? new_convolver(session, rate, change.slot, &convolver, error) : BF_OK;
    if (status == BF_OK) {
        status = binfold_put(convolver, &change, error);
    }
    if (!arrival->is_measured) {
        pthread_mutex_lock(&session->engine_lock);
    }
    if (status == BF_OK && is_new_rate) {
        status = adopt_convolver(session, convolver, slot, error);
    }
    const bool is_heard = slot == session->playing;
    settle(session, status == BF_OK && is_heard && arrival->is_measured);
    if (status == BF_OK) {
        CliJackSource* before = slot->source;
        pthread_mutex_lock(&session->state_lock);
        memmove(slot->name, name, strlen(name) + 1);
        slot->source = source;
        slot->facts = arrival->is_measured ? arrival->facts : slot->facts;
        cli_jack_source_filter(source)->values = *values;
        cli_take_values(&session->desk.knobs.values, values, BINFOLD_OF_ENGINE);
        pthread_mutex_unlock(&session->state_lock);
        slot->tried_rate = slot->facts.rate;
        if (before != source) {
            cli_jack_source_free(before);
        }
        if (is_heard && before && filter) {
            cli_jack_announce(session);
        }
        cli_jack_publish(session);
    } else if (is_new_rate) {
        binfold_free(convolver);
    }
    pthread_mutex_unlock(&session->engine_lock);
    return status;
}

// The source's own, with those of the engine as they now stand.
static BinfoldValues values_for(CliJackSession* session, CliJackSource* source)
{
    pthread_mutex_lock(&session->state_lock);
    BinfoldValues values = cli_jack_source_filter(source)->values;
    cli_take_values(&values, &session->desk.knobs.values, BINFOLD_OF_ENGINE);
    pthread_mutex_unlock(&session->state_lock);
    return values;
}

BfStatus cli_jack_read_first(CliJackSession* session, CliJackSource* source, uint32_t rate,
                             BinfoldFilter** filter, BfError* error)
{
    CliJackWatch* watch = cli_jack_source_watch(source);
    for (;;) {
        const BfStatus status = read_source(session, source, NULL, rate, filter, error);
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
    const BinfoldValues values = values_for(session, source);
    return put(session, session->slots, FIRST_SLOT_NAME, source, filter, &values, error);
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
    BfStatus status = read_source(session, source, NULL, rate_for(session, slot), &filter, error);
    if (status == BF_OK) {
        const BinfoldValues values = values_for(session, source);
        status = put(session, slot, name, source, filter, &values, error);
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
    const BinfoldChange change = {number_of(session, slot), .source = BINFOLD_SOURCE_NONE};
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
    BinfoldValues values = values_for(session, slot->source);
    BF_TRY(binfold_param_parse(param, text, &values, error));
    BF_TRY(put(session, slot, slot->name, slot->source, NULL, &values, error));
    if (slot->failed) {
        binfold_param_parse(param, text, &cli_jack_source_filter(slot->failed)->values, NULL);
    }
    return BF_OK;
}

// Headroom protects what is connected, so it holds for every filter, or else for none.
static BfStatus set_headroom(CliJackSession* session, const char* text, BfError* error)
{
    const BinfoldParam param = BINFOLD_PARAM_HEADROOM;
    const bool was_on = values_for(session, playing_slot(session)->source).of[param] > 0;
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

BfStatus cli_jack_change_slot(CliJackSession* session, const CliJackTask* task, BfError* error)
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
    return load_another(session, slot, name, source, error);
}

// Only the filter that plays can be silent, so it goes first.
static void follow_rate(CliJackSession* session)
{
    const uint32_t first = number_of(session, playing_slot(session));
    for (size_t s = 0; s < CLI_JACK_MOST_SLOTS; ++s) {
        CliJackSlot* slot = &session->slots[(first + s) % CLI_JACK_MOST_SLOTS];
        const uint32_t rate = rate_for(session, slot);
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
        cli_jack_source_free(session->slots[s].source);
        cli_jack_source_free(session->slots[s].failed);
    }
}
