#include "cli/audio/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sndfile.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MAGIC_BYTES = 4,
    COPY_BYTES = 1 << 20,
};

bool cli_can_stream(int format)
{
    const int container = format & SF_FORMAT_TYPEMASK;
    return container == SF_FORMAT_WAV || container == SF_FORMAT_WAVEX ||
           container == SF_FORMAT_W64 || container == SF_FORMAT_AIFF || container == SF_FORMAT_AU ||
           container == SF_FORMAT_OGG;
}

// Looks at a pipe's first bytes, and leaves them in it. What is not a pipe needs nothing.
static bool needs_spooling(int file)
{
    unsigned char magic[MAGIC_BYTES];
    int copy[2];
    if (pipe2(copy, O_CLOEXEC)) {
        return false;
    }
    const bool is_seen = tee(file, copy[1], MAGIC_BYTES, 0) == MAGIC_BYTES &&
                         read(copy[0], magic, MAGIC_BYTES) == MAGIC_BYTES;
    close(copy[0]);
    close(copy[1]);
    return is_seen && (!memcmp(magic, "fLaC", 4) || !memcmp(magic, "RF64", 4) ||
                       !memcmp(magic, "caff", 4) || !memcmp(magic, "ID3", 3));
}

BfStatus cli_spool(int* file, const char* name, BfError* error)
{
    if (!needs_spooling(*file)) {
        return BF_OK;
    }
    const char* folder = getenv("TMPDIR");
    folder = folder && *folder ? folder : P_tmpdir;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/binfold-XXXXXX", folder);
    const int copy = mkostemp(path, O_CLOEXEC);
    ssize_t moved = copy < 0 || unlink(path) ? -1 : 1;
    while (moved > 0) {
        moved = splice(*file, NULL, copy, NULL, COPY_BYTES, 0);
    }
    if (moved < 0 || lseek(copy, 0, SEEK_SET)) {
        bf_error_set(error, "%s: this format needs a temporary copy, in %s: %s", name, folder,
                     strerror(errno));
        close(copy);
        return BF_SYSTEM_FAILED;
    }
    close(*file);
    *file = copy;
    return BF_OK;
}
