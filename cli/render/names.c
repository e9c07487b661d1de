#include "cli/render/names.h"

#include "cli/audio/container.h"
#include "dsp/base/path.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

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
