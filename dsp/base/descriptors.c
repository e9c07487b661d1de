#include "dsp/base/descriptors.h"

#include <fcntl.h>
#include <unistd.h>

static void fill(int descriptor, const char* path, int access)
{
    if (fcntl(descriptor, F_GETFD) < 0) {
        // open() takes the lowest free number, unless another thread has just taken that.
        const int placeholder = open(path, access);
        if (placeholder > STDERR_FILENO) {
            close(placeholder);
        }
    }
}

void bf_fill_standard_descriptors(void)
{
    fill(STDIN_FILENO, "/dev/null", O_RDONLY);
    // A folder cannot be written under the name /dev/stdout either, so no output is lost unnoticed.
    fill(STDOUT_FILENO, "/", O_RDONLY);
    fill(STDERR_FILENO, "/dev/null", O_WRONLY);
}
