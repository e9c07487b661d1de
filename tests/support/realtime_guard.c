#include "tests/support/realtime_guard.h"

#include <stdatomic.h>
#include <stdbool.h>

#define EXPORTED __attribute__((visibility("default")))

// Not the default model, which may allocate on a thread's first use.
static _Thread_local bool is_marked __attribute__((tls_model("initial-exec")));
static _Atomic size_t count;
static _Atomic(const char*) first;

static void witness(const char* function)
{
    if (is_marked && atomic_fetch_add(&count, 1) == 0) {
        atomic_store(&first, function);
    }
}

void realtime_guard_enter(void)
{
    is_marked = true;
}

void realtime_guard_leave(void)
{
    is_marked = false;
}

RealtimeViolations realtime_guard_take(void)
{
    const char* name = atomic_exchange(&first, NULL);
    return (RealtimeViolations){atomic_exchange(&count, 0), name ? name : ""};
}

// NOLINTBEGIN(bugprone-reserved-identifier): these are the C library's and the sanitizers' names.
#if !REALTIME_GUARD_SEES_ALL

int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void*, size_t),
                                              void (*)(const volatile void*));

static void on_malloc(const volatile void* pointer, size_t size)
{
    (void)pointer;
    (void)size;
    witness("malloc");
}

static void on_free(const volatile void* pointer)
{
    (void)pointer;
    witness("free");
}

__attribute__((constructor)) static void install_hooks(void)
{
    __sanitizer_install_malloc_and_free_hooks(on_malloc, on_free);
}

#else

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// Each wrapper has a name of its own in C and the wrapped function's in the object file, so it
// need not agree with any header. No wrapped function takes more than six arguments that matter
// here, and all of them are integers or pointers, so one signature serves for all.
typedef long Function(long, long, long, long, long, long);

#define WRAPPER(name, target)                                                                      \
    EXPORTED Function guard_##name __asm__(#name);                                                 \
    long guard_##name(long a, long b, long c, long d, long e, long f)                              \
    {                                                                                              \
        witness(#name);                                                                            \
        return (target)(a, b, c, d, e, f);                                                         \
    }

static Function* next(_Atomic(Function*)* known, const char* name)
{
    Function* function = atomic_load(known);
    if (!function) {
        void* address = dlsym(RTLD_NEXT, name);
        memcpy(&function, &address, sizeof function);
        atomic_store(known, function);
    }
    return function;
}

#define WRAP(name)                                                                                 \
    static _Atomic(Function*) next_##name;                                                         \
    WRAPPER(name, next(&next_##name, #name))

// dlsym() itself allocates, so these go to the C library's second names for them.
#define WRAP_ALLOCATOR(name)                                                                       \
    Function __libc_##name;                                                                        \
    WRAPPER(name, __libc_##name)

// clang-format off
WRAP_ALLOCATOR(malloc) WRAP_ALLOCATOR(calloc) WRAP_ALLOCATOR(realloc) WRAP_ALLOCATOR(free)
WRAP_ALLOCATOR(memalign) WRAP(aligned_alloc) WRAP(posix_memalign)
WRAP(mmap) WRAP(mmap64) WRAP(munmap) WRAP(madvise)

WRAP(pthread_mutex_lock) WRAP(pthread_mutex_timedlock) WRAP(pthread_mutex_trylock)
WRAP(pthread_rwlock_rdlock) WRAP(pthread_rwlock_wrlock) WRAP(pthread_spin_lock) WRAP(mtx_lock)
WRAP(sem_wait) WRAP(pthread_create) WRAP(pthread_join) WRAP(posix_spawn)

WRAP(open) WRAP(open64) WRAP(openat) WRAP(openat64) WRAP(close) WRAP(fopen) WRAP(fopen64)
WRAP(read) WRAP(pread) WRAP(pread64) WRAP(write) WRAP(pwrite) WRAP(pwrite64)
WRAP(stat) WRAP(stat64) WRAP(access) WRAP(readlink) WRAP(realpath) WRAP(opendir)

// Streams reach the kernel without passing the wrappers above.
WRAP(fread) WRAP(fwrite) WRAP(fputs) WRAP(fputc) WRAP(puts) WRAP(fflush) WRAP(vfprintf)
    // clang-format on

    // This one may be given floats, so it needs its real signature.
    EXPORTED int guard_fprintf(FILE* stream, const char* format, ...) __asm__("fprintf")
        __attribute__((format(printf, 2, 3)));

int guard_fprintf(FILE* stream, const char* format, ...)
{
    witness("fprintf");
    va_list values;
    va_start(values, format);
    const int written = vfprintf(stream, format, values);
    va_end(values);
    return written;
}

#endif
// NOLINTEND(bugprone-reserved-identifier)
