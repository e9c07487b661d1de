#include "cli/jack/peer.h"

#include "cli/jack/act.h"
#include "cli/message.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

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

static BfStatus hand_over(CliJackPeer* peer, CliJackWorker* worker, const CliJackOrder* order,
                          BfError* error)
{
    char folder[PATH_MAX];
    if (peer->process) {
        find_folder(peer->process, folder);
    }
    CliJackTask* task = cli_jack_task_new(order, peer->process ? folder : NULL, peer);
    const BfStatus status =
        task ? cli_jack_worker_give(worker, task, error) : (BfStatus)BF_FAIL_MEMORY(error);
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
    CliJackWorker* worker = cli_jack_worker_for(session, &order);
    const BfStatus status =
        worker ? hand_over(peer, worker, &order, &error) : cli_jack_act(session, &order, &error);
    if (!worker || status != BF_OK) {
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
