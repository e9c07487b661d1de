// Preloaded into `binfold jack`, this plays a desktop on which only rtkit gives real-time priority.
// The audio thread seems to have rtkit's 20, a thread cannot raise itself, and each request that
// goes through libjack is printed.
#include <errno.h>
#include <jack/jack.h>
#include <jack/thread.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>

#define EXPORTED __attribute__((visibility("default")))

EXPORTED int sched_getparam(pid_t pid, struct sched_param* param)
{
    param->sched_priority = pid ? 20 : 0;
    return 0;
}

EXPORTED int pthread_setschedparam(pthread_t target_thread, int policy,
                                   const struct sched_param* param)
{
    (void)target_thread, (void)policy;
    return param->sched_priority ? EPERM : 0;
}

EXPORTED int jack_acquire_real_time_scheduling(jack_native_thread_t thread, int priority)
{
    fprintf(stderr, "rtkit: %s asks for %d\n",
            pthread_equal(thread, pthread_self()) ? "a thread" : "another", priority);
    return 0;
}
