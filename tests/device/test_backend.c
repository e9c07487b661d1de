// The choice between the CPU and a device, what is said about it, and when it is made again.
#include "dsp/device/backoff.h"
#include "tests/device/choosing.h"

#include <signal.h>
#include <stdlib.h>

static const BfBuildRequest live_opencl = {BF_BACKEND_OPENCL, SHOW_BLOCK, .mode = BINFOLD_EXPORT};

static _Atomic uint64_t skipped; // nanoseconds

uint64_t supervisor_now(void);
uint64_t supervisor_now(void)
{
    return bf_now() + skipped;
}

static Take take_on_device(void)
{
    BfChoice choice;
    BfEngine* engine = build(show.response, &live_opencl, &choice);
    ck_assert_msg(choice.on_device, "%s", choice.reason);
    return take_new(engine);
}

START_TEST(audio_starts_on_the_cpu_and_moves_when_the_device_is_ready)
{
    set_fault("hang-in-probe");
    const BfChoice first = choose(show.response, &live_opencl);
    assert_on_cpu(first, false, "starting");
    ck_assert(first.is_waiting);
    ck_assert(!bf_backend_wants_rebuild(backend));
    set_fault("");
    assert_soon(bf_backend_wants_rebuild(backend));
    Take take = take_on_device();
    ck_assert(!bf_backend_wants_rebuild(backend));
    take_finish(&take);
    ck_assert_uint_gt(bf_engine_stats(take.engine).device_jobs, 0);
    ck_assert_float_gt(bf_engine_stats(take.engine).round_trip, 0);
    take_free(&take);
}
END_TEST

START_TEST(the_helper_ends_with_the_last_engine_that_needs_it)
{
    settle(show.response, &live_opencl);
    Take take = take_on_device();
    const BfBuildRequest live_cpu = {BF_BACKEND_CPU, SHOW_BLOCK, .mode = BINFOLD_EXPORT};
    assert_on_cpu(choose(show.response, &live_cpu), false, "asked for");
    take_finish(&take);
    ck_assert_uint_eq(bf_engine_stats(take.engine).failovers, 0);
    take_free(&take);
    assert_nothing_left();
}
END_TEST

START_TEST(a_filter_too_short_for_the_device_starts_it_only_once)
{
    Random random = random_new(1);
    BfResponse* cabinet = dense_response(&random, 1, 1, 200);
    set_fault("hang-in-probe");
    choose(cabinet, &live_opencl);
    set_fault("");
    assert_soon(bf_backend_wants_rebuild(backend));
    for (int again = 0; again < 3; ++again) {
        assert_on_cpu(choose(cabinet, &live_opencl), false, "more latency");
        assert_nothing_left();
    }
    ck_assert_uint_eq(control->probes, 1);
    bf_response_free(cabinet);
}
END_TEST

START_TEST(auto_starts_nothing_for_light_work)
{
    Random random = random_new(1);
    BfResponse* reverb = dense_response(&random, 2, 2, 144000);
    const BfBuildRequest render = {BF_BACKEND_AUTO, .frames = 600 * 48000};
    assert_on_cpu(choose(reverb, _i ? &render : &live_auto), false, "too little work");
    assert_nothing_left();
    ck_assert_uint_eq(control->probes, 0);
    bf_response_free(reverb);
}
END_TEST

static const struct {
    const char* fault;
    const char* device;
    const char* reason;
    bool is_warning;
} auto_cases[] = {
    {"", "Stand-in", "by its measured costs the GPU", false},
    {"best-gpu-aborts", "Integrated", "by its measured costs the GPU", false},
    {"weak", "CPU (", "by its measured costs Stand-in", false},
    {"no-gpu", "CPU (", "RUSTICL_ENABLE", false},
    {"no-device", "CPU (", "no GPU was found", false},
    {"wrong", "CPU (", "Stand-in: failed its self-test", true},
    {"abort-in-probe", "CPU (", "aborted", true},
    {"no-memory", "CPU (", "out of memory", true},
};

