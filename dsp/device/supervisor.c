#include "dsp/device/supervisor.h"

#include "dsp/base/clock.h"
#include "dsp/base/fork.h"
#include "dsp/device/backoff.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <time.h>

// After a setback: longer than it takes to find that a late helper has hung.
#define FIRST_REST (4 * BF_SECOND)

enum {
    STATES = BF_SUPERVISOR_FAILED + 1
};

struct BfSupervisor {
    pthread_t thread; // these two are under `lifecycle`, and the rest under `lock`
    uint32_t holds;

    bool stopping;
    bool gpu_only;
    bool trying;     // a try is due now, or under way
    bool had_worked; // the last helper got as far as being ready
    BfHelper* helper;
    _Atomic BfSupervisorNews news; // a count of changes, times STATES, plus the state
    BfStatus status;
    BfError error;
    BfBackoff backoff;           // the one timer for trying the device again
    _Atomic uint64_t rest_until; // its end, while the helper runs
    BfLedger ledger;
};

// Sharing the helper is what these are for, so they are per process. The threads never take
// `lifecycle`, so it can be held while one is joined.
BF_PER_PROCESS static BfSupervisor supervisors[BF_OPENCL_MAX_DEVICES + 1];
BF_PER_PROCESS static pthread_mutex_t lifecycle = PTHREAD_MUTEX_INITIALIZER;
BF_PER_PROCESS static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
BF_PER_PROCESS static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

BfSupervisor* bf_supervisor_for(int index)
{
    const bool possible = index >= BF_ANY_DEVICE && index < (int)BF_OPENCL_MAX_DEVICES;
    return possible ? &supervisors[index - BF_ANY_DEVICE] : NULL;
}

BfSupervisorNews bf_supervisor_news(const BfSupervisor* supervisor)
{
    return supervisor->news;
}

static BfSupervisorState state_of(const BfSupervisor* supervisor)
{
    return (BfSupervisorState)(supervisor->news % STATES);
}

bool bf_supervisor_is_usable(const BfSupervisor* supervisor)
{
    return state_of(supervisor) == BF_SUPERVISOR_READY && bf_now() >= supervisor->rest_until;
}

BfLedger* bf_supervisor_ledger(BfSupervisor* supervisor)
{
    return &supervisor->ledger;
}

BfDeviceShare bf_ledger_taken(const BfLedger* ledger)
{
    return (BfDeviceShare){ledger->load / BF_LEDGER_UNITS, ledger->memory};
}

// Failing again is no news: it would only make every engine be built once more.
static void announce(BfSupervisor* supervisor, BfSupervisorState state)
{
    if (state != state_of(supervisor)) {
        supervisor->news = (supervisor->news / STATES + 1) * STATES + state;
    }
    supervisor->trying = state == BF_SUPERVISOR_STARTING;
    pthread_cond_broadcast(&changed);
}

// Puts a fresh helper where bf_supervisor_release() can end it, in place of any other.
static BfStatus replace_helper(BfSupervisor* supervisor, BfError* error)
{
    BfHelper* helper = NULL;
    BF_TRY(bf_helper_start(&helper, error));
    pthread_mutex_lock(&lock);
    BfHelper* old = supervisor->helper;
    supervisor->helper = helper;
    const bool stopping = supervisor->stopping;
    pthread_mutex_unlock(&lock);
    bf_helper_release(old);
    return stopping ? BF_FAIL(error, BF_DEVICE_FAILED, "no longer needed") : BF_OK;
}

// Each device gets a helper of its own, since the last may have left its driver in any state.
// The failure that is reported is the best device's.
static BfStatus open_first(BfSupervisor* supervisor, const BfOpenclList* picked, BfError* error)
{
    const BfStatus status = bf_helper_open(supervisor->helper, &picked->devices[0], error);
    if (status == BF_OK) {
        return BF_OK;
    }
    for (uint32_t d = 1; d < picked->count && replace_helper(supervisor, NULL) == BF_OK; ++d) {
        if (bf_helper_open(supervisor->helper, &picked->devices[d], NULL) == BF_OK) {
            return BF_OK;
        }
    }
    const char* name = picked->devices[0].name;
    if (!strstr(error->message, name)) {
        bf_error_set(error, "%s: %s", name, error->message);
    }
    return BF_DEVICE_FAILED;
}

