#include "plugin/editor/store.h"

#include "dsp/base/user_file.h"
#include "plugin/editor/address.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_BYTES (1L << 20)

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

typedef struct {
    BfStoreChange change;
    const char* folder;
} Errand;

static int write_draft(const void* context, const char* file, FILE* draft)
{
    const Errand* errand = context;
    const int failure =
        errand->change == BF_STORE_REPLACE ? 0 : copy_others(file, errand->folder, draft);
    if (errand->change != BF_STORE_REMOVE) {
        bf_write_uri(draft, errand->folder);
    }
    return failure;
}

int bf_store_change(const char* file, BfStoreChange change, const char* folder)
{
    return bf_rewrite_file(file, write_draft, &(Errand){change, folder});
}
