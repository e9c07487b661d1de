// The helper as a guest in someone else's process: what it shares, inherits and leaves behind.
#include "tests/device/rig.h"
#include "tests/engine/properties.h"
#include "tests/support/realtime_guard.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void stop(pid_t helper)
{
    siginfo_t stopped;
    kill(helper, SIGSTOP);
    waitid(P_PID, (id_t)helper, &stopped, WSTOPPED);
}

static size_t count_in(pid_t process, const char* name, const char* text)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", process, name);
    return text ? count_lines(path, text) : count_entries(path);
}

START_TEST(sparse_matrices_and_resets_cross_to_the_helper_intact)
{
    BfRemote* remote = open_any();
    const Subject subject = {.device = &remote->device};
    for (int index = 0; index < MATRIX_CASES; index += 3) {
        check_matrix(&subject, index);
    }
    for (int index = 0; index < RESET_CASES; ++index) {
        check_reset(&subject, index);
    }
    bf_remote_close(remote);
}
END_TEST

START_TEST(the_audio_thread_does_nothing_forbidden_even_in_a_take_over)
{
    BfRemote* remote = open_any();
    Take take = take_on(remote, 0);
    const pid_t helper = own_helper();
    realtime_guard_enter();
    take_play(&take, SHOW_FRAMES / 2);
    kill(helper, SIGKILL);
    take_play(&take, SHOW_FRAMES);
    realtime_guard_leave();
    assert_realtime_safe();
    take_finish(&take);
    ck_assert_uint_gt(bf_engine_stats(take.engine).failovers, 0);
    take_free(&take);
    bf_remote_close(remote);
}
END_TEST

START_TEST(jobs_that_fall_due_together_go_in_one_batch)
{
    BfRemote* remote = open_any();
    Take takes[16];
    for (size_t t = 0; t < 16; ++t) {
        takes[t] = take_on(remote, WHOLE_FILTER_LATENCY);
    }
    const pid_t helper = own_helper();
    stop(helper);
    for (size_t t = 0; t < 16; ++t) {
        take_play(&takes[t], bf_engine_plan(takes[t].engine)->stages[0].block);
    }
    kill(helper, SIGCONT);
    assert_soon(control->flushes > 0);
    poll(NULL, 0, 100);
    ck_assert_uint_eq(control->flushes, 1);
    for (size_t t = 0; t < 16; ++t) {
        take_finish(&takes[t]);
        ck_assert_uint_eq(bf_engine_stats(takes[t].engine).failovers, 0);
        take_free(&takes[t]);
    }
    assert_soon(control->stages == 0);
    bf_remote_close(remote);
}
END_TEST

static void* build_and_play(void* remote)
{
    Take take = take_on(remote, 0);
    take_finish(&take);
    take_free(&take);
    return NULL;
}

START_TEST(building_a_stage_does_not_hold_up_running_ones)
{
    BfRemote* remote = open_any();
    Take running = take_on(remote, 0);
    set_fault("hang-in-build");
    pthread_t builder;
    ck_assert_int_eq(pthread_create(&builder, NULL, build_and_play, remote), 0);
    assert_soon(control->hanging == 1);
    take_finish(&running);
    ck_assert_uint_eq(bf_engine_stats(running.engine).failovers, 0);
    take_free(&running);
    set_fault("");
    pthread_join(builder, NULL);
    bf_remote_close(remote);
}
END_TEST

START_TEST(a_helper_or_device_that_hangs_is_ended_and_replaced)
{
    setenv("BINFOLD_DEVICE_TIMEOUT", "1", true);
    BfRemote* remote = open_any();
    Take take = take_on(remote, 0);
    const pid_t hung = own_helper();
    take_play(&take, SHOW_FRAMES / 2);
    if (_i) {
        stop(hung);
    } else {
        set_fault("stall");
    }
    take_finish(&take);
    assert_mentions(bf_engine_device_failure(take.engine), "did not answer for 1 s");
    assert_soon(control->probes == 2);
    ck_assert_int_ne(own_helper(), hung);
    take_free(&take);
    bf_remote_close(remote);
}
END_TEST

static void reap_every_child(int number)
{
    (void)number;
    const int before = errno;
    while (waitpid(-1, NULL, WNOHANG) > 0) {
    }
    errno = before;
}

START_TEST(a_host_may_do_what_it_likes_with_sigchld)
{
    const struct sigaction action = {.sa_handler = _i ? SIG_IGN : reap_every_child};
    sigaction(SIGCHLD, &action, NULL);
    BfRemote* remote = open_any();
    Take take = take_on(remote, 0);
    take_play(&take, SHOW_FRAMES / 2);
    kill(own_helper(), SIGKILL);
    take_finish(&take);
    assert_mentions(bf_engine_device_failure(take.engine), "the OpenCL helper");
    take_free(&take);
    bf_remote_close(remote);
}
END_TEST

