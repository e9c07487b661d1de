#include "cli/jack/peer.h"

#include "cli/jack/session.h"
#include "cli/message.h"
#include "dsp/base/number.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

// --- Carries out commands, on the main thread and without waiting.

// Whether a runner has to carry the order out.
static bool takes_time(const CliJackOrder* order)
{
    const CliJackVerb verb = order->verb;
    return verb == CLI_JACK_LOAD || verb == CLI_JACK_RELOAD || verb == CLI_JACK_PRELOAD ||
           verb == CLI_JACK_UNLOAD || verb == CLI_JACK_SWITCH ||
           (verb == CLI_JACK_SET && binfold_param_info(order->param)->scope != BINFOLD_OF_MIX);
}

// The trim of an output, or that of all. A port's name wins over a number that looks the same.
static CliJackTrim* find_trim(const CliJackPorts* ports, const char* subject, CliJackKnobs* knobs)
{
    for (uint32_t o = 0; o < ports->count; ++o) {
        if (strcmp(ports->names[o], subject) == 0) {
            return &knobs->trims[o];
        }
    }
    uint64_t number = 0;
    return bf_parse_count(subject, ports->count, &number) && number ? &knobs->trims[number - 1]
           : strcmp(subject, "all") == 0                            ? &knobs->all
                                                                    : NULL;
}

static BfStatus set_trims(const CliJackPorts* ports, const CliJackOrder* order, CliJackKnobs* knobs,
                          BfError* error)
{
    CliJackTrim* trim = find_trim(ports, order->subject, knobs);
    if (!trim) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "'%s' is not an output: give a number from 1 to %u, a port's name, or all",
                       order->subject, ports->count);
    }
    if (order->verb == CLI_JACK_GAIN) {
        trim->gain_db = order->number;
    } else if (order->verb == CLI_JACK_POLARITY) {
        trim->is_inverted = order->choice == 1;
    } else if (order->verb == CLI_JACK_DELAY) {
        trim->delay_ms = order->number;
    } else if (trim == &knobs->all) {
        memset(knobs->is_muted_with_all, order->choice == 0, ports->count);
    } else {
        trim->is_muted = order->choice == 0;
        knobs->is_muted_with_all[trim - knobs->trims] = false;
    }
    return BF_OK;
}

static BfStatus act(CliJackSession* session, const CliJackOrder* order, BfError* error)
{
    CliJackDesk* desk = &session->desk;
    CliJackKnobs knobs = desk->knobs;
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
        BF_TRY(set_trims(&session->client.outputs, order, &knobs, error));
        BF_TRY(cli_jack_desk_turn(desk, &knobs, error));
        desk->forgets_trims = false;
        desk->is_unsaved = true;
        return BF_OK;
    case CLI_JACK_FORGET:
        cli_jack_desk_forget(desk);
        return BF_OK;
    case CLI_JACK_CLEAR:
        cli_jack_desk_meter(desk);
        desk->peaks = (CliJackPeaks){0};
        return BF_OK;
    default:
        return BF_OK;
    }
    return cli_jack_desk_turn(desk, &knobs, error);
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
    } else {
        const CliJackAxes axes = {order->param == BINFOLD_PARAM_YAW,
                                  order->param == BINFOLD_PARAM_PITCH,
                                  order->param == BINFOLD_PARAM_ROLL};
        cli_jack_head_turn(head,
                           (CliJackTurn){axes, {order->number, order->number, order->number}});
    }
    cli_jack_move_head(session);
    return BF_OK;
}

// A failure changes nothing. Does nothing for an order that only asks for an answer.
static BfStatus act_at_once(CliJackSession* session, const CliJackOrder* order, BfError* error)
{
    const bool is_turn = (order->verb >= CLI_JACK_YAW && order->verb <= CLI_JACK_INVERT) ||
                         (order->verb == CLI_JACK_SET && order->param >= BINFOLD_PARAM_YAW &&
                          order->param <= BINFOLD_PARAM_ROLL);
    pthread_mutex_lock(&session->state_lock);
    const BfStatus status = is_turn ? turn(session, order, error) : act(session, order, error);
    pthread_mutex_unlock(&session->state_lock);
    return status;
}

#define MOST_UNREAD_ANSWERS (64U << 10)

struct pollfd cli_jack_peer_poll(const CliJackPeer* peer)
{
    return (struct pollfd){cli_jack_lines_are_hungry(&peer->lines) ? peer->descriptor : -1, POLLIN,
                           0};
}

static void refuse(const CliJackPeer* peer, BfStatus status, const char* why)
{
    if (peer->is_console) {
        cli_say("%s", why);
    }
    cli_jack_refuse(peer->reply, status, why);
}

