// The real-time guard itself: a proof that rests on it is worth nothing if it sees nothing.
#include "tests/support/realtime_guard.h"
#include "tests/support/suite.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void* volatile kept; // so that the compiler leaves the calls in

static void assert_seen(size_t least, const char* first)
{
    realtime_guard_leave();
    const RealtimeViolations seen = realtime_guard_take();
    ck_assert_uint_ge(seen.count, least);
    ck_assert_msg(strncmp(seen.first, first, strlen(first)) == 0, "saw '%s' first", seen.first);
}

START_TEST(sees_allocation_and_freeing)
{
    realtime_guard_enter();
    kept = malloc(10);
    assert_seen(1, "malloc");
    realtime_guard_enter();
    free(kept);
    assert_seen(1, "free");
}
END_TEST

START_TEST(sees_allocation_inside_a_library)
{
    const char* volatile text = "text";
    realtime_guard_enter();
    kept = strdup(text);
    assert_seen(1, "malloc");
    free(kept);
}
END_TEST

START_TEST(sees_nothing_once_left)
{
    realtime_guard_enter();
    realtime_guard_leave();
    kept = malloc(10);
    free(kept);
    assert_realtime_safe();
}
END_TEST

START_TEST(sees_locks_files_and_logging)
{
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    realtime_guard_enter();
    pthread_mutex_lock(&mutex);
    assert_seen(1, "pthread_mutex_lock");
    pthread_mutex_unlock(&mutex);

    realtime_guard_enter();
    close(open("/dev/null", O_RDONLY));
    assert_seen(2, "open");

    FILE* sink = fopen("/dev/null", "w");
    ck_assert_ptr_nonnull(sink);
    fputc('\n', sink);
    realtime_guard_enter();
    const int written = fprintf(sink, "%.2f %d", 0.25, 7);
    assert_seen(1, "fprintf");
    ck_assert_int_eq(written, 6);
    fclose(sink);
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_test(tests, sees_allocation_and_freeing);
    tcase_add_test(tests, sees_allocation_inside_a_library);
    tcase_add_test(tests, sees_nothing_once_left);
    if (!skip_if(!REALTIME_GUARD_SEES_ALL, "locks, files and logging", "a sanitizer wraps them")) {
        tcase_add_test(tests, sees_locks_files_and_logging);
    }
}
