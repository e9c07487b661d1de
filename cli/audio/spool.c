#include "cli/audio/spool.h"

#include "dsp/base/ogg.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    COPY_BYTES = 1 << 20,
};

// The order of more than two channels of Opus depends on a header that only libsndfile has seen.
bool cli_can_stream(const SF_INFO* info)
{
    const int container = info->format & SF_FORMAT_TYPEMASK;
    const bool is_vorbis = (info->format & SF_FORMAT_SUBMASK) == SF_FORMAT_VORBIS;
    return container == SF_FORMAT_WAV || container == SF_FORMAT_WAVEX ||
           container == SF_FORMAT_W64 || container == SF_FORMAT_AIFF || container == SF_FORMAT_AU ||
           (container == SF_FORMAT_OGG && (is_vorbis || info->channels <= 2));
}

int cli_open_for_reading(const char* path)
{
    return strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                  : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
}

static bool is_pipe(int file)
{
    struct stat status;
    return fstat(file, &status) == 0 && S_ISFIFO(status.st_mode);
}

// Looks at the first bytes, and leaves them in the pipe.
bool cli_needs_spooling(int file)
{
    uint8_t head[BF_OGG_HEAD_BYTES] = {0};
    int copy[2];
    if (!is_pipe(file) || pipe2(copy, O_CLOEXEC)) {
        return false;
    }
    const ssize_t size = tee(file, copy[1], sizeof head, 0);
    const bool is_seen = size > 0 && read(copy[0], head, (size_t)size) == size;
    close(copy[0]);
    close(copy[1]);
    if (is_seen && !memcmp(head, "OggS", 4)) {
        return size < BF_OGG_HEAD_BYTES || bf_opus_family(head, (size_t)size) > BF_OPUS_STEREO;
    }
    return is_seen && (!memcmp(head, "fLaC", 4) || !memcmp(head, "RF64", 4) ||
                       !memcmp(head, "caff", 4) || !memcmp(head, "ID3", 3));
}

const char* cli_temporary_folder(void)
{
    const char* folder = getenv("TMPDIR");
    return folder && *folder ? folder : P_tmpdir;
}

int cli_temporary_file(void)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/binfold-XXXXXX", cli_temporary_folder());
    const int file = mkostemp(path, O_CLOEXEC);
    if (file >= 0) {
        unlink(path);
    }
    return file;
}

BfStatus cli_spool(int* file, const char* name, BfError* error)
{
    if (!is_pipe(*file)) {
        return BF_OK;
    }
    const int copy = cli_temporary_file();
    ssize_t moved = copy < 0 ? -1 : 1;
    while (moved > 0) {
        moved = splice(*file, NULL, copy, NULL, COPY_BYTES, 0);
    }
    if (moved < 0 || lseek(copy, 0, SEEK_SET)) {
        bf_error_set(error, "%s: needs a temporary copy, in %s: %s", name, cli_temporary_folder(),
                     strerror(errno));
        close(copy);
        return BF_SYSTEM_FAILED;
    }
    close(*file);
    *file = copy;
    return BF_OK;
}
