#include "tests/support/failing_memory.h"

#include <errno.h>
#include <stddef.h>
#include <sys/mman.h>

long allocations_left = -1;

// The linker's --wrap sends the library's calls here, and fixes these names.
// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses,performance-no-int-to-ptr)
#define FAIL_IN_TURN(type, name, failure, parameters, arguments)                                   \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters                                                                  \
    {                                                                                              \
        return allocations_left-- == 0 ? failure : __real_##name arguments;                        \
    }
FAIL_IN_TURN(void*, malloc, NULL, (size_t size), (size))
FAIL_IN_TURN(void*, calloc, NULL, (size_t count, size_t size), (count, size))
FAIL_IN_TURN(void*, realloc, NULL, (void* memory, size_t size), (memory, size))
FAIL_IN_TURN(void*, strdup, NULL, (const char* text), (text))
FAIL_IN_TURN(int, posix_memalign, ENOMEM, (void** memory, size_t alignment, size_t size),
             (memory, alignment, size))
FAIL_IN_TURN(void*, mmap64, MAP_FAILED,
             (void* at, size_t size, int protection, int flags, int file, off_t offset),
             (at, size, protection, flags, file, offset))
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses,performance-no-int-to-ptr)
