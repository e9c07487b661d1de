#include "cli/audio/target.h"

#include "dsp/base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/limits.h>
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
    return open(name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
}

// A file with no name leaves nothing even after SIGKILL, but not every file system has them, and
// it takes /proc to name one.
static int open_draft(CliTarget* target)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", bf_folder_length(target->path), target->path);
    const int file = access("/proc/self/fd", X_OK)
                         ? -1
                         : open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, NEW_FILE_MODE);
    return file >= 0 ? file : cli_draft_make(&target->draft, target->path, create, NEW_FILE_MODE);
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
        target->is_reserved = true;
        fallocate(fileno(target->stream), FALLOC_FL_KEEP_SIZE, 0, (off_t)bytes);
    }
}

static bool release_spare_blocks(int file)
{
    struct stat status;
    return fstat(file, &status) == 0 && ftruncate(file, status.st_size) == 0;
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
        (target->is_reserved && !release_spare_blocks(fileno(stream)))) {
        return fail(target, error);
    }
    // A link cannot replace a file, so then it takes a draft's name and a rename.
    if (target->path && !target->draft && give_name(target->path, fileno(stream)) &&
        cli_draft_make(&target->draft, target->path, give_name, fileno(stream))) {
        return fail(target, error);
    }
    target->stream = NULL;
    if (fclose(stream) || (target->draft && !cli_draft_rename(target->draft, target->path))) {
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
    cli_draft_end(target->draft);
    free(target->buffer);
    free(target->path);
    *target = (CliTarget){.name = target->name};
}
