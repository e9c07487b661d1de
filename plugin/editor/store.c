#include "plugin/editor/store.h"

#include "plugin/editor/address.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_BYTES (1L << 20)
#define LOCK_TRIES 300
#define LOCK_PAUSE_US 10000
#define NAME_SIZE (BF_TEXT_SIZE + 16) // of a file beside the store

// Null, with errno set, on a failure. A pipe or a device might never end.
static FILE* open_lines(const char* file, int mode)
{
    const int descriptor = open(file, mode | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) {
        return NULL;
    }
    struct stat facts = {0};
    const bool is_plain = fstat(descriptor, &facts) == 0 && S_ISREG(facts.st_mode);
    FILE* stream = is_plain && facts.st_size <= MOST_BYTES ? fdopen(descriptor, "r") : NULL;
    if (!stream) {
        close(descriptor);
        errno = facts.st_size > MOST_BYTES ? EFBIG : EINVAL;
    }
    return stream;
}

static bool read_line(const char* line, char folder[BF_TEXT_SIZE])
{
    const bool is_read = bf_read_uri(line, folder);
    if (is_read) {
        bf_tidy_path(folder);
    }
    return is_read;
}

void bf_store_read(const char* file, BfListing* folders)
{
    FILE* stream = open_lines(file, O_RDONLY);
    if (!stream) {
        return;
    }
    char* line = NULL;
    for (size_t size = 0; getline(&line, &size, stream) > 0;) {
        char folder[BF_TEXT_SIZE];
        if (read_line(line, folder) && !bf_listing_add(folders, folder, true)) {
            break;
        }
    }
    free(line);
    fclose(stream);
}

// Copies all lines but the folder's. Returns an errno, or 0.
static int copy_others(const char* file, const char* folder, FILE* draft)
{
    // For writing too, since a rename would replace a file that the user made read-only.
    FILE* stream = open_lines(file, O_RDWR);
    if (!stream) {
        return errno == ENOENT ? 0 : errno;
    }
    char* line = NULL;
    size_t size = 0;
    for (ssize_t length; (length = getline(&line, &size, stream)) > 0;) {
        char other[BF_TEXT_SIZE];
        if (!read_line(line, other) || strcmp(other, folder) != 0) {
            fwrite(line, 1, (size_t)length - (line[length - 1] == '\n'), draft);
            fputc('\n', draft);
        }
    }
    const int failure = feof(stream) ? 0 : EIO;
    free(line);
    fclose(stream);
    return failure;
}

// Closes the descriptor. Returns an errno, or 0.
static int write_draft(int descriptor, const char* file, BfStoreChange change, const char* folder)
{
    FILE* draft = fdopen(descriptor, "w");
    if (!draft) {
        close(descriptor);
        return ENOMEM;
    }
    int failure = change == BF_STORE_REPLACE ? 0 : copy_others(file, folder, draft);
    if (change != BF_STORE_REMOVE) {
        bf_write_uri(draft, folder);
    }
    if (!failure && (fflush(draft) != 0 || ferror(draft) || fsync(descriptor) != 0)) {
        failure = errno ? errno : EIO;
    }
    fclose(draft);
    return failure;
}

static int rewrite(const char* file, BfStoreChange change, const char* folder)
{
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "%s.XXXXXX", file);
    const int descriptor = mkostemp(name, O_CLOEXEC);
    if (descriptor < 0) {
        return errno;
    }
    int failure = write_draft(descriptor, file, change, folder);
    if (!failure && rename(name, file) != 0) {
        failure = errno;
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

int bf_store_change(const char* file, BfStoreChange change, const char* folder)
{
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "%s.lock", file);
    int failure = file[0] == '/' ? make_folders(name) : ENOENT;
    const int lock = failure ? -1 : open(name, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (lock < 0) {
        return failure ? failure : errno;
    }
    // The file may be a link into the user's own collection of settings.
    char* target = realpath(file, NULL);
    failure = take_lock(lock) ? rewrite(target ? target : file, change, folder) : EBUSY;
    free(target);
    flock(lock, LOCK_UN); // a child that the host forked meanwhile would keep it
    close(lock);
    return failure;
}
