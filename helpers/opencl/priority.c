#include "helpers/opencl/priority.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <unistd.h>

#define LONGEST_RUN 50000U // microseconds

static _Atomic pid_t promoted;
static bool is_guarded;

// Threads that the driver starts from the pump do not inherit the policy.
static bool set_priority(pid_t thread, int priority)
{
    const int policy = (priority ? SCHED_FIFO : SCHED_OTHER) | SCHED_RESET_ON_FORK;
    return sched_setscheduler(thread, policy, &(struct sched_param){.sched_priority = priority}) ==
           0;
}

static void demote(int number)
{
    (void)number;
    const int before = errno;
    set_priority(promoted, 0);
    errno = before;
}

// The kernel adds a second to the limit whenever it is reached, and kills at the hard limit.
static bool limit_run(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_RTTIME, &limit) == 0 && limit.rlim_max > LONGEST_RUN &&
           setrlimit(RLIMIT_RTTIME, &(struct rlimit){LONGEST_RUN, limit.rlim_max}) == 0;
}

bool priority_prepare(void)
{
    const struct sigaction action = {.sa_handler = demote, .sa_flags = SA_RESTART};
    is_guarded = limit_run() && sigaction(SIGXCPU, &action, NULL) == 0;
    is_guarded = is_guarded && set_priority(0, 1) && set_priority(0, 0);
    return is_guarded;
}

void priority_take(int priority)
{
    promoted = gettid();
    if (limit_run() && is_guarded && (!priority || !set_priority(0, priority))) {
        set_priority(0, 1);
    }
}

void priority_drop(void)
{
    if (is_guarded) {
        set_priority(0, 0);
    }
}
