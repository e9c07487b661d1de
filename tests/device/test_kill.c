// Kills and stops the helper at random moments in mid-signal. BINFOLD_KILL_ROUNDS sets how often.
#include "tests/device/rig.h"
#include "tests/engine/switching.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>

typedef struct {
    pid_t helper;
    int signal;
    long delay; // nanoseconds
} Blow;

static void* strike(void* argument)
{
    const Blow* blow = argument;
    nanosleep(&(struct timespec){0, blow->delay}, NULL);
    kill(blow->helper, blow->signal);
    return NULL;
}

static void play_round(Random* random, int signal)
{
    BfRemote* remote = open_any();
    Take take = take_on(remote, random_below(random, 2) * WHOLE_FILTER_LATENCY);

    take_play(&take, SHOW_FRAMES / 4 + random_below(random, SHOW_FRAMES / 4));
    const BfEngineStats before = bf_engine_stats(take.engine);
    ck_assert_uint_gt(before.device_jobs, 0);
    ck_assert_uint_eq(before.failovers, 0);

    // A stopped helper is only found out by its lateness, and a killed one must not need that.
    bf_engine_set_freewheel(take.engine, signal == SIGKILL);
    Blow blow = {remote->process, signal, random_below(random, 400000)};
    pthread_t striker;
    ck_assert_int_eq(pthread_create(&striker, NULL, strike, &blow), 0);
    take_play(&take, take.played + SHOW_FRAMES / 4);
    pthread_join(striker, NULL);
    if (signal == SIGSTOP) {
        siginfo_t stopped;
        waitid(P_PID, (id_t)blow.helper, &stopped, WSTOPPED | WNOWAIT);
    }
    take_finish(&take);

    const BfEngineStats after = bf_engine_stats(take.engine);
    ck_assert_uint_gt(after.failovers, 0);
    assert_mentions(bf_engine_device_failure(take.engine),
                    signal == SIGKILL ? "SIGKILL" : "in time");
    take_free(&take);
    bf_remote_close(remote);
    assert_nothing_left();
}

START_TEST(no_sample_is_wrong_and_nothing_is_left)
{
    const char* text = getenv("BINFOLD_KILL_ROUNDS");
    const long rounds = text ? strtol(text, NULL, 10) : DEFAULT_ROUNDS;
    Random random = random_new(1 + (uint64_t)_i);
    const size_t descriptors = count_entries("/proc/self/fd");
    for (long round = 0; round < rounds; ++round) {
        play_round(&random, _i ? SIGSTOP : SIGKILL);
    }
    ck_assert_uint_eq(count_entries("/proc/self/fd"), descriptors);
}
END_TEST

static void kill_helper(void)
{
    kill(own_helper(), SIGKILL);
}

// The first engine has the helper to its end, and so shows that sets arrive there.
START_TEST(a_helper_killed_in_mid_fade_costs_no_sample)
{
    BfRemote* remote = open_any();
    const Subject subject = {.device = &remote->device, .standby = true};
    const BfEngineStats whole = check_switching(&subject, _i, NULL);
    ck_assert(whole.device_jobs > 0 && whole.failovers == 0);
    ck_assert_uint_gt(check_switching(&subject, _i, kill_helper).failovers, 0);
    bf_remote_close(remote);
    assert_nothing_left();
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_checked_fixture(tests, rig_set_up, rig_tear_down);
    tcase_add_loop_test(tests, no_sample_is_wrong_and_nothing_is_left, 0, 2);
    tcase_add_loop_test(tests, a_helper_killed_in_mid_fade_costs_no_sample, 0,
                        DEFAULT_ROUNDS / 10 + 2);
}
