// A real driver behind the real helper, with each of faulty_driver.c's faults.
#include "tests/device/rig.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void finish_on_device(Take* take)
{
    take_finish(take);
    ck_assert_uint_gt(bf_engine_stats(take->engine).device_jobs, 0);
    ck_assert_uint_eq(bf_engine_stats(take->engine).failovers, 0);
    take_free(take);
}

static Take take_by(BfBackend* backend, const BfBuildRequest* request)
{
    BfEngine* engine = NULL;
    BfChoice choice;
    BfError error;
    assert_ok(bf_backend_build(backend, show.response, request, &engine, &choice, &error), error);
    ck_assert_msg(choice.on_device, "%s", choice.reason);
    return take_new(engine);
}

START_TEST(work_held_until_a_flush_gets_done)
{
    set_fault("lazy");
    BfRemote* remote = open_any();
    ck_assert_double_le(remote->residual_db, EXACT_DB);
    for (uint32_t latency = 0; latency <= WHOLE_FILTER_LATENCY; latency += WHOLE_FILTER_LATENCY) {
        Take take = take_on(remote, latency);
        const uint32_t flushes = control->flushes;
        finish_on_device(&take);
        ck_assert_uint_gt(control->flushes, flushes);
    }
    bf_remote_close(remote);
}
END_TEST

START_TEST(slow_waits_at_the_start_do_not_keep_work_off_the_device)
{
    set_fault("drowsy");
    const BfBuildRequest request = {BF_BACKEND_OPENCL, SHOW_BLOCK, .latency = WHOLE_FILTER_LATENCY};
    BfBackend* backend = bf_backend_new(BF_ANY_DEVICE);
    Take take = take_by(backend, &request);
    finish_on_device(&take);
    bf_backend_free(backend);
}
END_TEST

typedef struct {
    const char* fault;
    const char* message;
} Case;

static const Case at_the_start[] = {
    {"abort-in-probe", "aborted"}, {"abort", "aborted"},  {"no-memory", "out of memory"},
    {"wrong", "self-test"},        {"nan", "not finite"}, {"lost", "ran out of resources"},
};

START_TEST(a_fault_at_the_start_is_a_clear_error)
{
    set_fault(at_the_start[_i].fault);
    BfRemote* remote = NULL;
    BfError error;
    ck_assert_int_eq(bf_remote_open(BF_ANY_DEVICE, &remote, &error), BF_DEVICE_FAILED);
    assert_mentions(error.message, at_the_start[_i].message);
}
END_TEST

static const Case in_mid_signal[] = {
    {"stall", "in time"},
    {"hang", "in time"},
    {"abort", "aborted"},
    {"nan", "not finite"},
    {"lost", "ran out of resources"},
};

START_TEST(a_fault_in_mid_signal_changes_no_sample)
{
    const Case fault = in_mid_signal[_i];
    BfRemote* remote = open_any();
    Take take = take_on(remote, 0);
    take_play(&take, SHOW_FRAMES / 2);
    ck_assert_uint_eq(bf_engine_stats(take.engine).failovers, 0);
    set_fault(fault.fault);
    const bool is_silent_fault = strcmp(fault.message, "in time") == 0;
    bf_engine_set_freewheel(take.engine, !is_silent_fault);
    take_finish(&take);
    assert_mentions(bf_engine_device_failure(take.engine), fault.message);
    if (is_silent_fault) {
        assert_soon(control->probes == 2);
    }
    take_free(&take);
    bf_remote_close(remote);
}
END_TEST

// Silence keeps no job going, so there is sound for as long as it takes.
START_TEST(wrong_numbers_in_mid_run_are_caught_by_the_next_spot_check)
{
    BfRemote* remote = open_any();
    Take take = take_on(remote, 0);
    take_play(&take, SHOW_FRAMES / 2);
    ck_assert_uint_eq(bf_engine_stats(take.engine).failovers, 0);
    set_fault(_i ? "idle" : "wrong");
    assert_soon(
        (take.played = 0, take_play(&take, SHOW_TAPS), bf_engine_device_failure(take.engine)));
    assert_mentions(bf_engine_device_failure(take.engine), "spot check");
    take_free(&take);
    bf_remote_close(remote);
}
END_TEST