START_TEST(auto_decides_on_a_long_render_and_says_why)
{
    unsetenv("RUSTICL_ENABLE");
    set_fault(auto_cases[_i].fault);
    BfResponse* heavy = heavy_response(16);
    const BfBuildRequest render = {BF_BACKEND_AUTO, .frames = 600 * BF_MAX_RATE, .threads = 1};
    const BfChoice choice = choose(heavy, &render);
    assert_mentions(choice.reason, auto_cases[_i].reason);
    assert_mentions(choice.device, auto_cases[_i].device);
    ck_assert(choice.is_warning == auto_cases[_i].is_warning);
    ck_assert(choice.is_gpu == choice.on_device);
    bf_response_free(heavy);
}
END_TEST

START_TEST(auto_moves_heavy_live_work_to_a_gpu)
{
    BfResponse* heavy = heavy_response(16);
    const BfChoice choice = settle(heavy, &live_auto);
    assert_mentions(choice.reason, "cuts the load");
    ck_assert(choice.is_gpu);
    bf_response_free(heavy);
}
END_TEST

START_TEST(auto_leaves_a_cpu_driver_to_those_who_ask_for_opencl)
{
    set_fault("no-gpu");
    BfResponse* heavy = heavy_response(16);
    assert_on_cpu(settle(heavy, &live_auto), false, "no GPU was found");
    BfRemote* remote = open_any();
    ck_assert_str_eq(remote->device.name, "Stand-in CPU");
    assert_on_cpu(choose(heavy, &live_auto), false, "not a GPU");
    bf_remote_close(remote);
    bf_response_free(heavy);
}
END_TEST

START_TEST(a_load_that_the_cpu_cannot_carry_is_said)
{
    BfResponse* heavy = heavy_response(32);
    const BfBuildRequest request = {BF_BACKEND_CPU, 256, .threads = 1, .mode = BINFOLD_EXPORT};
    assert_on_cpu(choose(heavy, &request), true, "the CPU cannot carry");
    bf_response_free(heavy);
}
END_TEST

static const struct {
    const char* fault;
    int index;
    BfStatus status;
    const char* message;
} refusals[] = {
    {"no-device", BF_ANY_DEVICE, BF_NO_DEVICE, "no OpenCL device was found"},
    {"", 3, BF_NO_DEVICE, "there is no OpenCL device 3"},
    {"", 1000, BF_NO_DEVICE, "there is no OpenCL device 1000"},
    {"wrong", BF_ANY_DEVICE, BF_DEVICE_FAILED, "self-test"},
    {"best-gpu-aborts", 2, BF_DEVICE_FAILED, "Stand-in: the OpenCL driver aborted"},
    {"no-memory", BF_ANY_DEVICE, BF_DEVICE_FAILED, "out of memory"},
};

START_TEST(opencl_fails_off_stage_and_warns_on_stage)
{
    set_fault(refusals[_i].fault);
    bf_backend_free(backend);
    backend = bf_backend_new(refusals[_i].index);
    const BfBuildRequest render = {.kind = BF_BACKEND_OPENCL};
    BfEngine* engine = NULL;
    BfChoice choice;
    BfError error;
    ck_assert_int_eq(bf_backend_build(backend, show.response, &render, &engine, &choice, &error),
                     refusals[_i].status);
    assert_mentions(error.message, refusals[_i].message);
    assert_on_cpu(choose(show.response, &live_opencl), true, refusals[_i].message);
}
END_TEST

START_TEST(a_killed_helper_is_reported_and_replaced)
{
    settle(show.response, &live_opencl);
    set_fault("hang-in-probe");
    kill(own_helper(), SIGKILL);
    assert_soon(bf_backend_wants_rebuild(backend));
    assert_on_cpu(choose(show.response, &live_opencl), true, "SIGKILL); the device will be tried");
    set_fault("");
    assert_soon(bf_backend_wants_rebuild(backend));
    ck_assert(choose(show.response, &live_opencl).on_device);
}
END_TEST

