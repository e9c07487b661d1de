// `binfold ctl`: sends one command to a running client, and prints its answer.
#include "cli/command.h"
#include "cli/jack/address.h"
#include "cli/jack/memory.h"
#include "cli/jack/peer.h"
#include "cli/message.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct {
    const char* name;
    bool json;
} Settings;

static const CliOption options[] = {
    {"--name", "NAME", "of the client (default binfold)", cli_set_text, offsetof(Settings, name), 0,
     0},
    {"--json", NULL, "print the answer as one line of JSON", cli_set_flag, offsetof(Settings, json),
     0, 0},
    {0},
};

static const CliGroup groups[] = {{"Options", options, 0}, {0}};

// Leaves the command in `arguments`. Its words may look like options, as in `wet -6`.
static BfStatus take_options(Settings* settings, CliArguments* arguments, BfError* error)
{
    size_t kept = 0;
    for (size_t next = 0; next < arguments->count;) {
        char** word = &arguments->words[next];
        const CliOption* option = cli_find_option(groups, *word, strcspn(*word, "="), NULL);
        if (!option) {
            arguments->words[kept++] = arguments->words[next++];
            continue;
        }
        const bool has_next = option->value && !strchr(*word, '=') && next + 1 < arguments->count;
        CliArguments own = {word, has_next ? 2 : 1};
        next += own.count;
        if (cli_parse(groups, settings, &own, 0, error) != BF_OK) {
            return BF_BAD_ARGUMENT;
        }
    }
    arguments->count = kept;
    return kept ? BF_OK
                : BF_FAIL(error, BF_BAD_ARGUMENT, "no command; `binfold ctl help` lists them");
}

static void write_quoted(FILE* line, const char* word)
{
    fputc('\'', line);
    for (; *word; ++word) {
        if (*word == '\'') {
            fputs("'\"'\"", line);
        }
        fputc(*word, line);
    }
    fputc('\'', line);
}

// The client splits a subject and a filter's options into words again, so those are quoted. Any
// other value is the rest of the line, as it is.
static void write_command(FILE* line, CliArguments arguments)
{
    size_t value = 1;
    for (size_t v = 0; v < CLI_JACK_VERB_COUNT; ++v) {
        const CliJackSyntax* syntax = &cli_jack_syntax[v];
        value += syntax->subject && strcmp(syntax->option.name, arguments.words[0]) == 0;
    }
    const bool has_options = value < arguments.count && cli_jack_is_options(arguments.words[value]);
    fputs(arguments.words[0], line);
    for (size_t w = 1; w < arguments.count; ++w) {
        const char* word = arguments.words[w];
        fputc(' ', line);
        if (w == value && has_options) {
            fputs("--", line);
            write_quoted(line, word + 2);
        } else if (w < value || has_options) {
            write_quoted(line, word);
        } else {
            fputs(word, line);
        }
    }
}

// Wrong usage is told from a refusal even when no client runs.
static BfStatus check_command(const char* command, BfError* error)
{
    char copy[CLI_JACK_LONGEST_LINE];
    if (strchr(command, '\n')) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "a command cannot hold a line break");
    }
    if (strlen(command) + strlen(CLI_JACK_ASK_FOR_TEXT) >= sizeof copy) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "the command is too long");
    }
    snprintf(copy, sizeof copy, "%s", command);
    CliJackOrder order;
    return cli_jack_parse(copy, &order, error);
}

static BfStatus call(const char* name, int* connection, BfError* error)
{
    CliJackAddress address;
    BF_TRY(cli_jack_address(name, &address, error));
    *connection = cli_jack_connect(&address, 0);
    const int cause = errno;
    close(address.folder);
    if (*connection < 0 && cli_jack_service_address(name, &address, NULL) == BF_OK) {
        *connection = cli_jack_connect(&address, 0);
        close(address.folder);
    }
    if (*connection >= 0) {
        return BF_OK;
    }
    if (cause == ENOENT || cause == ECONNREFUSED) {
        return BF_FAIL(error, BF_SYSTEM_FAILED,
                       "no client called '%s' is playing; --name chooses another", name);
    }
    return BF_FAIL(error, BF_SYSTEM_FAILED, "the socket of '%s': %s", name, strerror(cause));
}

