#include "cli/jack/answer.h"

#include "cli/command.h"
#include "cli/jack/status.h"
#include "cli/message.h"

void cli_jack_print_help(FILE* stream)
{
    for (size_t v = 0; v < CLI_JACK_VERB_COUNT; ++v) {
        const CliJackSyntax* syntax = &cli_jack_syntax[v];
        char form[64];
        snprintf(form, sizeof form, "%s %s%s%s", syntax->option.name,
                 syntax->subject ? syntax->subject : "", syntax->subject ? " " : "",
                 syntax->option.value ? syntax->option.value : "");
        cli_line(stream, "%-30s%s", form, syntax->option.help);
    }
}

static CliJson begin(CliJackReply reply, int exit_status)
{
    CliJson json = {.stream = reply.stream};
    cli_clear_status();
    if (reply.has_exit_status) {
        fprintf(reply.stream, "%d\n", exit_status);
    }
    if (reply.is_json) {
        cli_json_begin_object(&json, NULL);
        cli_json_bool(&json, "ok", exit_status == CLI_DONE);
    }
    return json;
}

static void end(CliJackReply reply, CliJson* json)
{
    if (reply.is_json) {
        cli_json_end_object(json);
    }
    fflush(reply.stream);
}

void cli_jack_refuse(CliJackReply reply, BfStatus status, const char* why)
{
    CliJson json = begin(reply, status == BF_BAD_ARGUMENT ? CLI_WRONG_USAGE : CLI_FAILED);
    if (reply.is_json) {
        cli_json_string(&json, "error", why);
    } else if (reply.has_exit_status) {
        cli_line(reply.stream, "binfold: %s", why);
    }
    end(reply, &json);
}

static void write_help(CliJson* json)
{
    cli_json_begin_array(json, "commands");
    for (size_t v = 0; v < CLI_JACK_VERB_COUNT; ++v) {
        cli_json_string(json, NULL, cli_jack_syntax[v].option.name);
    }
    cli_json_end_array(json);
}

// Under `state_lock`. With no parameter it gives them all, each by its option's name.
static void write_values(CliJackSession* session, BinfoldParam wanted, CliJackReply reply,
                         CliJson* json)
{
    BinfoldValues values = cli_jack_source_filter(session->playing->source)->values;
    cli_take_values(&values, &session->desk.knobs.values, BINFOLD_OF_ENGINE);
    cli_take_values(&values, &session->desk.knobs.values, BINFOLD_OF_MIX);
    for (BinfoldParam param = 1; param < BINFOLD_PARAM_COUNT; ++param) {
        const char* name = binfold_param_info(param)->option;
        char text[sizeof values.speakers];
        binfold_param_print(param, &values, text, sizeof text);
        if (wanted && param != wanted) {
            continue;
        }
        if (reply.is_json) {
            cli_json_string(json, wanted ? "value" : name, text);
        } else {
            cli_line(reply.stream, "%-*s%s", wanted ? 0 : 16, wanted ? "" : name, text);
        }
    }
}

void cli_jack_answer(CliJackSession* session, CliJackReply reply, const CliJackOrder* order)
{
    const CliJackVerb verb = order->verb;
    CliJson json = begin(reply, CLI_DONE);
    if (verb == CLI_JACK_HELP && reply.is_json) {
        write_help(&json);
    } else if (verb == CLI_JACK_HELP) {
        cli_jack_print_help(reply.stream);
    } else if (verb == CLI_JACK_GET) {
        pthread_mutex_lock(&session->state_lock);
        write_values(session, order->param, reply, &json);
        pthread_mutex_unlock(&session->state_lock);
    } else if (verb == CLI_JACK_STATUS) {
        pthread_mutex_lock(&session->state_lock);
        cli_jack_desk_meter(&session->desk);
        if (reply.is_json) {
            cli_jack_write_status(session, &json);
        } else {
            cli_jack_print_status(session, reply.stream);
        }
        pthread_mutex_unlock(&session->state_lock);
    }
    end(reply, &json);
}
