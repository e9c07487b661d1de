// The commands of a running client, from text to values. peer.h carries them out, and answer.h
// prints what came of them.
#pragma once

#include "cli/filter.h"
#include "cli/jack/osc.h"

typedef enum {
    CLI_JACK_LOAD,
    CLI_JACK_RELOAD,
    CLI_JACK_PRELOAD,
    CLI_JACK_SWITCH,
    CLI_JACK_UNLOAD,
    CLI_JACK_SET,
    CLI_JACK_GET,
    CLI_JACK_WET,
    CLI_JACK_DRY,
    CLI_JACK_BYPASS,
    CLI_JACK_GAIN,
    CLI_JACK_MUTE,
    CLI_JACK_POLARITY,
    CLI_JACK_DELAY,
    CLI_JACK_FORGET,
    CLI_JACK_YAW,
    CLI_JACK_PITCH,
    CLI_JACK_ROLL,
    CLI_JACK_FRONT,
    CLI_JACK_INVERT,
    CLI_JACK_STATUS,
    CLI_JACK_CLEAR,
    CLI_JACK_HELP,
    CLI_JACK_QUIT,
    CLI_JACK_VERB_COUNT,
} CliJackVerb;

// A command is its name, then a subject if it has one, then a value if it has one.
typedef struct {
    CliOption option;    // the name, the value and the help. The field is in a CliJackOrder
    const char* subject; // what the help calls it, or null
} CliJackSyntax;

extern const CliJackSyntax cli_jack_syntax[CLI_JACK_VERB_COUNT];

// A command that has been read. The strings point into its line.
typedef struct {
    CliJackVerb verb;
    const char* subject;
    const char* text;
    BinfoldParam param; // that it sets or gets; none for `get all`
    double number;
    CliJackAxes axes;
    int choice; // the word's place in the value: 0 for "on" in on|off
} CliJackOrder;

CliSetter cli_jack_set_axes; // CliJackAxes

// True for an empty line or a comment.
bool cli_jack_is_blank(const char* line);

// Alters `line`. Fails with BF_BAD_ARGUMENT.
BfStatus cli_jack_parse(char* line, CliJackOrder* order, BfError* error);

// True if the text of a load is options, and not a file's name.
bool cli_jack_is_options(const char* text);

// Reads such options in place of those that `filter` has. Alters `text`, and `filter` points into
// it.
BfStatus cli_jack_parse_filter(char* text, CliFilter* filter, BfError* error);