static BfStatus start_device(BfSupervisor* supervisor, BfWish wish, BfError* error)
{
    BfOpenclList list;
    BfOpenclList picked;
    BF_TRY(replace_helper(supervisor, error));
    BF_TRY(bf_helper_list(supervisor->helper, &list, error));
    BF_TRY(bf_pick_devices(&list, wish, &picked, error));
    return open_first(supervisor, &picked, error);
}

// One helper's whole life. Called and left with `lock`.
static void try_once(BfSupervisor* supervisor, BfWish wish)
{
    pthread_mutex_unlock(&lock);
    BfError error;
    BfStatus status = start_device(supervisor, wish, &error);
    BfHelper* helper = supervisor->helper;
    const bool works = status == BF_OK;
    if (works) {
        pthread_mutex_lock(&lock);
        supervisor->rest_until = 0;
        announce(supervisor, BF_SUPERVISOR_READY);
        pthread_mutex_unlock(&lock);
        bf_helper_watch(helper);
        status = BF_FAIL(&error, BF_DEVICE_FAILED, "%s", helper->failure.message);
    } else if (helper) {
        bf_helper_end(helper, NULL);
    }

    pthread_mutex_lock(&lock);
    supervisor->helper = NULL;
    bf_helper_release(helper);
    // A GPU that has vanished is a fault, and may be back when its driver has been reset.
    const bool absent = status == BF_NO_DEVICE && state_of(supervisor) == BF_SUPERVISOR_STARTING;
    if (absent && wish.gpu_only != supervisor->gpu_only) {
        return;
    }
    supervisor->had_worked = works;
    supervisor->status = status;
    supervisor->error = error;
    announce(supervisor, absent ? BF_SUPERVISOR_ABSENT : BF_SUPERVISOR_FAILED);
}

static void rest(BfSupervisor* supervisor)
{
    bf_backoff_fail(&supervisor->backoff, BF_SECOND, bf_now());
    const struct timespec until = bf_timespec(supervisor->backoff.until);
    while (!supervisor->stopping && !supervisor->trying) {
        if (state_of(supervisor) == BF_SUPERVISOR_ABSENT) {
            pthread_cond_wait(&changed, &lock);
        } else if (pthread_cond_clockwait(&changed, &lock, CLOCK_MONOTONIC, &until)) {
            supervisor->trying = true;
        }
    }
}

static void* keep(void* argument)
{
    BfSupervisor* supervisor = argument;
    const int index = (int)(supervisor - supervisors) + BF_ANY_DEVICE;
    pthread_setname_np(pthread_self(), "binfold-supervisor");
    pthread_mutex_lock(&lock);
    supervisor->backoff = (BfBackoff){0};
    while (!supervisor->stopping) {
        try_once(supervisor, (BfWish){index, supervisor->gpu_only});
        rest(supervisor);
    }
    pthread_mutex_unlock(&lock);
    return NULL;
}

// The thread takes none of the host's signals. It has no real-time priority to pass on to the
// helper either, because drivers spin.
static BfStatus start_thread(BfSupervisor* supervisor, BfError* error)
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
    const int cause = pthread_create(&supervisor->thread, &attributes, keep, supervisor);
    pthread_attr_destroy(&attributes);
    return cause ? BF_FAIL(error, BF_SYSTEM_FAILED, "cannot start a thread: %s", strerror(cause))
                 : BF_OK;
}

