// The subcommands of `binfold`. Each is defined in its own folder, with its options and its help.
#pragma once

#include "cli/options.h"

#include <stdio.h>

enum {
    CLI_DONE = 0,
    CLI_FAILED = 1,
    CLI_WRONG_USAGE = 2,
};

typedef struct {
    const char* name;
    const char* summary;     // one short line, for `binfold --help`
    const char* usage;       // what follows "binfold NAME "; one form a line
    const char* description; // paragraphs, which the help wraps; an indented line is kept as it is
    const CliGroup* groups;  // ends with a zeroed one
    // `arguments` follow the command's name, and hold no --help. Returns the exit status.
    int (*run)(CliArguments arguments);
} CliCommand;

extern const CliCommand cli_render_command;
extern const CliCommand cli_jack_command;
extern const CliCommand cli_ctl_command;
extern const CliCommand cli_measure_command;
extern const CliCommand cli_verify_command;
extern const CliCommand cli_info_command;
extern const CliCommand cli_presets_command;
extern const CliCommand cli_devices_command;
extern const CliCommand cli_bench_command;

void cli_print_help(FILE* stream, const CliCommand* command);
