// `binfold-desktop`: puts all desktop sound through a filter under PipeWire, or undoes that.
//
//   programs -> a sink, with the desktop's volume -> a player -> the sound card
#include "cli/command.h"
#include "cli/desktop/commands.h"
#include "cli/message.h"
#include "dsp/base/descriptors.h"

#include <locale.h>
#include <string.h>
#include <unistd.h>

static const char usage[] =
    "Usage: binfold-desktop on FILTER [options]\n"
    "       binfold-desktop status\n"
    "       binfold-desktop off\n\n"
    "`on` puts the sound for the output that is in use through a filter under PipeWire, now and\n"
    "at every login. It takes the options of `binfold jack`. Each card keeps its own filter.\n"
    "`status` says what is filtered, and whether it runs. `off` undoes it all.\n";

// The service's own commands are for its launcher, and are not listed.
static int dispatch(const char* name, CliArguments arguments)
{
    BfError error;
    if (strcmp(name, "on") == 0 && arguments.count) {
        return cli_exit_status(cli_desktop_on(arguments, &error), &error);
    }
    if (strcmp(name, "play") == 0 && arguments.count == 1) {
        return cli_desktop_play(arguments.words[0]);
    }
    if (strcmp(name, "migrate") == 0) {
        const BfStatus status = cli_desktop_migrate(arguments, &error);
        return cli_exit_status(status == BF_OK ? cli_desktop_run(&error) : status, &error);
    }
    BfStatus (*command)(BfError*) = strcmp(name, "off") == 0      ? cli_desktop_off
                                    : strcmp(name, "status") == 0 ? cli_desktop_status
                                    : strcmp(name, "run") == 0    ? cli_desktop_run
                                                                  : NULL;
    if (command && !arguments.count) {
        return cli_exit_status(command(&error), &error);
    }
    fputs(usage, stderr);
    return CLI_WRONG_USAGE;
}

int main(int argc, char** argv)
{
    bf_fill_standard_descriptors();
    setlocale(LC_CTYPE, "C.UTF-8");
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    for (int a = 1; a < argc && a < 3; ++a) {
        if (strcmp(argv[a], "--help") == 0 || strcmp(argv[a], "-h") == 0) {
            fputs(usage, stdout);
            return CLI_DONE;
        }
    }
    pw_init(NULL, NULL);
    return argc < 2 ? dispatch("", (CliArguments){0})
                    : dispatch(argv[1], (CliArguments){argv + 2, (size_t)argc - 2});
}
