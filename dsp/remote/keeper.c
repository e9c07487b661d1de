#include "dsp/remote/keeper.h"

#include "dsp/base/clock.h"
#include "dsp/remote/backoff.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <time.h>

enum {
    STATES = BF_KEEPER_FAILED + 1
};

struct BfKeeper {
    pthread_t thread; // these two are under `lifecycle`, and the rest under `lock`
    uint32_t holds;

    bool stopping;
    bool gpu_only;
    bool trying;     // a try is due now, or under way
    bool had_worked; // the last helper got as far as being ready
    BfHelper* helper;
    _Atomic BfKeeperNews news; // a count of changes, times STATES, plus the state
    BfStatus status;
    BfError error;
};

// Sharing the helper is what these are for, so they are per process. The threads never take
// `lifecycle`, so it can be held while one is joined.
static BfKeeper keepers[BF_OPENCL_MAX_DEVICES + 1];
static pthread_mutex_t lifecycle = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

BfKeeper* bf_keeper_for(int index)
{
    const bool possible = index >= BF_ANY_DEVICE && index < (int)BF_OPENCL_MAX_DEVICES;
    return possible ? &keepers[index - BF_ANY_DEVICE] : NULL;
}

BfKeeperNews bf_keeper_news(const BfKeeper* keeper)
{
    return keeper->news;
}

static BfKeeperState state_of(const BfKeeper* keeper)
{
    return (BfKeeperState)(keeper->news % STATES);
}

// Failing again is no news: it would only make every engine be built once more.
static void announce(BfKeeper* keeper, BfKeeperState state)
{
    if (state != state_of(keeper)) {
        keeper->news = (keeper->news / STATES + 1) * STATES + state;
    }
    keeper->trying = state == BF_KEEPER_STARTING;
    pthread_cond_broadcast(&changed);
}

// Puts a fresh helper where bf_keeper_release() can end it, in place of any other.
static BfStatus replace_helper(BfKeeper* keeper, BfError* error)
{
    BfHelper* helper = NULL;
    const BfStatus status = bf_helper_start(&helper, error);
    if (status) {
        return status;
    }
    pthread_mutex_lock(&lock);
    BfHelper* old = keeper->helper;
    keeper->helper = helper;
    const bool stopping = keeper->stopping;
    pthread_mutex_unlock(&lock);
    bf_helper_release(old);
    return stopping ? BF_FAIL(error, BF_DEVICE_FAILED, "no longer needed") : BF_OK;
}

// Each device gets a helper of its own, since the last may have left its driver in any state.
// The failure that is reported is the best device's.
static BfStatus open_first(BfKeeper* keeper, const BfOpenclList* picked, BfError* error)
{
    const BfStatus status = bf_helper_open(keeper->helper, &picked->devices[0], error);
    if (!status) {
        return BF_OK;
    }
    for (uint32_t d = 1; d < picked->count && !replace_helper(keeper, NULL); ++d) {
        if (!bf_helper_open(keeper->helper, &picked->devices[d], NULL)) {
            return BF_OK;
        }
    }
    const char* name = picked->devices[0].name;
    if (!strstr(error->message, name)) {
        bf_error_set(error, "%s: %s", name, error->message);
    }
    return BF_DEVICE_FAILED;
}

static BfStatus start_device(BfKeeper* keeper, BfWish wish, BfError* error)
{
    BfOpenclList list;
    BfOpenclList picked;
    BfStatus status = replace_helper(keeper, error);
    status = status ? status : bf_helper_list(keeper->helper, &list, error);
    status = status ? status : bf_pick_devices(&list, wish, &picked, error);
    return status ? status : open_first(keeper, &picked, error);
}

// One helper's whole life. Called and left with `lock`.
static void try_once(BfKeeper* keeper, BfWish wish)
{
    pthread_mutex_unlock(&lock);
    BfError error;
    BfStatus status = start_device(keeper, wish, &error);
    BfHelper* helper = keeper->helper;
    const bool works = !status;
    if (works) {
        pthread_mutex_lock(&lock);
        announce(keeper, BF_KEEPER_READY);
        pthread_mutex_unlock(&lock);
        bf_helper_watch(helper);
        status = BF_FAIL(&error, BF_DEVICE_FAILED, "%s", helper->failure.message);
    } else if (helper) {
        bf_helper_end(helper, NULL);
    }

    pthread_mutex_lock(&lock);
    keeper->helper = NULL;
    bf_helper_release(helper);
    // A GPU that has vanished is a fault, and may be back when its driver has been reset.
    const bool absent = status == BF_NO_DEVICE && state_of(keeper) == BF_KEEPER_STARTING;
    if (absent && wish.gpu_only != keeper->gpu_only) {
        return;
    }
    keeper->had_worked = works;
    keeper->status = status;
    keeper->error = error;
    announce(keeper, absent ? BF_KEEPER_ABSENT : BF_KEEPER_FAILED);
}

