#include "cli/jack/act.h"

#include "dsp/base/number.h"

#include <string.h>

CliJackWorker* cli_jack_worker_for(CliJackSession* session, const CliJackOrder* order)
{
    switch (order->verb) {
    case CLI_JACK_SET:
        return binfold_param_info(order->param)->scope == BINFOLD_OF_MIX ? NULL : &session->loading;
    case CLI_JACK_LOAD:
    case CLI_JACK_RELOAD:
    case CLI_JACK_PRELOAD:
    case CLI_JACK_UNLOAD:
        return &session->loading;
    case CLI_JACK_SWITCH:
        return &session->tending;
    default:
        return NULL;
    }
}

// The outputs from `*first` up to `*end`. A port's name wins over a number that looks the same.
static BfStatus find_outputs(const CliJackPorts* ports, const char* subject, uint32_t* first,
                             uint32_t* end, BfError* error)
{
    for (*first = 0; *first < ports->count; ++*first) {
        if (strcmp(ports->names[*first], subject) == 0) {
            *end = *first + 1;
            return BF_OK;
        }
    }
    uint64_t number = 0;
    if (bf_parse_count(subject, ports->count, &number) && number) {
        *end = (uint32_t)number;
        *first = *end - 1;
    } else if (strcmp(subject, "all") == 0) {
        *first = 0;
        *end = ports->count;
    } else {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "'%s' is not an output: give a number from 1 to %u, a port's name, or all",
                       subject, ports->count);
    }
    return BF_OK;
}

static BfStatus set_trims(const CliJackPorts* ports, const CliJackOrder* order, CliJackKnobs* knobs,
                          BfError* error)
{
    uint32_t first = 0;
    uint32_t end = 0;
    const BfStatus status = find_outputs(ports, order->subject, &first, &end, error);
    for (uint32_t o = first; status == BF_OK && o < end; ++o) {
        CliJackTrim* trim = &knobs->trims[o];
        if (order->verb == CLI_JACK_GAIN) {
            trim->gain_db = order->number;
        } else if (order->verb == CLI_JACK_MUTE) {
            trim->is_muted = order->choice == 0;
        } else if (order->verb == CLI_JACK_POLARITY) {
            trim->is_inverted = order->choice == 1;
        } else {
            trim->delay_ms = order->number;
        }
    }
    return status;
}

static BfStatus act(CliJackSession* session, const CliJackOrder* order, BfError* error)
{
    CliJackDesk* desk = &session->desk;
    CliJackKnobs knobs = desk->knobs;
    BfStatus status = BF_OK;
    switch (order->verb) {
    case CLI_JACK_SET:
    case CLI_JACK_WET:
    case CLI_JACK_DRY:
        knobs.values.of[order->param] = order->number;
        break;
    case CLI_JACK_BYPASS:
        CLI_JACK_KNOB(&knobs, ENABLED) = order->choice;
        break;
    case CLI_JACK_GAIN:
    case CLI_JACK_MUTE:
    case CLI_JACK_POLARITY:
    case CLI_JACK_DELAY:
        status = set_trims(&session->client.outputs, order, &knobs, error);
        break;
    case CLI_JACK_CLEAR:
        cli_jack_desk_meter(desk);
        desk->peaks = (CliJackPeaks){0};
        return BF_OK;
    default:
        return BF_OK;
    }
    return status == BF_OK ? cli_jack_desk_turn(desk, &knobs, error) : status;
}

static BfStatus turn(CliJackSession* session, const CliJackOrder* order, BfError* error)
{
    CliJackHead* head = &session->head;
    if (!session->playing->facts.turns) {
        return BF_FAIL(error, BF_BAD_FILE, "the filter does not begin with a set of directions");
    }
    if (order->verb == CLI_JACK_FRONT) {
        cli_jack_head_take_front(head);
    } else if (order->verb == CLI_JACK_INVERT) {
        head->inverted = order->axes;
    } else if (order->param == BINFOLD_PARAM_YAW) {
        head->tracked.yaw = order->number;
    } else if (order->param == BINFOLD_PARAM_PITCH) {
        head->tracked.pitch = order->number;
    } else {
        head->tracked.roll = order->number;
    }
    cli_jack_move_head(session);
    return BF_OK;
}

BfStatus cli_jack_act(CliJackSession* session, const CliJackOrder* order, BfError* error)
{
    const bool is_turn = (order->verb >= CLI_JACK_YAW && order->verb <= CLI_JACK_INVERT) ||
                         (order->verb == CLI_JACK_SET && order->param >= BINFOLD_PARAM_YAW &&
                          order->param <= BINFOLD_PARAM_ROLL);
    pthread_mutex_lock(&session->state_lock);
    const BfStatus status = is_turn ? turn(session, order, error) : act(session, order, error);
    pthread_mutex_unlock(&session->state_lock);
    return status;
}
