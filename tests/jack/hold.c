// Preloaded into `binfold jack`, this makes a load as slow as a test likes. While there is a file
// NAME.hold, whoever opens NAME waits, and first makes a file NAME.held to say so.
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

__attribute__((visibility("default"))) int held_open(const char* path, int flags,
                                                     ...) __asm__("open64");

int held_open(const char* path, int flags, ...)
{
    char hold[PATH_MAX];
    char held[PATH_MAX];
    snprintf(hold, sizeof hold, "%s.hold", path);
    snprintf(held, sizeof held, "%s.held", path);
    while (access(hold, F_OK) == 0) {
        mknod(held, S_IFREG | S_IRUSR, 0);
        usleep(5000);
    }
    va_list rest;
    va_start(rest, flags);
    const mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return openat(AT_FDCWD, path, flags, mode);
}
