#include "cli/jack/parse.h"

#include <stdio.h>
#include <string.h>

#define BLANKS " \t\r"
#define MOST_DB 200.0
#define MOST_WORDS (2 * BF_MAX_CHANNELS + 64)

#define NOTHING NULL, 0, 0, 0
#define TEXT cli_set_text, offsetof(CliJackOrder, text), 0, 0
#define CHOICE cli_set_choice, offsetof(CliJackOrder, choice), 0, 0
#define DECIBELS cli_set_decibels, offsetof(CliJackOrder, number), -MOST_DB, MOST_DB
#define PARAM(name) cli_set_text, offsetof(CliJackOrder, text), BINFOLD_PARAM_##name, 0
#define NUMBER(least, most) cli_set_number, offsetof(CliJackOrder, number), least, most

const CliJackSyntax cli_jack_syntax[CLI_JACK_VERB_COUNT] = {
    [CLI_JACK_LOAD] = {{"load", "FILE|FILTER", "fade to another file, or a whole new filter", TEXT},
                       NULL},
    [CLI_JACK_RELOAD] = {{"reload", NULL, "read the filter's files again", NOTHING}, NULL},
    [CLI_JACK_PRELOAD] = {{"preload", "FILE|FILTER", "make another filter ready", TEXT}, "NAME"},
    [CLI_JACK_SWITCH] = {{"switch", NULL, "fade to it at once; the first is main", NOTHING},
                         "NAME"},
    [CLI_JACK_UNLOAD] = {{"unload", NULL, "forget it", NOTHING}, "NAME"},
    [CLI_JACK_SET] = {{"set", "VALUE", "move a parameter, as its option would", TEXT}, "PARAM"},
    [CLI_JACK_GET] = {{"get", NULL, "print its value; all lists them", NOTHING}, "PARAM"},
    [CLI_JACK_WET] = {{"wet", "DB|off", "set the gain of the filtered sound", PARAM(WET)}, NULL},
    [CLI_JACK_DRY] = {{"dry", "DB|off", "set the gain of the unfiltered sound", PARAM(DRY)}, NULL},
    [CLI_JACK_BYPASS] = {{"bypass", "on|off", "pass the input alone", CHOICE}, NULL},
    [CLI_JACK_GAIN] = {{"gain", "DB|off", "of an output by number or name, or on top of all",
                        DECIBELS},
                       "OUT"},
    [CLI_JACK_MUTE] = {{"mute", "on|off", "silence it, and keep its gain", CHOICE}, "OUT"},
    [CLI_JACK_POLARITY] = {{"polarity", "normal|inverted", "set its sign", CHOICE}, "OUT"},
    [CLI_JACK_DELAY] = {{"delay", "MS", "delay it, by up to a second", NUMBER(0, 1000)}, "OUT"},
    [CLI_JACK_FORGET] = {{"forget", NULL, "the speakers were rewired: drop what is remembered",
                          NOTHING},
                         NULL},
    [CLI_JACK_YAW] = {{"yaw", "DEGREES", "turn the head to the left", PARAM(YAW)}, NULL},
    [CLI_JACK_PITCH] = {{"pitch", "DEGREES", "look up", PARAM(PITCH)}, NULL},
    [CLI_JACK_ROLL] = {{"roll", "DEGREES", "put the right ear down", PARAM(ROLL)}, NULL},
    [CLI_JACK_FRONT] = {{"front", NULL, "the way that the head points now is the front", NOTHING},
                        NULL},
    [CLI_JACK_INVERT] = {{"invert", "AXES", "of the tracker: any of yaw,pitch,roll, or none",
                          cli_jack_set_axes, offsetof(CliJackOrder, axes), 0, 0},
                         NULL},
    [CLI_JACK_STATUS] = {{"status", NULL, "print the filter, the levels and the load", NOTHING},
                         NULL},
    [CLI_JACK_CLEAR] = {{"clear", NULL, "start the peaks and their counts again", NOTHING}, NULL},
    [CLI_JACK_HELP] = {{"help", NULL, "print this list", NOTHING}, NULL},
    [CLI_JACK_QUIT] = {{"quit", NULL, "exit", NOTHING}, NULL},
};

BfStatus cli_jack_set_axes(const CliOption* option, const char* text, void* field, BfError* error)
{
    (void)option;
    CliJackAxes axes = {0};
    for (const char* rest = strcmp(text, "none") == 0 ? "" : text; *rest; rest += *rest == ',') {
        char word[8] = "";
        int length = 0;
        sscanf(rest, " %7[a-zA-Z] %n", word, &length);
        rest += length;
        bool* axis = *rest && *rest != ','            ? NULL
                     : strcasecmp(word, "yaw") == 0   ? &axes.yaw
                     : strcasecmp(word, "pitch") == 0 ? &axes.pitch
                     : strcasecmp(word, "roll") == 0  ? &axes.roll
                                                      : NULL;
        if (!axis) {
            return BF_FAIL(error, BF_BAD_ARGUMENT,
                           "'%s' is not none, nor any of yaw, pitch and roll with commas", text);
        }
        *axis = true;
    }
    *(CliJackAxes*)field = axes;
    return BF_OK;
}