static void rest(BfKeeper* keeper, BfBackoff* backoff)
{
    bf_backoff_fail(backoff, BF_SECOND, bf_now());
    const struct timespec until = bf_timespec(backoff->until);
    while (!keeper->stopping && !keeper->trying) {
        if (state_of(keeper) == BF_KEEPER_ABSENT) {
            pthread_cond_wait(&changed, &lock);
        } else if (pthread_cond_clockwait(&changed, &lock, CLOCK_MONOTONIC, &until)) {
            keeper->trying = true;
        }
    }
}

static void* keep(void* argument)
{
    BfKeeper* keeper = argument;
    const int index = (int)(keeper - keepers) + BF_ANY_DEVICE;
    BfBackoff backoff = {0};
    pthread_setname_np(pthread_self(), "binfold-keeper");
    pthread_mutex_lock(&lock);
    while (!keeper->stopping) {
        try_once(keeper, (BfWish){index, keeper->gpu_only});
        rest(keeper, &backoff);
    }
    pthread_mutex_unlock(&lock);
    return NULL;
}

// The thread takes none of the host's signals. It has no real-time priority to pass on to the
// helper either, because drivers spin.
static BfStatus start_thread(BfKeeper* keeper, BfError* error)
{
    sigset_t all;
    sigfillset(&all);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setsigmask_np(&attributes, &all);
    const int policy = sched_getscheduler(0) & ~SCHED_RESET_ON_FORK;
    if (policy == SCHED_FIFO || policy == SCHED_RR) {
        pthread_attr_setinheritsched(&attributes, PTHREAD_EXPLICIT_SCHED);
        pthread_attr_setschedpolicy(&attributes, SCHED_OTHER);
        pthread_attr_setschedparam(&attributes, &(struct sched_param){0});
    }
    const int cause = pthread_create(&keeper->thread, &attributes, keep, keeper);
    pthread_attr_destroy(&attributes);
    return cause ? BF_FAIL(error, BF_SYSTEM_FAILED, "cannot start a thread: %s", strerror(cause))
                 : BF_OK;
}

BfStatus bf_keeper_hold(BfKeeper* keeper, bool gpu_only, BfError* error)
{
    pthread_mutex_lock(&lifecycle);
    pthread_mutex_lock(&lock);
    const bool first = !keeper->holds;
    const bool widens = keeper->gpu_only && !gpu_only;
    if (first || widens) {
        keeper->gpu_only = gpu_only;
    }
    if (first || (widens && state_of(keeper) == BF_KEEPER_ABSENT)) {
        keeper->stopping = false;
        announce(keeper, BF_KEEPER_STARTING);
    }
    pthread_mutex_unlock(&lock);
    const BfStatus status = first ? start_thread(keeper, error) : BF_OK;
    keeper->holds += !status;
    pthread_mutex_unlock(&lifecycle);
    return status;
}

void bf_keeper_retain(BfKeeper* keeper)
{
    pthread_mutex_lock(&lifecycle);
    ++keeper->holds;
    pthread_mutex_unlock(&lifecycle);
}

void bf_keeper_release(BfKeeper* keeper)
{
    pthread_mutex_lock(&lifecycle);
    if (--keeper->holds == 0) {
        pthread_mutex_lock(&lock);
        keeper->stopping = true;
        BfHelper* helper = keeper->helper ? bf_helper_retain(keeper->helper) : NULL;
        pthread_cond_broadcast(&changed);
        pthread_mutex_unlock(&lock);
        if (helper) {
            bf_helper_end(helper, NULL);
            bf_helper_release(helper);
        }
        pthread_join(keeper->thread, NULL);
    }
    pthread_mutex_unlock(&lifecycle);
}

// An engine can learn of a helper's end a moment before the thread has announced it.
static void await_announcement(BfKeeper* keeper)
{
    while (state_of(keeper) == BF_KEEPER_READY && keeper->helper->ended) {
        pthread_cond_wait(&changed, &lock);
    }
}

void bf_keeper_hurry(BfKeeper* keeper)
{
    pthread_mutex_lock(&lock);
    await_announcement(keeper);
    if (state_of(keeper) == BF_KEEPER_FAILED && keeper->had_worked) {
        keeper->trying = true;
        pthread_cond_broadcast(&changed);
    }
    pthread_mutex_unlock(&lock);
}

void bf_keeper_look(BfKeeper* keeper, bool wait, BfKeeperView* view)
{
    pthread_mutex_lock(&lock);
    await_announcement(keeper);
    while (wait && keeper->trying) {
        pthread_cond_wait(&changed, &lock);
    }
    const bool ready = state_of(keeper) == BF_KEEPER_READY;
    *view = (BfKeeperView){
        .news = keeper->news,
        .state = state_of(keeper),
        .helper = ready ? bf_helper_retain(keeper->helper) : NULL,
        .status = keeper->status,
        .error = keeper->error,
    };
    pthread_mutex_unlock(&lock);
}
