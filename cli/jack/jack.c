// `binfold jack`.
#include "cli/command.h"
#include "cli/jack/loop.h"
#include "cli/jack/server.h"
#include "cli/message.h"
#include "dsp/base/path.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static bool is_old_launcher(CliArguments arguments)
{
    const char* properties = getenv("PIPEWIRE_PROPS");
    return properties && strstr(properties, "jack.merge-monitor=true jack.short-name=false") &&
           arguments.count > 5 && strcmp(arguments.words[0], "--reconnect") == 0 &&
           strcmp(arguments.words[4], "Filtered by binfold") == 0;
}

// Release 0.1 stored a desktop's set-up as a script that runs this command. Returns on failure.
static int migrate_desktop(CliArguments arguments)
{
    char own[PATH_MAX] = "";
    char program[PATH_MAX + 16];
    snprintf(program, sizeof program, "%.*sbinfold-desktop",
             readlink("/proc/self/exe", own, sizeof own - 1) > 0 ? bf_folder_length(own) : 0, own);
    arguments.words[-2] = program;
    arguments.words[-1] = (char[]){"migrate"};
    unsetenv("PIPEWIRE_PROPS");
    execv(program, arguments.words - 2);
    cli_say("%s: %s", program, strerror(errno));
    return CLI_FAILED;
}

static int run(CliArguments arguments)
{
    if (is_old_launcher(arguments)) {
        return migrate_desktop(arguments);
    }
    static CliJackSession session;
    session.driver = &cli_jack_server;
    BfError error;
    const BfStatus status = cli_jack_read_settings(&session.settings, arguments, &error);
    return status == BF_OK ? cli_jack_run(&session) : cli_exit_status(status, &error);
}

const CliCommand cli_jack_command = {
    .name = "jack",
    .summary = "filter live, as a JACK or PipeWire client",
    .usage = "FILTER [options]",
    .description =
        "Joins a running JACK server with the ports in_1... and out_1..., or those that a config "
        "names, and filters at zero latency unless --latency allows some. Under PipeWire, run it "
        "as `pw-jack binfold jack ...`.\n\n"
        "SIGHUP reloads the filter; SIGINT and SIGTERM exit. `binfold ctl` controls it, and so do "
        "lines on standard input; `binfold ctl help` lists the commands. It keeps running when "
        "that input ends.",
    .groups = cli_jack_groups,
    .run = run,
};
