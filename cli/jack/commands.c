#include "cli/jack/commands.h"

#include "cli/jack/status.h"
#include "cli/message.h"

#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r"
#define MOST_WORDS (2 * BF_MAX_CHANNELS + 64)

// `text` is the rest of the line, with no blanks around it.
typedef BfStatus Action(CliJackSession* session, const char* text, BfError* error);

typedef struct {
    const char* name;
    const char* value; // null if it takes none
    const char* help;
    Action* act; // null if the answer is all that there is to it
} Command;

// Splits `text` in place at blanks that are outside single or double quotes.
static BfStatus split_words(char* text, CliArguments* words, BfError* error)
{
    for (text += strspn(text, BLANKS); *text; text += strspn(text, BLANKS)) {
        if (words->count == MOST_WORDS) {
            return BF_FAIL(error, BF_BAD_ARGUMENT, "more than %u words", MOST_WORDS);
        }
        char* end = words->words[words->count++] = text;
        char quote = '\0';
        for (; *text && (quote || !strchr(BLANKS, *text)); ++text) {
            if (*text == quote) {
                quote = '\0';
            } else if (!quote && (*text == '"' || *text == '\'')) {
                quote = *text;
            } else {
                *end++ = *text;
            }
        }
        if (quote) {
            return BF_FAIL(error, BF_BAD_ARGUMENT, "a %c is not closed", quote);
        }
        text += *text != '\0';
        *end = '\0';
    }
    return BF_OK;
}

// `filter` will point into `text`.
static BfStatus parse_filter(char* text, CliFilter* filter, BfError* error)
{
    static const CliGroup groups[] = {CLI_FILTER_GROUPS(0), {0}};
    char* words[MOST_WORDS];
    CliArguments arguments = {words, 0};
    *filter = (CliFilter){0};
    BfStatus status = split_words(text, &arguments, error);
    if (status == BF_OK) {
        status = cli_parse(groups, filter, &arguments, 0, error);
    }
    return status == BF_OK ? cli_filter_check(filter, error) : status;
}

static BfStatus load(CliJackSession* session, const char* text, BfError* error)
{
    char* kept = strdup(text);
    if (!kept) {
        return BF_FAIL_MEMORY(error);
    }
    CliFilter filter = session->settings.filter;
    filter.files = (CliList){.items = {kept}, .count = 1};
    filter.request.preset = NULL;
    BfStatus status = strncmp(text, "--", 2) == 0 ? parse_filter(kept, &filter, error) : BF_OK;
    if (status == BF_OK) {
        status = cli_jack_session_load(session, &filter, error);
    }
    if (status != BF_OK) {
        free(kept);
        return status;
    }
    free(session->filter_text);
    session->filter_text = kept;
    return BF_OK;
}

static BfStatus reload(CliJackSession* session, const char* text, BfError* error)
{
    (void)text;
    return cli_jack_session_load(session, &session->settings.filter, error);
}

// Takes what the command-line option `name` takes.
static BfStatus set_gain(CliJackSession* session, const char* name, const char* text, double* gain,
                         BfError* error)
{
    static const CliGroup groups[] = {{NULL, cli_mix_options, 0}, {0}};
    const CliOption* option = cli_find_option(groups, name, strlen(name), NULL);
    double value = 0;
    const BfStatus status = option->set(option, text, &value, error);
    if (status == BF_OK) {
        *gain = value;
        cli_jack_session_mix(session);
    }
    return status;
}

static BfStatus set_wet(CliJackSession* session, const char* text, BfError* error)
{
    return set_gain(session, "--wet", text, &session->settings.mix.wet, error);
}

static BfStatus set_dry(CliJackSession* session, const char* text, BfError* error)
{
    return set_gain(session, "--dry", text, &session->settings.mix.dry, error);
}

static BfStatus set_bypass(CliJackSession* session, const char* text, BfError* error)
{
    if (strcmp(text, "on") != 0 && strcmp(text, "off") != 0) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "'%s' is neither on nor off", text);
    }
    session->settings.bypass = strcmp(text, "on") == 0;
    cli_jack_session_mix(session);
    return BF_OK;
}

enum {
    STATUS,
    HELP,
    QUIT,
};

static const Command commands[] = {
    [STATUS] = {"status", NULL, "print the filter, the mix, the load and the device", NULL},
    [HELP] = {"help", NULL, "print this list", NULL},
    [QUIT] = {"quit", NULL, "exit", NULL},
    {"load", "FILE|FILTER", "fade to another file, or to what options such as --preset give", load},
    {"reload", NULL, "read the filter's files again", reload},
    {"wet", "DB|off", "set the gain of the filtered sound", set_wet},
    {"dry", "DB|off", "set the gain of the unfiltered sound", set_dry},
    {"bypass", "on|off", "pass the input alone, delayed by the latency", set_bypass},
    {0},
};

// With --json, standard output has nothing but answers.
static void print_help(const CliJackSession* session)
{
    for (const Command* command = commands; command->name; ++command) {
        cli_line(session->settings.json ? stderr : stdout, "%-7s%-13s%s", command->name,
                 command->value ? command->value : "", command->help);
    }
}

static void answer_in_json(const CliJackSession* session, const char* failure, bool with_status)
{
    CliJson json = {.stream = stdout};
    cli_clear_status();
    cli_json_begin_object(&json, NULL);
    cli_json_bool(&json, "ok", !failure);
    if (failure) {
        cli_json_string(&json, "error", failure);
    } else if (with_status) {
        cli_jack_write_status(session, &json);
    }
    cli_json_end_object(&json);
    fflush(stdout);
}

void cli_jack_refuse(const CliJackSession* session, const char* why)
{
    cli_say("%s", why);
    if (session->settings.json) {
        answer_in_json(session, why, false);
    }
}

static void answer(const CliJackSession* session, const Command* command)
{
    if (command == &commands[HELP]) {
        print_help(session);
    }
    if (session->settings.json) {
        answer_in_json(session, NULL, command == &commands[STATUS]);
    } else if (command == &commands[STATUS]) {
        cli_jack_print_status(session);
    }
}

static BfStatus act(CliJackSession* session, const Command* command, const char* name,
                    const char* text, BfError* error)
{
    if (!command->name) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "unknown command '%s'; `help` lists them", name);
    }
    if (!command->value != !*text) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "%s takes %s", name,
                       command->value ? command->value : "no value");
    }
    const BfStatus status = command->act ? command->act(session, text, error) : BF_OK;
    return status == BF_OK ? BF_OK : BF_FAIL(error, status, "%s: %s", name, error->message);
}

static char* trim(char* text)
{
    text += strspn(text, BLANKS);
    for (char* end = text + strlen(text); end > text && strchr(BLANKS, end[-1]);) {
        *--end = '\0';
    }
    return text;
}

bool cli_jack_obey(CliJackSession* session, char* line)
{
    char* name = trim(line);
    if (!*name || *name == '#') {
        return true;
    }
    char* text = name + strcspn(name, BLANKS);
    if (*text) {
        *text++ = '\0';
    }
    const Command* command = commands;
    while (command->name && strcmp(command->name, name) != 0) {
        ++command;
    }
    BfError error;
    if (act(session, command, name, trim(text), &error) != BF_OK) {
        cli_jack_refuse(session, error.message);
        return true;
    }
    answer(session, command);
    return command != &commands[QUIT];
}
