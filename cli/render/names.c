#include "cli/render/names.h"

#include "cli/audio/container.h"
#include "cli/audio/target.h"
#include "dsp/base/path.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char* join(const char* folder, const char* name, const char* extension)
{
    const char* slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    char* path = NULL;
    return asprintf(&path, "%s%s%s%s", folder, slash, name, extension) < 0 ? NULL : path;
}

char* cli_name_under(const char* folder, const char* name)
{
    return folder && name[0] != '/' ? join(folder, name, "") : strdup(name);
}

static const char* part_to_keep(const char* path)
{
    const char* kept = path;
    for (const char *part = path, *slash = NULL; (slash = strchr(part, '/')); part = slash + 1) {
        const size_t length = (size_t)(slash - part);
        const bool is_dots = length && length <= 2 && strspn(part, ".") == length;
        kept = is_dots || (!length && part == kept) ? slash + 1 : kept;
    }
    return kept;
}

char* cli_name_after(const char* folder, const char* input, bool keeps_folders)
{
    const char* name = keeps_folders ? part_to_keep(input) : bf_base_name(input);
    return join(folder, name, cli_has_sound_extension(name) ? "" : ".wav");
}

// Walks `path`, which it cuts up, from the folder `from`, which it owns. The root is "".
static char* walk(char* from, char* path, int* links)
{
    if (from && path[0] == '/') {
        from[0] = '\0';
    }
    for (const char* name = NULL; from && (name = strsep(&path, "/"));) {
        if (strcmp(name, "..") == 0) {
            from[from[0] ? bf_folder_length(from) - 1 : 0] = '\0';
        } else if (name[0] && strcmp(name, ".") != 0) {
            char* next = join(from[0] ? from : "/", name, "");
            char link[PATH_MAX] = "";
            if (next && *links < CLI_MOST_LINKS && readlink(next, link, sizeof link - 1) > 0) {
                ++*links;
                free(next);
                from = walk(from, link, links);
            } else {
                free(from);
                from = next;
            }
        }
    }
    return from;
}

char* cli_resolve(const char* path)
{
    char* names = strdup(path);
    char* here = names ? getcwd(NULL, 0) : NULL;
    if (!here) {
        return names;
    }
    here[here[1] ? strlen(here) : 0] = '\0';
    char* resolved = walk(here, names, &(int){0});
    free(names);
    return resolved;
}

bool cli_stat_resolved(const char* path, struct stat* status)
{
    if (stat(path, status) == 0) {
        return true;
    }
    char* resolved = cli_resolve(path);
    const bool exists = resolved && stat(resolved, status) == 0;
    free(resolved);
    return exists;
}

static bool is_folder(const char* path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

BfStatus cli_make_folder(const char* path, int length, BfError* error)
{
    char* folder = strndup(path, (size_t)length);
    if (!folder) {
        return BF_FAIL_MEMORY(error);
    }
    BfStatus status = BF_OK;
    if (length && !is_folder(folder)) {
        for (char* slash = strchr(folder + 1, '/'); slash && slash[1];
             slash = strchr(slash + 1, '/')) {
            *slash = '\0';
            mkdir(folder, ACCESSPERMS);
            *slash = '/';
        }
        const int cause = mkdir(folder, ACCESSPERMS) ? errno : 0;
        if (!is_folder(folder)) {
            status = BF_FAIL(error, BF_SYSTEM_FAILED, "%s: cannot make the folder: %s", folder,
                             strerror(cause));
        }
    }
    free(folder);
    return status;
}
