#include "cli/audio/target.h"

#include "dsp/base/clock.h"
#include "dsp/base/limits.h"
#include "dsp/base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

enum {
    NEW_FILE_MODE = 0666,
    PROC_PATH_SIZE = 32,
    // libsndfile converts in pieces of 8 KiB, and a system call for each would double the time.
    BUFFER_BYTES = 1 << 16,
};

typedef enum {
    FREE,
    BEING_MADE, // by a thread that takes no signal meanwhile, so a handler can wait for it
    MADE,
    CLOSED, // by a handler: the process is ending
} DraftState;

// The hidden name that a file has until it is whole. A signal that ends the process removes them
// all.
struct CliDraft {
    _Atomic DraftState state;
    char name[PATH_MAX];
};

static CliDraft drafts[BF_MAX_THREADS];

// Makes a file under `name`, and returns a number that is negative on failure.
typedef int DraftMaker(const char* name, int argument);

static void end_by_signal(int number)
{
    for (size_t i = 0; i < BF_MAX_THREADS; ++i) {
        DraftState state = FREE;
        do {
            state = state == BEING_MADE ? MADE : state;
        } while (!atomic_compare_exchange_weak(&drafts[i].state, &state, CLOSED));
        if (state == MADE) {
            unlink(drafts[i].name);
        }
    }
    signal(number, SIG_DFL);
    raise(number);
}

