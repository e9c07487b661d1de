#include "cli/command.h"
#include "cli/json.h"
#include "cli/message.h"
#include "dsp/load/presets.h"

static const CliOption options[] = {
    {"--json", NULL, "print the names, descriptions and texts as JSON", cli_set_flag, 0, 0, 0},
    {0},
};

static const CliGroup groups[] = {{"Options", options, 0}, {0}};

static void print_json(const BfPreset* presets, size_t count)
{
    CliJson json = {.stream = stdout};
    cli_json_begin_object(&json, NULL);
    cli_json_begin_array(&json, "presets");
    for (size_t i = 0; i < count; ++i) {
        cli_json_begin_object(&json, NULL);
        cli_json_string(&json, "name", presets[i].name);
        cli_json_string(&json, "description", presets[i].description);
        cli_json_string(&json, "text", presets[i].text);
        cli_json_end_object(&json);
    }
    cli_json_end_array(&json);
    cli_json_end_object(&json);
}

static int run(CliArguments arguments)
{
    bool json = false;
    BfError error;
    if (cli_parse(groups, &json, &arguments, 1, &error) != BF_OK) {
        return cli_exit_status(BF_BAD_ARGUMENT, &error);
    }
    size_t count = 1;
    const BfPreset* presets =
        arguments.count ? bf_preset_find(arguments.words[0]) : bf_presets(&count);
    if (!presets) {
        cli_say("there is no preset '%s'; `binfold presets` lists them", arguments.words[0]);
        return CLI_WRONG_USAGE;
    }
    if (json) {
        print_json(presets, count);
    } else if (arguments.count) {
        fputs(presets->text, stdout);
    } else {
        for (size_t i = 0; i < count; ++i) {
            cli_line(stdout, "%-15s %s", presets[i].name, presets[i].description);
        }
    }
    return CLI_DONE;
}

const CliCommand cli_presets_command = {
    .name = "presets",
    .summary = "list the built-in filters",
    .usage = "[NAME] [--json]",
    .description = "Lists what --preset takes. With a NAME it prints that preset's text, which can "
                   "be saved, edited and given to --ir.\n"
                   "\n"
                   "  binfold presets hall > my-hall.conf",
    .groups = groups,
    .run = run,
};