static void conclude(const CliJackPeer* peer, CliJackSession* session, const CliJackOrder* order,
                     BfStatus status, BfError* error)
{
    if (status != BF_OK) {
        bf_error_set(error, "%s: %s", cli_jack_syntax[order->verb].option.name, error->message);
        refuse(peer, status, error->message);
        return;
    }
    // With --json, standard output has nothing but answers.
    if (order->verb == CLI_JACK_HELP && peer->is_console && peer->reply.is_json) {
        cli_jack_print_help(stderr);
    }
    cli_jack_answer(session, peer->reply, order);
}

void cli_jack_finish_task(CliJackSession* session, CliJackTask* task)
{
    if (task->status == BF_OK && cli_jack_is_any_axis(task->turn.axes)) {
        pthread_mutex_lock(&session->state_lock);
        cli_jack_head_turn(&session->head, task->turn);
        cli_jack_move_head(session);
        pthread_mutex_unlock(&session->state_lock);
    }
    if (task->asker) {
        --task->asker->tasks;
        conclude(task->asker, session, &task->order, task->status, &task->error);
    } else if (task->status != BF_OK) {
        cli_warn("%s", task->error.message);
    }
    cli_jack_task_free(task);
}

// Where the peer's folder cannot be known, a relative path must fail, and not find another file.
static void find_folder(pid_t process, char folder[static PATH_MAX])
{
    char link[32];
    snprintf(link, sizeof link, "/proc/%d/cwd", (int)process);
    const ssize_t length = readlink(link, folder, PATH_MAX - 1);
    if (length > 0) {
        folder[length] = '\0';
    } else {
        snprintf(folder, PATH_MAX, "/(the sender's folder is unknown)");
    }
}

static BfStatus hand_over(CliJackPeer* peer, CliJackRunner* runner, const CliJackOrder* order,
                          BfError* error)
{
    char folder[PATH_MAX];
    if (peer->process) {
        find_folder(peer->process, folder);
    }
    // A `set` is for the filter that was heard when it was given, however long it waits.
    CliJackOrder given = *order;
    pthread_mutex_lock(&runner->session->state_lock);
    given.subject = order->verb == CLI_JACK_SET ? runner->session->playing->name : order->subject;
    CliJackTask* task = cli_jack_task_new(&given, peer->process ? folder : NULL, peer);
    pthread_mutex_unlock(&runner->session->state_lock);
    const BfStatus status =
        task ? cli_jack_runner_give(runner, task, error) : BF_FAIL_MEMORY(error);
    peer->tasks += status == BF_OK;
    return status;
}

static char* take_form(CliJackPeer* peer, char* line)
{
    const size_t length = strlen(CLI_JACK_ASK_FOR_TEXT);
    const bool is_text = strncmp(line, CLI_JACK_ASK_FOR_TEXT, length) == 0;
    peer->reply.is_json = !is_text;
    peer->reply.has_exit_status = is_text || strncmp(line, CLI_JACK_ASK_FOR_JSON, length) == 0;
    return peer->reply.has_exit_status ? line + length : line;
}

// Returns false if the line says to quit.
static bool obey(CliJackPeer* peer, CliJackSession* session, char* line)
{
    CliJackOrder order;
    BfError error;
    if (cli_jack_parse(line, &order, &error) != BF_OK) {
        refuse(peer, BF_BAD_ARGUMENT, error.message);
        return true;
    }
    CliJackRunner* runner = order.verb == CLI_JACK_SWITCH ? &session->tending : &session->loading;
    const bool is_slow = takes_time(&order);
    const BfStatus status =
        is_slow ? hand_over(peer, runner, &order, &error) : act_at_once(session, &order, &error);
    const bool is_written = status == BF_OK && order.verb >= CLI_JACK_GAIN &&
                            order.verb <= CLI_JACK_FORGET &&
                            hand_over(peer, &session->tending, &order, &error) == BF_OK;
    if ((!is_slow && !is_written) || status != BF_OK) {
        conclude(peer, session, &order, status, &error);
    }
    return order.verb != CLI_JACK_QUIT;
}

bool cli_jack_peer_serve(CliJackPeer* peer, CliJackSession* session)
{
    while ((!peer->tasks || peer->is_typing) &&
           cli_jack_outlet_send(peer->outlet) < MOST_UNREAD_ANSWERS) {
        const char* fault = NULL;
        char* line = cli_jack_lines_next(&peer->lines, &fault);
        if (!line) {
            break;
        }
        if (peer->lines.keys) {
            cli_line(stderr, "> %s", line);
        }
        line = peer->is_console ? line : take_form(peer, line);
        if (fault) {
            refuse(peer, BF_BAD_ARGUMENT, fault);
        } else if (!cli_jack_is_blank(line) && !obey(peer, session, line)) {
            return false;
        }
    }
    return true;
}