static void catch_signals(void)
{
    static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU};
    struct sigaction action = {.sa_handler = end_by_signal};
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; ++i) {
        struct sigaction before;
        if (sigaction(fatal[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL) {
            sigaction(fatal[i], &action, NULL);
        }
    }
}

static CliDraft* claim(void)
{
    for (size_t i = 0; i < BF_MAX_THREADS; ++i) {
        DraftState state = FREE;
        if (atomic_compare_exchange_strong(&drafts[i].state, &state, BEING_MADE)) {
            return &drafts[i];
        }
    }
    return NULL;
}

static int make_in(CliDraft* draft, const char* path, DraftMaker* make, int argument)
{
    if (snprintf(draft->name, sizeof draft->name, "%.*s.binfold-%x-%tx-%" PRIx64,
                 bf_folder_length(path), path, (unsigned)getpid(), draft - drafts,
                 bf_now()) >= (int)sizeof draft->name) {
        errno = ENAMETOOLONG;
        return -1;
    }
    return make(draft->name, argument);
}

// Calls `make` with a fresh name in the folder of `path`, and returns what that does, with errno.
// On success `*draft` must be ended. There is room for one draft on each of BF_MAX_THREADS threads.
static int make_draft(CliDraft** draft, const char* path, DraftMaker* make, int argument)
{
    catch_signals();
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    CliDraft* claimed = claim();
    errno = EINTR;
    const int result = claimed ? make_in(claimed, path, make, argument) : -1;
    if (claimed) {
        claimed->state = result < 0 ? FREE : MADE;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    *draft = result < 0 ? NULL : claimed;
    return result;
}

// Removes the file if it has not been renamed. Accepts null.
static void end_draft(CliDraft* draft)
{
    if (draft) {
        unlink(draft->name);
        DraftState state = MADE;
        atomic_compare_exchange_strong(&draft->state, &state, FREE);
    }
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

// The name that writing to `path` would create or replace. A symbolic link stays one, even if it
// leads to no file yet. Null when out of memory.
static char* follow_links(const char* path)
{
    char* current = strdup(path);
    for (int links = 0; current && links < CLI_MOST_LINKS; ++links) {
        char next[PATH_MAX];
        const ssize_t length = readlink(current, next, sizeof next);
        if (length <= 0) {
            break;
        }
        char* link = current;
        if (asprintf(&current, "%.*s%.*s", next[0] == '/' ? 0 : bf_folder_length(link), link,
                     (int)length, next) < 0) {
            current = NULL;
        }
        free(link);
    }
    return current;
}

static int open_as_it_is(CliTarget* target, const char* path)
{
    const int file = cli_is_standard_output(path) ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                                                  : open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    if (file >= 0 && (fcntl(file, F_GETFL) & O_ACCMODE) == O_RDONLY) {
        close(file);
        errno = EBADF;
        return -1;
    }
    struct stat status;
    target->is_seekable = file >= 0 && fstat(file, &status) == 0 && S_ISREG(status.st_mode) &&
                          status.st_size == 0 && !(fcntl(file, F_GETFL) & O_APPEND);
    return file;
}

static int create(const char* name, int mode)
{
    return open(name, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
}

// A file with no name leaves nothing even after SIGKILL, but not every file system has them, and
// it takes /proc to name one.
static int open_draft(CliTarget* target)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", bf_folder_length(target->path), target->path);
    const int file = access("/proc/self/fd", X_OK)
                         ? -1
                         : open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, NEW_FILE_MODE);
    return file >= 0 ? file : make_draft(&target->draft, target->path, create, NEW_FILE_MODE);
}

// Access lists are among them. One that the folder handed down gives way to the earlier file's.
static void copy_attributes(const char* path, int file)
{
    fremovexattr(file, "system.posix_acl_access");
    char* names = malloc(XATTR_LIST_MAX + XATTR_SIZE_MAX);
    const ssize_t size = names ? listxattr(path, names, XATTR_LIST_MAX) : 0;
    for (ssize_t at = 0; at < size; at += (ssize_t)strlen(names + at) + 1) {
        char* value = names + XATTR_LIST_MAX;
        const ssize_t length = getxattr(path, names + at, value, XATTR_SIZE_MAX);
        if (length >= 0) {
            fsetxattr(file, names + at, value, (size_t)length, 0);
        }
    }
    free(names);
}

// Each of these is kept where it is allowed. The group may be where the owner is not.
static void inherit(int file, const char* path, const struct stat* earlier)
{
    copy_attributes(path, file);
    fchmod(file, earlier->st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
    if (fchown(file, earlier->st_uid, earlier->st_gid)) {
        (void)!fchown(file, (uid_t)-1, earlier->st_gid);
    }
}

static int open_beside(CliTarget* target, const char* path)
{
    struct stat earlier;
    const bool exists = stat(path, &earlier) == 0;
    if (exists ? access(path, W_OK) != 0 : errno != ENOENT) {
        return -1;
    }
    target->path = follow_links(path);
    const int file = target->path ? open_draft(target) : -1;
    if (file >= 0 && exists) {
        inherit(file, path, &earlier);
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
    const int file = cli_is_stream(path) ? open_as_it_is(target, path) : open_beside(target, path);
    if (file < 0) {
        return fail(target, error);
    }
    target->buffer = malloc(BUFFER_BYTES);
    target->stream = target->buffer ? fdopen(file, "w") : NULL;
    if (!target->stream) {
        close(file);
        return fail(target, error);
    }
    setvbuf(target->stream, target->buffer, _IOFBF, BUFFER_BYTES);
    return BF_OK;
}

// Writing into blocks that are already allocated is faster, and on ext4 it spares the rename from
// allocating and submitting the whole file.
void cli_target_reserve(CliTarget* target, uint64_t bytes)
{
    if (target->path) {
        target->reserved = bytes;
        fallocate(fileno(target->stream), FALLOC_FL_KEEP_SIZE, 0, (off_t)bytes);
    }
}

// Setting the size puts it on the disk ahead of the data, and after a power cut a file that ends in
// zeros would pass for whole. So only a file that fell short gets that.
static bool release_spare_blocks(int file, uint64_t reserved)
{
    struct stat status;
    return fstat(file, &status) == 0 &&
           ((uint64_t)status.st_size >= reserved || ftruncate(file, status.st_size) == 0);
}

static int give_name(const char* name, int file)
{
    char link[PROC_PATH_SIZE];
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    return linkat(AT_FDCWD, link, AT_FDCWD, name, AT_SYMLINK_FOLLOW);
}

BfStatus cli_target_commit(CliTarget* target, BfError* error)
{
    FILE* stream = target->stream;
    if (fflush(stream) || ferror(stream) ||
        (target->reserved && !release_spare_blocks(fileno(stream), target->reserved))) {
        return fail(target, error);
    }
    // The earlier file goes only when this one is on the disk.
    if (target->path && access(target->path, F_OK) == 0 && fsync(fileno(stream))) {
        return fail(target, error);
    }
    // A link cannot replace a file, so then it takes a draft's name and a rename.
    if (target->path && !target->draft && give_name(target->path, fileno(stream)) &&
        make_draft(&target->draft, target->path, give_name, fileno(stream))) {
        return fail(target, error);
    }
    target->stream = NULL;
    if (fclose(stream) || (target->draft && rename(target->draft->name, target->path))) {
        return fail(target, error);
    }
    cli_target_discard(target);
    return BF_OK;
}

void cli_target_discard(CliTarget* target)
{
    if (target->stream) {
        fclose(target->stream);
    }
    end_draft(target->draft);
    free(target->buffer);
    free(target->path);
    *target = (CliTarget){.name = target->name};
}

void cli_sink_fail(CliSink* sink)
{
    sink->failure = sink->failure ? sink->failure : errno ? errno : EIO;
}

void cli_sink_write(CliSink* sink, const void* bytes, size_t count)
{
    if (!sink->failure && fwrite(bytes, 1, count, sink->target.stream) != count) {
        cli_sink_fail(sink);
    }
    sink->position += (int64_t)count;
    sink->size = sink->position > sink->size ? sink->position : sink->size;
}

void cli_sink_seek(CliSink* sink, int64_t position)
{
    if (position != sink->position && fseeko(sink->target.stream, position, SEEK_SET)) {
        cli_sink_fail(sink);
    }
    sink->position = position;
}

BfStatus cli_sink_check(const CliSink* sink, const char* cause, BfError* error)
{
    if (sink->failure || cause) {
        return BF_FAIL(error, BF_SYSTEM_FAILED, "%s: cannot write: %s", sink->target.name,
                       sink->failure ? strerror(sink->failure) : cause);
    }
    return BF_OK;
}