// Takes the next word off `*text`, in place. It ends at a blank that is outside single or double
// quotes. `*word` is null if there is none.
static BfStatus take_word(char** text, char** word, BfError* error)
{
    char* next = *text + strspn(*text, BLANKS);
    char* end = next;
    *word = *next ? next : NULL;
    char quote = '\0';
    for (; *next && (quote || !strchr(BLANKS, *next)); ++next) {
        if (*next == quote) {
            quote = '\0';
        } else if (!quote && (*next == '"' || *next == '\'')) {
            quote = *next;
        } else {
            *end++ = *next;
        }
    }
    *text = next + (*next != '\0');
    *end = '\0';
    return quote ? BF_FAIL(error, BF_BAD_ARGUMENT, "a %c is not closed", quote) : BF_OK;
}

static char* trim(char* text)
{
    text += strspn(text, BLANKS);
    for (char* end = text + strlen(text); end > text && strchr(BLANKS, end[-1]);) {
        *--end = '\0';
    }
    return text;
}

bool cli_jack_is_blank(const char* line)
{
    line += strspn(line, BLANKS);
    return !*line || *line == '#';
}

// Only checks a parameter's value, whose other parts are known where it is set.
static BfStatus parse_param(const CliOption* option, CliJackOrder* order, BfError* error)
{
    const bool is_named =
        order->subject && (order->verb == CLI_JACK_SET || order->verb == CLI_JACK_GET);
    const char* name = is_named ? order->subject + strspn(order->subject, "-") : "";
    order->param = is_named                      ? binfold_param_find(name)
                   : option->set == cli_set_text ? (BinfoldParam)option->least
                                                 : BINFOLD_PARAM_NONE;
    if (is_named && !order->param && (order->verb == CLI_JACK_SET || strcmp(name, "all") != 0)) {
        return BF_FAIL(
            error, BF_BAD_ARGUMENT,
            "%s: there is no parameter '%s'; `get all` lists them, and `load` takes files",
            option->name, order->subject);
    }
    if (!order->param || !order->text) {
        return BF_OK;
    }
    BinfoldValues values = {0};
    if (binfold_param_parse(order->param, order->text, &values, error) != BF_OK) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "%s: %s", is_named ? name : option->name,
                       error->message);
    }
    order->number = values.of[order->param];
    return BF_OK;
}

static BfStatus parse_rest(const CliJackSyntax* syntax, char* rest, CliJackOrder* order,
                           BfError* error)
{
    const CliOption* option = &syntax->option;
    char* subject = NULL;
    if (syntax->subject && take_word(&rest, &subject, error) != BF_OK) {
        return BF_BAD_ARGUMENT;
    }
    order->subject = subject;
    rest = trim(rest);
    if (!syntax->subject != !(subject && *subject) || !option->value != !*rest) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "%s takes %s%s%s", option->name,
                       syntax->subject ? syntax->subject
                       : option->value ? ""
                                       : "no value",
                       syntax->subject && option->value ? " " : "",
                       option->value ? option->value : "");
    }
    if (option->set && option->set(option, rest, (char*)order + option->offset, error) != BF_OK) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "%s: %s", option->name, error->message);
    }
    return parse_param(option, order, error);
}

BfStatus cli_jack_parse(char* line, CliJackOrder* order, BfError* error)
{
    char* name = line + strspn(line, BLANKS);
    char* rest = name + strcspn(name, BLANKS);
    if (*rest) {
        *rest++ = '\0';
    }
    for (CliJackVerb verb = 0; verb < CLI_JACK_VERB_COUNT; ++verb) {
        if (strcmp(cli_jack_syntax[verb].option.name, name) == 0) {
            *order = (CliJackOrder){.verb = verb};
            return parse_rest(&cli_jack_syntax[verb], rest, order, error);
        }
    }
    return BF_FAIL(error, BF_BAD_ARGUMENT, "unknown command '%s'; `help` lists them", name);
}

bool cli_jack_is_options(const char* text)
{
    return strncmp(text, "--", 2) == 0;
}

BfStatus cli_jack_parse_filter(char* text, CliFilter* filter, BfError* error)
{
    static const CliGroup groups[] = {CLI_FILTER_GROUPS(0), {0}};
    char* words[MOST_WORDS + 1];
    CliArguments arguments = {words, 0};
    BfStatus status = BF_OK;
    while ((status = take_word(&text, &words[arguments.count], error)) == BF_OK &&
           words[arguments.count]) {
        if (arguments.count++ == MOST_WORDS) {
            return BF_FAIL(error, BF_BAD_ARGUMENT, "more than %u words", MOST_WORDS);
        }
    }
    const double headroom = filter->values.of[BINFOLD_PARAM_HEADROOM];
    cli_filter_init_live(filter);
    filter->values.of[BINFOLD_PARAM_HEADROOM] = headroom;
    if (status == BF_OK) {
        status = cli_parse(groups, filter, &arguments, 0, error);
    }
    return status == BF_OK ? cli_filter_check(filter, error) : status;
}