BfStatus bf_supervisor_hold(BfSupervisor* supervisor, bool gpu_only, BfError* error)
{
    pthread_mutex_lock(&lifecycle);
    pthread_mutex_lock(&lock);
    const bool first = !supervisor->holds;
    const bool widens = supervisor->gpu_only && !gpu_only;
    if (first || widens) {
        supervisor->gpu_only = gpu_only;
    }
    if (first || (widens && state_of(supervisor) == BF_SUPERVISOR_ABSENT)) {
        supervisor->stopping = false;
        announce(supervisor, BF_SUPERVISOR_STARTING);
    }
    pthread_mutex_unlock(&lock);
    const BfStatus status = first ? start_thread(supervisor, error) : BF_OK;
    supervisor->holds += status == BF_OK;
    pthread_mutex_unlock(&lifecycle);
    return status;
}

void bf_supervisor_retain(BfSupervisor* supervisor)
{
    pthread_mutex_lock(&lifecycle);
    ++supervisor->holds;
    pthread_mutex_unlock(&lifecycle);
}

void bf_supervisor_release(BfSupervisor* supervisor)
{
    pthread_mutex_lock(&lifecycle);
    if (--supervisor->holds == 0) {
        pthread_mutex_lock(&lock);
        supervisor->stopping = true;
        BfHelper* helper = supervisor->helper ? bf_helper_retain(supervisor->helper) : NULL;
        pthread_cond_broadcast(&changed);
        pthread_mutex_unlock(&lock);
        if (helper) {
            bf_helper_end(helper, NULL);
            bf_helper_release(helper);
        }
        pthread_join(supervisor->thread, NULL);
    }
    pthread_mutex_unlock(&lifecycle);
}

// An engine can learn of a helper's end a moment before the thread has announced it.
static void await_announcement(BfSupervisor* supervisor)
{
    while (state_of(supervisor) == BF_SUPERVISOR_READY && supervisor->helper->ended) {
        pthread_cond_wait(&changed, &lock);
    }
}

// With `lock`. False if there is no new setback.
static bool begin_rest(BfSupervisor* supervisor)
{
    if (!bf_supervisor_is_usable(supervisor) || supervisor->helper->ended) {
        return false;
    }
    bf_backoff_fail(&supervisor->backoff, FIRST_REST, bf_now());
    supervisor->rest_until = supervisor->backoff.until;
    return true;
}

void bf_supervisor_set_back(BfSupervisor* supervisor, const BfError* cause)
{
    pthread_mutex_lock(&lock);
    if (begin_rest(supervisor)) {
        supervisor->error = *cause;
    }
    pthread_mutex_unlock(&lock);
}

// One late job may be chance. After the next, the device is planned for more cautiously.
void bf_supervisor_note_lateness(BfSupervisor* supervisor, uint64_t started)
{
    pthread_mutex_lock(&lock);
    BfHelper* helper = supervisor->helper;
    if (helper && helper->started == started && begin_rest(supervisor)) {
        bf_error_set(&supervisor->error, "%s did not finish its work in time", helper->info.name);
        if (supervisor->backoff.failures > 1) {
            bf_helper_distrust(helper);
        }
    }
    pthread_mutex_unlock(&lock);
}

void bf_supervisor_hurry(BfSupervisor* supervisor)
{
    pthread_mutex_lock(&lock);
    await_announcement(supervisor);
    if (state_of(supervisor) == BF_SUPERVISOR_FAILED && supervisor->had_worked) {
        supervisor->trying = true;
        pthread_cond_broadcast(&changed);
    }
    pthread_mutex_unlock(&lock);
}

void bf_supervisor_look(BfSupervisor* supervisor, bool wait, BfSupervisorView* view)
{
    pthread_mutex_lock(&lock);
    await_announcement(supervisor);
    while (wait && supervisor->trying) {
        pthread_cond_wait(&changed, &lock);
    }
    const bool ready = state_of(supervisor) == BF_SUPERVISOR_READY;
    *view = (BfSupervisorView){
        .news = supervisor->news,
        .state = state_of(supervisor),
        .helper = ready ? bf_helper_retain(supervisor->helper) : NULL,
        .is_resting = ready && !bf_supervisor_is_usable(supervisor),
        .status = supervisor->status,
        .error = supervisor->error,
    };
    pthread_mutex_unlock(&lock);
}