START_TEST(an_overflow_is_not_blamed_on_the_device)
{
    BfRemote* remote = open_any();
    Take beside = take_on(remote, 0);
    float* huge = _i ? show.response->firs[0].taps + SHOW_TAPS - 128 : show.input.data[0] + 128;
    float kept[128];
    memcpy(kept, huge, sizeof kept);
    for (size_t t = 0; t < 128; ++t) {
        huge[t] = 3e38F;
    }
    Take take = take_on(remote, WHOLE_FILTER_LATENCY);
    take_play(&take, SHOW_FRAMES);
    memcpy(huge, kept, sizeof kept);
    size_t overflows = 0;
    for (size_t t = 0; t < SHOW_FRAMES; ++t) {
        overflows += isfinite(take.output.data[0][t]) ? 0 : 1;
    }
    ck_assert_uint_gt(overflows, 0);
    ck_assert(_i || isfinite(take.output.data[0][SHOW_FRAMES - 1]));
    ck_assert_ptr_null(bf_engine_device_failure(take.engine));
    take_free(&take);
    finish_on_device(&beside);
    bf_remote_close(remote);
}
END_TEST

START_TEST(a_stage_that_finds_no_memory_leaves_the_others_running)
{
    BfRemote* remote = open_any();
    Take running = take_on(remote, 0);
    take_play(&running, SHOW_FRAMES / 2);
    set_fault("no-memory");
    const BfEngineOptions options = {.device = &remote->device};
    BfEngine* engine = NULL;
    BfError error;
    const BfPlan* plan = bf_engine_plan(running.engine);
    ck_assert(bf_engine_new(show.response, plan, &options, &engine, &error) != BF_OK);
    assert_mentions(error.message, "out of memory");
    set_fault("");
    finish_on_device(&running);
    bf_remote_close(remote);
}
END_TEST

typedef struct {
    void (*handlers[SIGSYS + 1])(int);
} Handlers;

static Handlers read_handlers(void)
{
    Handlers read = {{0}};
    for (int number = 1; number <= SIGSYS; ++number) {
        struct sigaction action;
        sigaction(number, NULL, &action);
        read.handlers[number] = action.sa_handler;
    }
    return read;
}

START_TEST(sixteen_instances_share_one_helper_and_the_host_has_no_trace_of_the_driver)
{
    const Handlers before = read_handlers();
    const BfBuildRequest request = {BF_BACKEND_OPENCL, SHOW_BLOCK, .latency = WHOLE_FILTER_LATENCY};
    BfBackend* backends[16];
    Take takes[16];
    for (size_t i = 0; i < 16; ++i) {
        backends[i] = bf_backend_new(BF_ANY_DEVICE);
        takes[i] = take_by(backends[i], &request);
    }
    char helper_maps[64];
    snprintf(helper_maps, sizeof helper_maps, "/proc/%d/maps", own_helper());
    static const char* const libraries[] = {"libOpenCL", "libpocl", "faulty_driver"};
    for (size_t l = 0; l < sizeof libraries / sizeof *libraries; ++l) {
        ck_assert_uint_gt(count_lines(helper_maps, libraries[l]), 0);
        ck_assert_uint_eq(count_lines("/proc/self/maps", libraries[l]), 0);
    }
    const Handlers after = read_handlers();
    ck_assert_mem_eq(&before, &after, sizeof before);
    for (size_t i = 0; i < 16; ++i) {
        finish_on_device(&takes[i]);
        bf_backend_free(backends[i]);
    }
    ck_assert_uint_eq(control->probes, 1);
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_checked_fixture(tests, rig_set_up, rig_tear_down);
    tcase_add_test(tests, work_held_until_a_flush_gets_done);
    tcase_add_test(tests, slow_waits_at_the_start_do_not_keep_work_off_the_device);
    tcase_add_loop_test(tests, a_fault_at_the_start_is_a_clear_error, 0,
                        sizeof at_the_start / sizeof *at_the_start);
    tcase_add_loop_test(tests, a_fault_in_mid_signal_changes_no_sample, 0,
                        sizeof in_mid_signal / sizeof *in_mid_signal);
    tcase_add_loop_test(tests, wrong_numbers_in_mid_run_are_caught_by_the_next_spot_check, 0, 2);
    tcase_add_loop_test(tests, an_overflow_is_not_blamed_on_the_device, 0, 2);
    tcase_add_test(tests, a_stage_that_finds_no_memory_leaves_the_others_running);
    tcase_add_test(tests,
                   sixteen_instances_share_one_helper_and_the_host_has_no_trace_of_the_driver);
}
