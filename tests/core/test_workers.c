// A job must get done whether its worker is woken or left to its alarm. A lost one is a time-out.
#include "dsp/base/clock.h"
#include "dsp/cpu/workers.h"
#include "tests/support/suite.h"

#include <stdatomic.h>
#include <time.h>

#define MILLISECOND (BF_SECOND / 1000)

typedef struct {
    BfArena arena;
    BfWorkers* workers;
    uint32_t source;
    _Atomic bool has_job;
} Rig;

static BfWork take_job(void* source, float* scratch)
{
    *scratch = 0;
    return atomic_exchange(&((Rig*)source)->has_job, false) ? BF_WORK_DID_SOME : BF_WORK_NONE;
}

static void start(Rig* rig, uint32_t threads, BfPace pace)
{
    BfError error;
    rig->workers = bf_workers_new(threads, 1, &rig->arena);
    ck_assert_ptr_nonnull(rig->workers);
    rig->source = bf_workers_add(rig->workers, take_job, rig, pace);
    assert_ok(bf_workers_start(rig->workers, 0, &error), error);
}

static void stop(Rig* rig)
{
    bf_workers_stop(rig->workers);
    bf_arena_free(&rig->arena);
}

static void pause_for(long milliseconds)
{
    nanosleep(&(struct timespec){0, milliseconds * (long)MILLISECOND}, NULL);
}

// Returns when the job is done, and says whether a worker was woken for it.
static bool run_job(Rig* rig)
{
    atomic_store(&rig->has_job, true);
    const bool was_woken = bf_workers_announce(rig->workers, rig->source);
    do {
        pause_for(2);
    } while (atomic_load(&rig->has_job));
    return was_woken;
}

START_TEST(a_job_on_time_is_left_to_the_alarm)
{
    Rig rig = {0};
    start(&rig, 1, (BfPace){2 * MILLISECOND, 1600 * MILLISECOND});
    uint32_t left = 0;
    for (uint32_t job = 0; job < 100 && left < 3; ++job) {
        left += !run_job(&rig);
    }
    ck_assert_uint_eq(left, 3);

    // The alarm rings for nothing, as it does when the input falls silent, and is dropped.
    bool was_woken = false;
    for (uint32_t job = 0; job < 5 && !was_woken; ++job) {
        pause_for(300);
        was_woken = run_job(&rig);
    }
    ck_assert(was_woken);
    stop(&rig);
}
END_TEST

START_TEST(any_other_job_wakes_a_worker)
{
    static const struct {
        uint32_t threads;
        BfPace pace;
    } cases[] = {
        {1, {3600 * BF_SECOND, BF_SECOND}}, // far ahead of the clock, as in an export
        {1, {0, 0}},
        {1, {2 * MILLISECOND, 19 * MILLISECOND}},
        {2, {2 * MILLISECOND, 1600 * MILLISECOND}},
    };
    Rig rig = {0};
    start(&rig, cases[_i].threads, cases[_i].pace);
    for (uint32_t job = 0; job < 10; ++job) {
        ck_assert(run_job(&rig));
    }
    stop(&rig);
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_test(tests, a_job_on_time_is_left_to_the_alarm);
    tcase_add_loop_test(tests, any_other_job_wakes_a_worker, 0, 4);
}
