// Catches what the audio thread must never do: allocate, free, lock, log or touch a file.
//
// Link the target binfold_realtime_guard into a test program. It then sees the C library calls of
// the whole process, plugins loaded later included, and counts those made on a marked thread.
// Under a sanitizer, whose own wrappers must come first, it sees only allocation and freeing.
#pragma once

#include <stddef.h>

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define REALTIME_GUARD_SEES_ALL 0
#else
#define REALTIME_GUARD_SEES_ALL 1
#endif

typedef struct {
    size_t count;
    const char* first; // the function's name, such as "malloc"; "" while `count` is 0
} RealtimeViolations;

// Marks and unmarks the calling thread. Check's assertions allocate, so keep them outside.
void realtime_guard_enter(void);
void realtime_guard_leave(void);

// What marked threads have done since the last call.
RealtimeViolations realtime_guard_take(void);

#define assert_realtime_safe()                                                                     \
    do {                                                                                           \
        const RealtimeViolations seen = realtime_guard_take();                                     \
        ck_assert_msg(seen.count == 0, "%zu forbidden calls on the audio thread, first %s()",      \
                      seen.count, seen.first);                                                     \
    } while (0)
