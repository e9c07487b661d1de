#include "dsp/base/user_file.h"

#include "dsp/base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOCK_TRIES 300
#define LOCK_PAUSE_US 10000

const char* bf_home(void)
{
    const char* home = getenv("HOME");
    return home && home[0] == '/' ? home : "";
}

BfUserPath bf_user_path(BfUserFolder folder, const char* name)
{
    const char* given = getenv(folder == BF_USER_CONFIG ? "XDG_CONFIG_HOME" : "XDG_STATE_HOME");
    const char* usual = folder == BF_USER_CONFIG ? "/.config" : "/.local/state";
    const bool is_given = given && given[0] == '/';
    const char* base = is_given ? given : bf_home();
    BfUserPath path;
    if (!base[0] ||
        snprintf(path.text, PATH_MAX, "%s%s/%s", base, is_given ? "" : usual, name) >= PATH_MAX) {
        path.text[0] = '\0';
    }
    return path;
}

static int rewrite(const char* file, BfFileWriter* write, const void* context)
{
    char name[PATH_MAX + 8];
    snprintf(name, sizeof name, "%s.XXXXXX", file);
    const int descriptor = mkostemp(name, O_CLOEXEC);
    if (descriptor < 0) {
        return errno;
    }
    FILE* draft = fdopen(descriptor, "w");
    int failure = draft ? write(context, file, draft) : ENOMEM;
    if (!failure && (fflush(draft) != 0 || ferror(draft) || fsync(descriptor) != 0 ||
                     rename(name, file) != 0)) {
        failure = errno ? errno : EIO;
    }
    if (draft) {
        fclose(draft);
    } else {
        close(descriptor);
    }
    if (failure) {
        unlink(name);
    }
    return failure;
}

// Makes the folders that lead to `file`. Returns the errno of the first that it cannot, or 0.
static int make_folders(char* file)
{
    int failure = 0;
    for (char* slash = file; !failure && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (access(file, F_OK) != 0 && mkdir(file, 0700) != 0 && errno != EEXIST) {
            failure = errno;
        }
        *slash = '/';
    }
    return failure;
}

// False if another keeps it, as a stopped process might for ever. A file system that has no locks
// is no obstacle.
static bool take_lock(int lock)
{
    for (int tries = 0; tries < LOCK_TRIES; tries++) {
        if (flock(lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) {
            return true;
        }
        usleep(LOCK_PAUSE_US);
    }
    return false;
}

int bf_rewrite_file(const char* file, BfFileWriter* write, const void* context)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s", bf_folder_length(file), file);
    int failure = file[0] == '/' ? make_folders(folder) : ENOENT;
    const int lock = failure ? -1 : open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0) {
        return failure ? failure : errno;
    }
    // The file may be a link into the user's own collection of settings.
    char* target = realpath(file, NULL);
    failure = take_lock(lock) ? rewrite(target ? target : file, write, context) : EBUSY;
    free(target);
    flock(lock, LOCK_UN); // a child that the host forked meanwhile would keep it
    close(lock);
    return failure;
}
