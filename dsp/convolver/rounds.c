// A round takes the newest request of each kind, changes the filter, and then tends the engines.
#include "dsp/convolver/rounds.h"

#include "dsp/base/clock.h"
#include "dsp/base/futex.h"
#include "dsp/convolver/slots.h"

#include <limits.h>
#include <stdlib.h>

// A driver's first start compiles the kernels, which can take most of a minute on a busy machine.
#define DEVICE_PATIENCE (120 * BF_SECOND)

static void mark_served(Binfold* convolver, _Atomic uint32_t* served, uint32_t count)
{
    if (atomic_exchange(served, count) != count) {
        atomic_fetch_add(&convolver->progress, 1);
        bf_futex_wake(&convolver->progress, INT_MAX);
    }
}

static void follow_device(Binfold* convolver)
{
    BfNews news;
    while (bf_builder_service(convolver->builder, &news)) {
        bf_report(convolver);
        bf_tell(convolver,
                (BinfoldEvent){.kind = news.is_warning ? BINFOLD_EVENT_WARNING : BINFOLD_EVENT_NOTE,
                               .text = news.text});
    }
}

// If OpenCL was asked for and is still starting, an export waits until it plays or has failed.
static void await_device(Binfold* convolver)
{
    const uint64_t deadline = bf_now() + DEVICE_PATIENCE;
    const BfBuilderState* state = bf_builder_state(convolver->builder);
    while (state && convolver->settings.backend == BF_BACKEND_OPENCL && state->choice.is_waiting &&
           bf_now() < deadline) {
        nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
        follow_device(convolver);
    }
}

// Frees old engines, and follows the host, the head, the device and overflows. Returns the requests
// for a plan that it has served. It waits for no file.
static uint32_t tend(Binfold* convolver, BfStatus* status, BfError* error)
{
    pthread_mutex_lock(&convolver->building);
    const uint32_t plans = atomic_load(&convolver->asked_plans);
    bf_follow_head(convolver);
    *status = bf_follow_plan(convolver, error);
    follow_device(convolver);
    if (convolver->awaited_export != convolver->settings.export_number &&
        (convolver->awaited_export = convolver->settings.export_number)) {
        await_device(convolver);
    }
    const uint64_t overflows = bf_player_status(&convolver->player).overflows;
    const bool is_news = overflows != convolver->overflows && !convolver->has_overflown;
    convolver->has_overflown |= is_news;
    convolver->overflows = overflows;
    bf_report(convolver);
    if (is_news && convolver->report.overflow) {
        bf_tell(convolver,
                (BinfoldEvent){.kind = BINFOLD_EVENT_WARNING, .text = convolver->report.overflow});
    }
    if (bf_prepare_a_slot(convolver)) {
        binfold_wake(convolver);
    }
    pthread_mutex_unlock(&convolver->building);
    return plans;
}

// A letter from before another thread replaced the values is out of date.
static void take_post(Binfold* convolver, BinfoldEvent* event)
{
    BfPost* post = &convolver->to_rounds;
    const bool is_new = bf_exchange_take(&post->exchange);
    const BfLetter* letter = &post->letters[post->exchange.reading];
    pthread_mutex_lock(&convolver->building);
    if (is_new && letter->epoch == convolver->epoch) {
        BfSlotState* slot = &convolver->slots[atomic_load(&convolver->playing)];
        BinfoldValues wanted = letter->values;
        bf_take_scope(&wanted, &slot->held.wanted, BINFOLD_OF_FILE);
        slot->is_unapplied |=
            bf_greatest_change(&slot->held.wanted, &wanted, bf_is_checked(convolver)).effect >
            BF_EFFECT_LIVE;
        convolver->shared = slot->held.wanted = wanted;
        bf_take_unshaping(&slot->held.played, &wanted, bf_is_checked(convolver));
    }
    pthread_mutex_unlock(&convolver->building);
    event->ticket = letter->ticket;
    event->is_opening = is_new && letter->moment == BF_MOMENT_OPENING;
    event->is_moving = letter->moment == BF_MOMENT_MOVING;
}

static void conclude(Binfold* convolver, BinfoldEvent event, BfStatus status, const BfError* error)
{
    convolver->outcome = status;
    convolver->cause = *error;
    event.kind = BINFOLD_EVENT_APPLIED;
    event.error = status == BF_OK ? NULL : error;
    bf_tell(convolver, event);
}

// A move waits for the one before, but a new export does not: it takes a new engine.
static bool is_holding(Binfold* convolver)
{
    pthread_mutex_lock(&convolver->building);
    const bool holds = convolver->builder && bf_builder_is_holding(convolver->builder) &&
                       convolver->settings.export_number == atomic_load(&convolver->export_number);
    pthread_mutex_unlock(&convolver->building);
    return holds;
}

