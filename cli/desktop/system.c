#include "cli/desktop/system.h"

#include "dsp/base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define UNIT "binfold-desktop.service"
#define SYSTEMCTL(...)                                                                             \
    run_tool((const char*[]){"systemctl", "--user", "--quiet", __VA_ARGS__, NULL})

// From the PATH, with no output.
static bool run_tool(const char* const* words)
{
    union {
        const char* const* given;
        char* const* taken;
    } arguments = {words};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    pid_t tool = 0;
    int ending = 0;
    const bool has_run =
        posix_spawnp(&tool, words[0], &actions, NULL, arguments.taken, environ) == 0 &&
        waitpid(tool, &ending, 0) == tool;
    posix_spawn_file_actions_destroy(&actions);
    return has_run && ending == 0;
}

static bool run_wpctl(const char* command, uint32_t node, double value)
{
    char id[16];
    char text[32];
    snprintf(id, sizeof id, "%u", node);
    snprintf(text, sizeof text, "%.6g", value);
    return run_tool((const char*[]){"wpctl", command, id, text, NULL});
}

bool cli_mute_node(uint32_t node)
{
    return run_wpctl("set-mute", node, 1);
}

bool cli_set_node_gain(uint32_t node, float gain)
{
    return run_wpctl("set-volume", node, cbrtf(gain));
}

static BfUserPath own_path(void)
{
    BfUserPath path = {""};
    return readlink("/proc/self/exe", path.text, sizeof path.text - 1) > 0 ? path
                                                                           : (BfUserPath){""};
}

BfUserPath cli_launcher_path(void)
{
    return bf_user_path(BF_USER_CONFIG, "binfold/desktop");
}

static int write_launcher(const void* context, const char* file, FILE* draft)
{
    (void)file;
    fputs("#!/bin/sh\n# Written by binfold-desktop.\nexec '", draft);
    for (const char* path = context; *path; ++path) {
        fputs(*path == '\'' ? "'\\'" : "", draft);
        fputc(*path, draft);
    }
    fputs("' run\n", draft);
    return fchmod(fileno(draft), S_IRWXU) == 0 ? 0 : errno;
}

BfStatus cli_write_launcher(BfError* error)
{
    return cli_store(cli_launcher_path().text, write_launcher, own_path().text, error);
}

bool cli_has_systemd(void)
{
    return SYSTEMCTL("show-environment");
}

// The unit is found from where the program lies, in a build tree too.
BfStatus cli_enable_unit(bool restarts, BfError* error)
{
    const BfUserPath own = own_path();
    char path[PATH_MAX + 64];
    snprintf(path, sizeof path, "%.*s../share/binfold/" UNIT, bf_folder_length(own.text), own.text);
    char unit[PATH_MAX];
    if (realpath(path, unit) && SYSTEMCTL("enable", "--force", unit) &&
        (!restarts || SYSTEMCTL("restart", UNIT))) {
        return BF_OK;
    }
    return BF_FAIL(error, BF_SYSTEM_FAILED, "systemd would not start %s", path);
}

void cli_disable_unit(void)
{
    SYSTEMCTL("disable", "--now", UNIT);
}