START_TEST(a_driver_that_keeps_failing_is_tried_less_and_less_often)
{
    set_fault("abort-in-probe");
    const uint64_t start = bf_now();
    assert_on_cpu(settle(show.response, &live_opencl), true, "aborted");
    assert_soon(control->probes == 3);
    ck_assert_uint_ge(bf_now() - start, (1 + 2) * BF_SECOND);
    ck_assert(!bf_backend_wants_rebuild(backend));
}
END_TEST

// Makes the device late for a moment. Returns the slack that was not enough.
static float be_late(void)
{
    Take take = take_on_device();
    const float slack = bf_engine_stats(take.engine).slack;
    set_fault("slow");
    bf_engine_set_freewheel(take.engine, false);
    while (!bf_engine_stats(take.engine).failovers && take.played < SHOW_FRAMES) {
        take_play(&take, take.played + 1);
    }
    set_fault("");
    take_finish(&take);
    take_free(&take);
    return slack;
}

static bool wants_rebuild_later(void)
{
    skipped += BF_SECOND / 10;
    return bf_backend_wants_rebuild(backend);
}

static void assert_rests(uint64_t seconds)
{
    ck_assert(bf_backend_wants_rebuild(backend));
    const uint64_t start = supervisor_now();
    assert_on_cpu(choose(show.response, &live_opencl), true, "in time");
    assert_soon(wants_rebuild_later());
    ck_assert_uint_ge(supervisor_now() - start, seconds * BF_SECOND);
}

START_TEST(a_late_device_is_rested_ever_longer_and_then_given_more_slack)
{
    settle(show.response, &live_opencl);
    const float first_slack = be_late();
    assert_rests(4);
    ck_assert_float_eq(be_late(), first_slack);
    assert_rests(8);
    Take take = take_on_device();
    ck_assert_float_gt(bf_engine_stats(take.engine).slack, first_slack);
    take_free(&take);
    ck_assert_uint_eq(control->probes, 1);
}
END_TEST

START_TEST(waits_double_up_to_a_limit_and_start_again_after_good_service)
{
    BfBackoff backoff = {0};
    for (uint32_t failure = 0; failure < 100; ++failure) {
        const uint64_t now = backoff.until;
        bf_backoff_fail(&backoff, BF_SECOND, now);
        ck_assert_uint_eq(backoff.until - now, (failure < 9 ? 1U << failure : 300) * BF_SECOND);
    }
    const uint64_t later = backoff.until + 301 * BF_SECOND;
    bf_backoff_fail(&backoff, BF_SECOND, later);
    ck_assert_uint_eq(backoff.until - later, BF_SECOND);
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_checked_fixture(tests, choosing_set_up, choosing_tear_down);
    tcase_add_test(tests, audio_starts_on_the_cpu_and_moves_when_the_device_is_ready);
    tcase_add_test(tests, the_helper_ends_with_the_last_engine_that_needs_it);
    tcase_add_test(tests, a_filter_too_short_for_the_device_starts_it_only_once);
    tcase_add_loop_test(tests, auto_starts_nothing_for_light_work, 0, 2);
    tcase_add_loop_test(tests, auto_decides_on_a_long_render_and_says_why, 0,
                        sizeof auto_cases / sizeof *auto_cases);
    tcase_add_test(tests, auto_moves_heavy_live_work_to_a_gpu);
    tcase_add_test(tests, auto_leaves_a_cpu_driver_to_those_who_ask_for_opencl);
    tcase_add_test(tests, a_load_that_the_cpu_cannot_carry_is_said);
    tcase_add_loop_test(tests, opencl_fails_off_stage_and_warns_on_stage, 0,
                        sizeof refusals / sizeof *refusals);
    tcase_add_test(tests, a_killed_helper_is_reported_and_replaced);
    tcase_add_test(tests, a_driver_that_keeps_failing_is_tried_less_and_less_often);
    tcase_add_test(tests, a_late_device_is_rested_ever_longer_and_then_given_more_slack);
    tcase_add_test(tests, waits_double_up_to_a_limit_and_start_again_after_good_service);
}
