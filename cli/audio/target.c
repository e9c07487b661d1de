#include "cli/audio/target.h"

#include "dsp/base/clock.h"
#include "dsp/base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    NEW_FILE_MODE = 0666,
    PROC_PATH_SIZE = 32,
};

// The draft is the file's name until it is renamed. A signal handler must reach it.
static char draft[PATH_MAX];
static atomic_bool draft_may_exist;

// libsndfile converts in pieces of 8 KiB, and a system call for each would double the time.
static char stream_buffer[1 << 16];

static void remove_draft(void)
{
    if (atomic_load(&draft_may_exist)) {
        unlink(draft);
        atomic_store(&draft_may_exist, false);
    }
}

static void end_by_signal(int number)
{
    remove_draft();
    raise(number);
}

static void catch_signals(void)
{
    static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU};
    const struct sigaction action = {.sa_handler = end_by_signal, .sa_flags = (int)SA_RESETHAND};
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; ++i) {
        struct sigaction before;
        if (sigaction(fatal[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL) {
            sigaction(fatal[i], &action, NULL);
        }
    }
    signal(SIGXFSZ, SIG_IGN); // so that the write fails, with a cause
}

bool cli_is_standard_output(const char* path)
{
    struct stat named;
    struct stat standard;
    return strcmp(path, "-") == 0 ||
           (stat(path, &named) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
            named.st_dev == standard.st_dev && named.st_ino == standard.st_ino &&
            !S_ISCHR(named.st_mode));
}

bool cli_is_stream(const char* path)
{
    struct stat status;
    return cli_is_standard_output(path) || (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

static int open_as_it_is(CliTarget* target, const char* path)
{
    const int file = cli_is_standard_output(path) ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                                                  : open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    struct stat status;
    target->is_seekable = file >= 0 && fstat(file, &status) == 0 && S_ISREG(status.st_mode) &&
                          status.st_size == 0 && !(fcntl(file, F_GETFL) & O_APPEND);
    return file;
}

// A file with no name leaves nothing even after SIGKILL, but not every file system has them, and
// it takes /proc to name one.
static int open_draft(CliTarget* target)
{
    const int folder = bf_folder_length(target->path);
    snprintf(draft, sizeof draft, "%.*s.", folder, target->path);
    const int file = access("/proc/self/fd", X_OK)
                         ? -1
                         : open(draft, O_TMPFILE | O_WRONLY | O_CLOEXEC, NEW_FILE_MODE);
    target->is_unnamed = file >= 0;
    if (snprintf(draft, sizeof draft, "%.*s.binfold-%x-%" PRIx64, folder, target->path,
                 (unsigned)getpid(), bf_now()) >= (int)sizeof draft) {
        close(file);
        errno = ENAMETOOLONG;
        return -1;
    }
    atomic_store(&draft_may_exist, true);
    return file >= 0 ? file : open(draft, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, NEW_FILE_MODE);
}

static int open_beside(CliTarget* target, const char* path)
{
    struct stat earlier;
    const bool exists = stat(path, &earlier) == 0;
    if (exists ? access(path, W_OK) != 0 : errno != ENOENT) {
        return -1;
    }
    // A symbolic link stays one, and what it points to is replaced.
    target->path = exists ? realpath(path, NULL) : strdup(path);
    const int file = target->path ? open_draft(target) : -1;
    if (file >= 0 && exists) {
        fchmod(file, earlier.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
    }
    target->is_seekable = true;
    return file;
}

static BfStatus fail(CliTarget* target, BfError* error)
{
    bf_error_set(error, "%s: cannot write: %s", target->name, strerror(errno));
    cli_target_discard(target);
    return BF_SYSTEM_FAILED;
}

BfStatus cli_target_open(CliTarget* target, const char* path, BfError* error)
{
    *target = (CliTarget){.name = strcmp(path, "-") == 0 ? "standard output" : path};
    catch_signals();
    const int file = cli_is_stream(path) ? open_as_it_is(target, path) : open_beside(target, path);
    if (file < 0) {
        return fail(target, error);
    }
    target->stream = fdopen(file, "w");
    if (!target->stream) {
        close(file);
        return fail(target, error);
    }
    setvbuf(target->stream, stream_buffer, _IOFBF, sizeof stream_buffer);
    return BF_OK;
}

// Writing into blocks that are already allocated is faster, and on ext4 it spares the rename from
// allocating and submitting the whole file.
void cli_target_reserve(CliTarget* target, uint64_t bytes)
{
    if (target->path) {
        target->is_reserved = true;
        fallocate(fileno(target->stream), FALLOC_FL_KEEP_SIZE, 0, (off_t)bytes);
    }
}

static bool release_spare_blocks(int file)
{
    struct stat status;
    return fstat(file, &status) == 0 && ftruncate(file, status.st_size) == 0;
}

static bool name_draft(int file)
{
    char link[PROC_PATH_SIZE];
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    return linkat(AT_FDCWD, link, AT_FDCWD, draft, AT_SYMLINK_FOLLOW) == 0;
}

BfStatus cli_target_commit(CliTarget* target, BfError* error)
{
    FILE* stream = target->stream;
    if (fflush(stream) || ferror(stream) ||
        (target->is_reserved && !release_spare_blocks(fileno(stream))) ||
        (target->is_unnamed && !name_draft(fileno(stream)))) {
        return fail(target, error);
    }
    target->stream = NULL;
    if (fclose(stream) || (target->path && rename(draft, target->path))) {
        return fail(target, error);
    }
    atomic_store(&draft_may_exist, false);
    cli_target_discard(target);
    return BF_OK;
}

void cli_target_discard(CliTarget* target)
{
    if (target->stream) {
        fclose(target->stream);
    }
    remove_draft();
    free(target->path);
    *target = (CliTarget){.name = target->name};
}
