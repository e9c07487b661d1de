#include "cli/command.h"
#include "cli/message.h"
#include "dsp/base/descriptors.h"

#include <errno.h>
#include <locale.h>
#include <string.h>

static const CliCommand* const commands[] = {
    &cli_render_command,  &cli_jack_command,
    &cli_ctl_command,     &cli_measure_command,
    &cli_verify_command,  &cli_info_command,
    &cli_presets_command, &cli_devices_command,
    &cli_bench_command,   NULL,
};

static void print_overview(FILE* stream)
{
    fputs("Usage: binfold COMMAND [options]\n\n"
          "Puts sound through impulse responses, on the GPU or the CPU.\n\n"
          "Commands:\n",
          stream);
    for (const CliCommand* const* command = commands; *command; ++command) {
        fprintf(stream, "  %-10s%s\n", (*command)->name, (*command)->summary);
    }
    fputs("\nOptions:\n"
          "  --help     this list, or after a command, its options\n"
          "  --version  the version\n\n"
          "Exit status: 0 done, 1 failed, 2 wrong usage.\n",
          stream);
}

static const CliCommand* find_command(const char* name)
{
    const CliCommand* const* command = commands;
    while (*command && strcmp((*command)->name, name) != 0) {
        ++command;
    }
    return *command;
}

static int dispatch(const char* name, CliArguments arguments)
{
    if (strcmp(name, "--version") == 0) {
        puts("binfold " BF_VERSION);
        return CLI_DONE;
    }
    const bool is_help = !strcmp(name, "--help") || !strcmp(name, "-h") || !strcmp(name, "help");
    if (is_help && !arguments.count) {
        print_overview(stdout);
        return CLI_DONE;
    }
    name = is_help ? arguments.words[0] : name;
    const CliCommand* command = find_command(name);
    if (!command) {
        cli_say("unknown %s '%s'; `binfold --help` lists the commands",
                name[0] == '-' ? "option" : "command", name);
        return CLI_WRONG_USAGE;
    }
    if (is_help || cli_wants_help(command->groups, arguments)) {
        cli_print_help(stdout, command);
        return CLI_DONE;
    }
    return command->run(arguments);
}

int main(int argc, char** argv)
{
    bf_fill_standard_descriptors();
    setlocale(LC_CTYPE, "C.UTF-8"); // for wcwidth(): all that the program prints is UTF-8
    // One write for each line keeps the messages of parallel jobs apart.
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    if (argc < 2) {
        print_overview(stderr);
        return CLI_WRONG_USAGE;
    }
    const int status = dispatch(argv[1], (CliArguments){argv + 2, (size_t)argc - 2});
    cli_clear_status();
    errno = 0;
    if (fflush(stdout) || ferror(stdout)) {
        cli_say("standard output: %s", errno ? strerror(errno) : "could not be written");
        return CLI_FAILED;
    }
    return status;
}