START_TEST(a_stage_for_a_dead_helper_is_an_error_and_no_sigpipe)
{
    BfRemote* remote = open_any();
    kill(own_helper(), SIGKILL);
    BfSupervisorView view = {.state = BF_SUPERVISOR_READY};
    for (; view.state == BF_SUPERVISOR_READY; bf_helper_release(view.helper)) {
        poll(NULL, 0, 1);
        bf_supervisor_look(bf_supervisor_for(BF_ANY_DEVICE), false, &view);
    }
    const BfStage stage = {64, 1, 1, 0, .place = BF_PLACE_DEVICE};
    const BfSlots slots = {.inputs = 2, .outputs = 2, .span = 64, .output_slots = 1};
    BfExecutor* executor = NULL;
    BfError error;
    BfDevice* device = &remote->device;
    ck_assert(device->make_executor(device, show.response, &stage, &slots, &executor, &error) !=
              BF_OK);
    assert_mentions(error.message, "killed");
    bf_remote_close(remote);
}
END_TEST

START_TEST(the_helper_inherits_nothing)
{
    const int inheritable = open("/dev/null", O_RDONLY);
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    signal(SIGHUP, SIG_IGN);
    // This is refused without the right to it, and then there is no priority to inherit.
    pthread_setschedparam(pthread_self(), SCHED_FIFO, &(struct sched_param){.sched_priority = 1});
    BfRemote* remote = open_any();
    pthread_setschedparam(pthread_self(), SCHED_OTHER, &(struct sched_param){0});
    const pid_t helper = own_helper();
    ck_assert_uint_eq(count_in(helper, "fd", NULL), 4);
    ck_assert_uint_eq(count_in(helper, "status", "SigBlk:\t0000000000000000"), 1);
    ck_assert_int_eq(getpgid(helper), helper);
    ck_assert_int_ne(sched_getscheduler(helper), SCHED_FIFO);
    kill(helper, SIGHUP);
    assert_soon(control->probes == 2);
    bf_remote_close(remote);
    close(inheritable);
}
END_TEST

static void* open_on_thread(void* unused)
{
    (void)unused;
    return open_any();
}

START_TEST(the_helper_outlives_the_thread_that_first_needed_it)
{
    pthread_t thread;
    void* remote = NULL;
    ck_assert_int_eq(pthread_create(&thread, NULL, open_on_thread, NULL), 0);
    pthread_join(thread, &remote);
    Take take = take_on(remote, 0);
    take_finish(&take);
    ck_assert_uint_eq(bf_engine_stats(take.engine).failovers, 0);
    take_free(&take);
    bf_remote_close(remote);
}
END_TEST

// The orphan comes to this process, which can then see how it ended.
START_TEST(even_a_hung_helper_ends_with_a_killed_host)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1UL);
    set_fault("hang-in-probe");
    const pid_t host = fork();
    if (!host) {
        open_any();
        _exit(EXIT_FAILURE);
    }
    assert_soon(control->hanging == 1);
    kill(host, SIGKILL);
    waitpid(host, NULL, 0);
    int ending = 0;
    assert_soon(waitpid(-1, &ending, WNOHANG) > 0);
    ck_assert_int_eq(WTERMSIG(ending), SIGKILL);
}
END_TEST

START_TEST(letting_go_does_not_wait_for_a_driver_that_hangs)
{
    setenv("BINFOLD_DEVICE_TIMEOUT", "86400", true);
    set_fault("hang-in-probe");
    BfSupervisor* supervisor = bf_supervisor_for(BF_ANY_DEVICE);
    BfError error;
    assert_ok(bf_supervisor_hold(supervisor, false, &error), error);
    assert_soon(control->hanging == 1);
    bf_supervisor_release(supervisor);
}
END_TEST

START_TEST(a_file_size_limit_is_an_error_and_no_sigxfsz)
{
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    BfShared shared;
    BfError error;
    int descriptor = -1;
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 20, before.rlim_max});
    const BfStatus status = bf_shared_new(2 << 20, &shared, &descriptor, &error);
    setrlimit(RLIMIT_FSIZE, &before);
    ck_assert_int_eq(status, BF_SYSTEM_FAILED);
    assert_mentions(error.message, "cannot share memory");
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_checked_fixture(tests, rig_set_up, rig_tear_down);
    tcase_add_test(tests, sparse_matrices_and_resets_cross_to_the_helper_intact);
    tcase_add_test(tests, the_audio_thread_does_nothing_forbidden_even_in_a_take_over);
    tcase_add_test(tests, jobs_that_fall_due_together_go_in_one_batch);
    tcase_add_test(tests, building_a_stage_does_not_hold_up_running_ones);
    tcase_add_loop_test(tests, a_helper_or_device_that_hangs_is_ended_and_replaced, 0, 2);
    tcase_add_loop_test(tests, a_host_may_do_what_it_likes_with_sigchld, 0, 2);
    tcase_add_test(tests, a_stage_for_a_dead_helper_is_an_error_and_no_sigpipe);
    tcase_add_test(tests, the_helper_inherits_nothing);
    tcase_add_test(tests, the_helper_outlives_the_thread_that_first_needed_it);
    tcase_add_test(tests, even_a_hung_helper_ends_with_a_killed_host);
    tcase_add_test(tests, letting_go_does_not_wait_for_a_driver_that_hangs);
    tcase_add_test(tests, a_file_size_limit_is_an_error_and_no_sigxfsz);
}