// Returns the loads that it has served.
static uint32_t apply(Binfold* convolver, BinfoldEvent event)
{
    pthread_mutex_lock(&convolver->reporting);
    const uint32_t loads = atomic_load(&convolver->asked_loads);
    BinfoldStep* steps = convolver->steps;
    const size_t step_count = convolver->step_count;
    convolver->steps = NULL;
    pthread_mutex_unlock(&convolver->reporting);

    BinfoldChange change = {.slot = atomic_load(&convolver->playing),
                            .source = steps ? BINFOLD_SOURCE_READ : BINFOLD_SOURCE_SAME};
    BfSlotState* slot = &convolver->slots[change.slot];
    if (steps || (slot->is_unapplied && !is_holding(convolver))) {
        slot->is_unapplied = false;
        BfError error = {0};
        const BfStatus status = bf_change_slot(
            convolver, &change, event.is_moving ? BF_MOMENT_MOVING : BF_MOMENT_RESTING, steps,
            step_count, &error);
        // A project must not open with other values than it has, unless it was saved so.
        if (status != BF_OK && event.is_opening && !slot->is_as_heard) {
            change.source = BINFOLD_SOURCE_NONE;
            change.hand_over = BINFOLD_AT_ONCE;
            bf_change_slot(convolver, &change, BF_MOMENT_OPENING, NULL, 0, &(BfError){0});
        }
        conclude(convolver, event, status, &error);
    }
    atomic_store(&convolver->is_put_off, slot->is_unapplied);
    free(steps);
    return loads;
}

// Under `changing`.
static void do_round(Binfold* convolver)
{
    BinfoldEvent event = {.kind = BINFOLD_EVENT_BEGIN};
    take_post(convolver, &event);
    bf_tell(convolver, event);
    const uint32_t loads = apply(convolver, event);
    BfStatus status = BF_OK;
    BfError error;
    const uint32_t plans = tend(convolver, &status, &error);
    if (status != BF_OK) {
        conclude(convolver, event, status, &error);
    }
    event.kind = BINFOLD_EVENT_END;
    bf_tell(convolver, event);
    mark_served(convolver, &convolver->served_loads, loads);
    mark_served(convolver, &convolver->served_plans, plans);
    mark_served(convolver, &convolver->served_ticket, event.ticket);
}

static uint64_t thread_time(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (uint64_t)time.tv_sec * BF_SECOND + (uint64_t)time.tv_nsec;
}

// While another thread changes a filter, the engines are still tended, and the rest of the round is
// owed until that thread unlocks.
void bf_serve(void* context)
{
    Binfold* convolver = context;
    const uint64_t start = thread_time();
    atomic_store(&convolver->is_round_owed, true);
    if (pthread_mutex_trylock(&convolver->changing) == 0) {
        atomic_store(&convolver->is_round_owed, false);
        do_round(convolver);
        pthread_mutex_unlock(&convolver->changing);
    } else {
        BfStatus status = BF_OK;
        BfError error;
        mark_served(convolver, &convolver->served_plans, tend(convolver, &status, &error));
        if (status != BF_OK) {
            bf_tell(convolver,
                    (BinfoldEvent){.kind = BINFOLD_EVENT_WARNING, .text = error.message});
        }
    }
    atomic_fetch_add(&convolver->round_time, thread_time() - start);
}

BinfoldStatus binfold_load(Binfold* convolver, const BinfoldStep* steps, size_t step_count,
                           BinfoldError* error)
{
    BF_TRY(bf_check_usable(convolver, error));
    BF_TRY(bf_check_steps(steps, step_count, error));
    BinfoldStep* copy = bf_copy_steps(steps, step_count);
    if (!copy) {
        return BF_FAIL_MEMORY(error);
    }
    pthread_mutex_lock(&convolver->reporting);
    free(convolver->steps);
    convolver->steps = copy;
    convolver->step_count = step_count;
    atomic_fetch_add(&convolver->asked_loads, 1);
    pthread_mutex_unlock(&convolver->reporting);
    atomic_store(&convolver->has_mail, true);
    binfold_wake(convolver);
    return BF_OK;
}

// The round is done here, since the loading threads may all be busy with other convolvers.
BinfoldStatus binfold_wait(Binfold* convolver, BinfoldError* error)
{
    BF_TRY(bf_check_usable(convolver, error));
    binfold_lock(convolver);
    if (convolver->builder) {
        do_round(convolver);
    } else {
        apply(convolver, (BinfoldEvent){0});
    }
    const BfStatus status = convolver->outcome;
    if (status != BF_OK && error) {
        *error = convolver->cause;
    }
    binfold_unlock(convolver);
    return status;
}
