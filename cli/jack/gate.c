#include "cli/jack/gate.h"

#include "cli/message.h"

#include <string.h>

uint32_t cli_jack_publish(CliJackSession* session)
{
    const BinfoldEngineInfo engine = binfold_engine_info(session->desk.convolver);
    pthread_mutex_lock(&session->state_lock);
    session->is_joined = session->client.is_open;
    pthread_mutex_unlock(&session->state_lock);
    session->driver->tend(session, engine.latency);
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

void cli_jack_drop_spares(CliJackSession* session)
{
    ++session->edition;
    for (size_t place = 0; place < CLI_JACK_MOST_SPARES; ++place) {
        CliJackSpare* spare = &session->desk.spares[place];
        Binfold* convolver = spare->convolver;
        session->has_tried[place] = false;
        if (convolver) {
            pthread_mutex_lock(&session->state_lock);
            spare->convolver = NULL;
            pthread_mutex_unlock(&session->state_lock);
            cli_jack_set_convolver(&session->client, NULL, spare->facts.rate);
            binfold_free(convolver);
        }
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

BfStatus cli_jack_switch_to(CliJackSession* session, CliJackSlot* slot, BfError* error)
{
    const uint32_t rate = session->playing->facts.rate;
    if (slot->facts.rate != rate) {
        return BF_FAIL(error, BF_BAD_FILE, "'%s' has not been read at %u Hz", slot->name, rate);
    }
    BfStatus status = check_bands(session, slot->facts.bands, error);
    if (status == BF_OK) {
        status = binfold_select(session->desk.convolver, cli_jack_number_of(session, slot), error);
    }
    settle(session, status == BF_OK);
    if (status == BF_OK) {
        pthread_mutex_lock(&session->state_lock);
        session->playing = slot;
        pthread_mutex_unlock(&session->state_lock);
        cli_jack_drop_spares(session);
        cli_jack_announce(session);
    }
    return status;
}

// --- The convolver's hooks. The first two are called from within cli_jack_put().

BfStatus cli_jack_read_source(CliJackSession* session, CliJackSource* source,
                              const BinfoldValues* values, uint32_t rate, BinfoldFilter** filter,
                              BfError* error)
{
    const uint32_t inputs = session->desk.inputs;
    const uint32_t outputs = session->desk.outputs;
    BinfoldRequest request = cli_filter_request(cli_jack_source_filter(source));
    request.values = values ? values : request.values;
    request.rate = rate;
    request.head_turns = true;
    memcpy(request.kept, cli_jack_source_kept(source), sizeof request.kept);
    request.inputs = inputs ? inputs : request.inputs;
    const BfStatus status =
        session->settings.watch
            ? cli_jack_watch_load(cli_jack_source_watch(source), request, filter, error)
            : binfold_filter_load(&request, filter, error);
    const BinfoldFilterInfo* info = status == BF_OK ? binfold_filter_info(*filter) : NULL;
    if (info && session->desk.is_desktop && cli_jack_lacks_rate(info)) {
        bf_error_set(error, CLI_JACK_LACKS_RATE, cli_jack_source_name(source));
    } else if (info && !info->has_directions &&
               cli_jack_is_any_axis(cli_jack_source_turn(source).axes)) {
        bf_error_set(error,
                     "--yaw, --pitch and --roll are for a set of directions, and %s has none",
                     cli_jack_source_name(source));
    } else if (info && outputs && (info->inputs != inputs || info->outputs != outputs)) {
        bf_error_set(error, "%s is %u in, %u out, but the ports are %u in, %u out until a restart",
                     cli_jack_source_name(source), info->inputs, info->outputs, inputs, outputs);
    } else {
        return status;
    }
    binfold_filter_unref(*filter);
    *filter = NULL;
    return BF_BAD_FILE;
}

static BfStatus read_again(void* context, const BinfoldRequest* request, BinfoldFilter** filter,
                           BfError* error)
{
    CliJackSession* session = context;
    return cli_jack_read_source(session, session->arrival.source, request->values, request->rate,
                                filter, error);
}

// Takes `engine_lock` unless it fails to measure, so that no switch comes between the check and the
// change.
static BfStatus admit(void* context, const BinfoldFilter* filter, BfError* error)
{
    CliJackSession* session = context;
    CliJackArrival* arrival = &session->arrival;
    const BinfoldFilterInfo* info = binfold_filter_info(filter);
    const uint32_t peak = session->desk.is_desktop ? binfold_filter_peak(filter) : 0;
    arrival->facts = (CliJackFacts){info->rate,
                                    info->length,
                                    peak > info->latency ? peak - info->latency : 0,
                                    info->headroom_db,
                                    {info->gain_db[0], info->gain_db[1]},
                                    {info->kept[0], info->kept[1]},
                                    info->turns,
                                    .follows_rate = info->follows_rate};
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
    binfold_set_host(*convolver, 0, session->driver->priority(session));
    pthread_mutex_unlock(&session->engine_lock);
    return binfold_select(*convolver, slot, error);
}

void cli_jack_take_convolver(CliJackSession* session, Binfold* convolver, CliJackSlot* slot,
                             const CliJackFacts* facts)
{
    cli_jack_desk_attach(&session->desk, convolver);
    for (size_t s = 0; s < CLI_JACK_MOST_SLOTS; ++s) {
        session->slots[s].facts.rate = session->slots[s].tried_rate = 0;
    }
    session->playing = slot;
    slot->facts = *facts;
}

// Under `engine_lock`.
static BfStatus adopt_convolver(CliJackSession* session, Binfold* convolver, CliJackSlot* slot,
                                BfError* error)
{
    Binfold* before = session->desk.convolver;
    const uint32_t old_rate = session->playing->facts.rate;
    cli_jack_drop_spares(session);
    pthread_mutex_lock(&session->state_lock);
    const BfStatus status = cli_jack_desk_prepare(&session->desk, convolver, error);
    if (status == BF_OK) {
        cli_jack_take_convolver(session, convolver, slot, &session->arrival.facts);
    }
    pthread_mutex_unlock(&session->state_lock);
    if (status == BF_OK) {
        cli_jack_set_convolver(&session->client, NULL, old_rate);
        cli_jack_set_convolver(&session->client, convolver, slot->facts.rate);
        binfold_free(before);
    }
    return status;
}

void cli_jack_put_spare(CliJackSession* session, CliJackSlot* slot, size_t place, uint64_t edition)
{
    const uint32_t rate = session->driver->spare_rates[place];
    const BinfoldValues values = cli_jack_values_for(session, slot->source);
    BinfoldChange change = {sizeof change, cli_jack_number_of(session, slot), BINFOLD_SOURCE_GIVEN,
                            .values = &values, .hand_over = BINFOLD_AT_ONCE};
    CliJackArrival* arrival = &session->arrival;
    *arrival = (CliJackArrival){.source = slot->source};
    Binfold* convolver = NULL;
    BfError error;
    bool is_kept =
        cli_jack_read_source(session, slot->source, NULL, rate, &change.filter, &error) == BF_OK &&
        new_convolver(session, rate, change.slot, &convolver, &error) == BF_OK &&
        binfold_put(convolver, &change, &error) == BF_OK;
    if (!arrival->is_measured) {
        pthread_mutex_lock(&session->engine_lock);
    }
    pthread_mutex_lock(&session->state_lock);
    is_kept = is_kept && edition == session->edition &&
              cli_jack_desk_prepare(&session->desk, convolver, &error) == BF_OK;
    if (is_kept) {
        session->desk.spares[place] = (CliJackSpare){convolver, arrival->facts};
    }
    pthread_mutex_unlock(&session->state_lock);
    settle(session, false);
    if (is_kept) {
        cli_jack_set_convolver(&session->client, convolver, rate);
    } else {
        binfold_free(convolver);
    }
    pthread_mutex_unlock(&session->engine_lock);
    binfold_filter_unref(change.filter);
}

BfStatus cli_jack_put(CliJackSession* session, CliJackSlot* slot, const char* name,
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
    const BinfoldChange change = {sizeof change,
                                  cli_jack_number_of(session, slot),
                                  filter ? BINFOLD_SOURCE_GIVEN : BINFOLD_SOURCE_SAME,
                                  filter,
                                  values,
                                  .hand_over = is_new_rate                   ? BINFOLD_AT_ONCE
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
        memcpy(cli_jack_source_kept(source), slot->facts.kept, sizeof slot->facts.kept);
        cli_jack_source_set_values(source, values);
        cli_take_values(&session->desk.knobs.values, values, BINFOLD_OF_ENGINE);
        pthread_mutex_unlock(&session->state_lock);
        slot->tried_rate = slot->facts.rate;
        if (before != source) {
            cli_jack_source_free(before);
        }
        if (is_heard) {
            cli_jack_drop_spares(session);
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

BinfoldValues cli_jack_values_for(CliJackSession* session, CliJackSource* source)
{
    pthread_mutex_lock(&session->state_lock);
    BinfoldValues values = cli_jack_source_filter(source)->values;
    cli_take_values(&values, &session->desk.knobs.values, BINFOLD_OF_ENGINE);
    // An auto gain counts on Wet only as far as it was lowered from the start, and still is.
    const double first_wet = session->settings.filter.values.of[BINFOLD_PARAM_WET];
    values.of[BINFOLD_PARAM_WET] =
        isfinite(first_wet) ? fmax(first_wet, CLI_JACK_KNOB(&session->desk.knobs, WET)) : 0;
    pthread_mutex_unlock(&session->state_lock);
    return values;
}
