// A job must get done whether its worker is woken or left to its alarm. A lost one is a time-out.
#include "dsp/base/clock.h"
#include "dsp/base/thread.h"
#include "dsp/cpu/workers.h"
#include "tests/support/suite.h"

#include <glob.h>
#include <stdatomic.h>
#include <time.h>

#define MILLISECOND (BF_SECOND / 1000)

typedef struct {
    BfArena arena;
    BfWorkers* workers;
    uint32_t source;
    double load;
    _Atomic bool has_job;
    _Atomic bool holds_thread; // its job lasts while this is set
    _Atomic uint32_t place;    // of its job among all that were begun, from 1
} Rig;

static _Atomic uint32_t begun;

static void pause_for(long milliseconds)
{
    nanosleep(&(struct timespec){0, milliseconds * (long)MILLISECOND}, NULL);
}

static BfWork take_job(void* source, float* scratch)
{
    *scratch = 0;
    Rig* rig = source;
    if (!atomic_exchange(&rig->has_job, false)) {
        return BF_WORK_NONE;
    }
    rig->place = ++begun;
    while (rig->holds_thread) {
        pause_for(1);
    }
    return BF_WORK_DID_SOME;
}

static void start(Rig* rig, uint32_t threads, BfPace pace)
{
    BfError error;
    rig->workers = bf_workers_new((BfDemand){threads, 1, .load = rig->load}, &rig->arena);
    ck_assert_ptr_nonnull(rig->workers);
    rig->source = bf_workers_add(rig->workers, take_job, rig, pace);
    assert_ok(bf_workers_start(rig->workers, &error), error);
}

static void stop(Rig* rig)
{
    bf_workers_stop(rig->workers);
    bf_arena_free(&rig->arena);
}

// Returns when the job is done, and says whether a worker was woken for it.
static bool run_job(Rig* rig)
{
    atomic_store(&rig->has_job, true);
    const bool was_woken = bf_workers_announce(rig->workers, rig->source, 0);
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

START_TEST(the_earliest_deadline_goes_first_whatever_its_engine)
{
    // Seconds of slack and jobs of backlog, of which each has waited for 100 s.
    static const uint32_t jobs[][2] = {{0, 0}, {300, 0}, {100, 0}, {450, 3}, {200, 0}};
    static const uint32_t places[] = {1, 5, 2, 3, 4};
    Rig rigs[5] = {{.holds_thread = true}};
    begun = 0;
    for (size_t r = 0; r < 5; ++r) {
        start(&rigs[r], 1, (BfPace){100 * BF_SECOND, jobs[r][0] * BF_SECOND});
        rigs[r].has_job = true;
        bf_workers_announce(rigs[r].workers, rigs[r].source, jobs[r][1]);
        while (!rigs[0].place) {
            pause_for(1);
        }
    }
    rigs[0].holds_thread = false;
    for (size_t r = 0; r < 5; ++r) {
        while (!rigs[r].place) {
            pause_for(1);
        }
        ck_assert_uint_eq(rigs[r].place, places[r]);
        stop(&rigs[r]);
    }
}
END_TEST

static size_t count_threads(void)
{
    glob_t found;
    ck_assert_int_eq(glob("/proc/self/task/*", 0, NULL, &found), 0);
    const size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

START_TEST(threads_follow_the_load_and_not_the_number_of_engines)
{
    Rig rigs[33] = {0};
    start(&rigs[0], 1, (BfPace){0});
    const size_t with_one = count_threads();
    for (size_t r = 1; r < 32; ++r) {
        rigs[r].load = 0.005;
        start(&rigs[r], 1, (BfPace){0});
        run_job(&rigs[r]);
    }
    ck_assert_uint_eq(count_threads(), with_one);
    rigs[32].load = 0.4;
    start(&rigs[32], 1, (BfPace){0});
    ck_assert_uint_eq(count_threads(), with_one + (bf_core_count() > 1));
    for (size_t r = 0; r < 33; ++r) {
        run_job(&rigs[32]);
        stop(&rigs[r]);
    }
    while (count_threads() >= with_one) {
        pause_for(1);
    }
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_test(tests, a_job_on_time_is_left_to_the_alarm);
    tcase_add_loop_test(tests, any_other_job_wakes_a_worker, 0, 4);
    tcase_add_test(tests, the_earliest_deadline_goes_first_whatever_its_engine);
    tcase_add_test(tests, threads_follow_the_load_and_not_the_number_of_engines);
}