static bool send_text(int connection, const char* text)
{
    return send(connection, text, strlen(text), MSG_NOSIGNAL) == (ssize_t)strlen(text);
}

static BfStatus ask(const Settings* settings, const char* command, int* exit_status, BfError* error)
{
    int connection = -1;
    BF_TRY(call(settings->name, &connection, error));
    char head[2] = "";
    const bool is_answered =
        send_text(connection, settings->json ? CLI_JACK_ASK_FOR_JSON : CLI_JACK_ASK_FOR_TEXT) &&
        send_text(connection, command) && send_text(connection, "\n") &&
        shutdown(connection, SHUT_WR) == 0 &&
        recv(connection, head, sizeof head, MSG_WAITALL) == sizeof head && head[1] == '\n';
    *exit_status = head[0] - '0';
    FILE* stream = settings->json || *exit_status == CLI_DONE ? stdout : stderr;
    char bytes[4096];
    for (ssize_t count = 0; is_answered && (count = read(connection, bytes, sizeof bytes)) > 0;) {
        fwrite(bytes, 1, (size_t)count, stream);
    }
    close(connection);
    return is_answered ? BF_OK
                       : BF_FAIL(error, BF_SYSTEM_FAILED, "'%s' stopped before it answered",
                                 settings->name);
}

// What a guard has refused does not start, so this has to work with no client too.
static BfStatus forget(const Settings* settings, int* exit_status, BfError* error)
{
    int connection = -1;
    if (call(settings->name, &connection, error) == BF_OK) {
        close(connection);
        return ask(settings, "forget", exit_status, error);
    }
    BF_TRY(cli_jack_forget(settings->name, error));
    fputs(settings->json ? "{\"ok\":true}\n" : "", stdout);
    return BF_OK;
}

static BfStatus control(Settings* settings, CliArguments arguments, int* exit_status,
                        BfError* error)
{
    BF_TRY(take_options(settings, &arguments, error));
    char* command = NULL;
    size_t length = 0;
    FILE* line = open_memstream(&command, &length);
    if (!line) {
        return BF_FAIL_MEMORY(error);
    }
    write_command(line, arguments);
    BfStatus status = fclose(line) == 0 ? check_command(command, error) : BF_FAIL_MEMORY(error);
    if (status == BF_OK && strcmp(command, "help") == 0 && !settings->json) {
        cli_jack_print_help(stdout);
    } else if (status == BF_OK && strcmp(command, "forget") == 0) {
        status = forget(settings, exit_status, error);
    } else if (status == BF_OK) {
        status = ask(settings, command, exit_status, error);
    }
    free(command);
    return status;
}

static int run(CliArguments arguments)
{
    Settings settings = {.name = CLI_JACK_DEFAULT_NAME};
    int exit_status = CLI_DONE;
    BfError error;
    const BfStatus status = control(&settings, arguments, &exit_status, &error);
    if (status != BF_OK && settings.json) {
        cli_jack_refuse((CliJackReply){.stream = stdout, .is_json = true}, status, error.message);
    }
    return status == BF_OK ? exit_status : cli_exit_status(status, &error);
}

const CliCommand cli_ctl_command = {
    .name = "ctl",
    .summary = "send a command to a running `binfold jack`",
    .usage = "[--name NAME] COMMAND [--json]",
    .description =
        "Sends one command to a JACK client of yours, waits until it is done, and prints the "
        "answer. `binfold ctl help` lists the commands.\n\n"
        "  binfold ctl status\n"
        "  binfold ctl gain 3 -1.5\n"
        "  binfold ctl preload new --ir new.wav --normalize\n"
        "  binfold ctl switch new\n\n"
        "The exit status is 1 if the command fails or is refused, or if there is no such client.",
    .groups = groups,
    .run = run,
};
