#include "dsp/load/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static BfStatus fail_from_errno(BfError* error)
{
    char text[128];
    return BF_FAIL(error, BF_BAD_FILE, "%s", strerror_r(errno, text, sizeof text));
}

static BfStatus check_kind(const struct stat* facts, BfError* error)
{
    if (S_ISDIR(facts->st_mode)) {
        return BF_FAIL(error, BF_BAD_FILE, "this is a folder, not a file");
    }
    if (S_ISFIFO(facts->st_mode)) {
        return BF_FAIL(error, BF_BAD_FILE, "this is a pipe; save the filter to a file first");
    }
    if (!S_ISREG(facts->st_mode)) {
        return BF_FAIL(error, BF_BAD_FILE, "this is a device or a socket, not a file");
    }
    return facts->st_size ? BF_OK : (BfStatus)BF_FAIL(error, BF_BAD_FILE, "the file is empty");
}

BfStatus bf_file_open(const char* path, BfFile* file, BfError* error)
{
    struct stat facts;
    if (stat(path, &facts)) {
        return fail_from_errno(error);
    }
    BfStatus status = check_kind(&facts, error);
    if (status != BF_OK) {
        return status;
    }
    // The name may have come to mean something else since.
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0) {
        return fail_from_errno(error);
    }
    status = fstat(descriptor, &facts) ? fail_from_errno(error) : check_kind(&facts, error);
    if (status != BF_OK) {
        close(descriptor);
        return status;
    }
    *file = (BfFile){path, descriptor, (uint64_t)facts.st_size};
    return BF_OK;
}

void bf_file_close(BfFile* file)
{
    close(file->descriptor);
    file->descriptor = -1;
}

BfStatus bf_file_read(const BfFile* file, uint64_t offset, void* bytes, size_t count,
                      BfError* error)
{
    for (size_t done = 0; done < count;) {
        const ssize_t got =
            pread(file->descriptor, (char*)bytes + done, count - done, (off_t)(offset + done));
        if (got == 0) {
            return BF_FAIL(error, BF_BAD_FILE, "the file got shorter while it was being read");
        }
        if (got < 0 && errno != EINTR) {
            return fail_from_errno(error);
        }
        done += got > 0 ? (size_t)got : 0;
    }
    return BF_OK;
}
