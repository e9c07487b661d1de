// The CPU takes over from a device that fails or stalls, with no wrong sample.

#include "dsp/base/clock.h"
#include "dsp/base/futex.h"
#include "tests/engine/fake_executor.h"
#include "tests/engine/switching.h"
#include "tests/support/suite.h"

#include <string.h>

// A device that is right until one job, and from then on answers `fault`.
typedef struct {
    BfDevice device;
    uint64_t good_jobs;
    BfJobState fault;
    uint32_t abandoned;
    uint64_t good_loads; // of sets, before one fails
    uint64_t job_time;   // if not 0, a job is done only when it has been awaited for so long
} FaultyDevice;

static FaultyDevice* device_of(BfExecutor* executor)
{
    return (FaultyDevice*)((FakeExecutor*)executor)->device;
}

static void submit(BfExecutor* executor, uint64_t job)
{
    if (job < device_of(executor)->good_jobs) {
        fake_executor_run(executor, job);
    }
}

static BfJobState collect(BfExecutor* executor, uint64_t job, uint64_t deadline)
{
    const FaultyDevice* device = device_of(executor);
    _Atomic uint32_t never = 0;
    if (device->job_time) {
        bf_futex_wait(&never, 0, bf_now() + (deadline ? device->job_time : 0));
        return deadline ? BF_JOB_DONE : BF_JOB_PENDING;
    }
    if (job < device->good_jobs) {
        return BF_JOB_DONE;
    }
    if (device->fault == BF_JOB_PENDING && deadline) {
        bf_futex_wait(&never, 0, deadline);
    }
    bf_error_set(&executor->failure, "it broke");
    return device->fault;
}

static void abandon(BfExecutor* executor)
{
    ++device_of(executor)->abandoned;
}

static BfStatus load(BfExecutor* executor, uint32_t set, const BfResponse* response, uint32_t like,
                     BfError* error)
{
    if (device_of(executor)->good_loads-- == 0) {
        return BF_FAIL(error, BF_DEVICE_FAILED, "it is full");
    }
    return fake_executor_load(executor, set, response, like, error);
}

static BfStatus make_executor(BfDevice* device, const BfResponse* response, const BfStage* stage,
                              const BfSlots* slots, BfExecutor** executor, BfError* error)
{
    BfExecutor* made = *executor = fake_executor_new(device, response, stage, slots);
    if (!made) {
        return BF_FAIL_MEMORY(error);
    }
    made->submit = submit;
    made->collect = collect;
    made->abandon = abandon;
    made->load = load;
    return BF_OK;
}

static FaultyDevice faulty_device(uint64_t good_jobs, BfJobState fault)
{
    return (FaultyDevice){{.make_executor = make_executor}, good_jobs, fault, 0, UINT64_MAX, 0};
}

START_TEST(no_sample_is_wrong)
{
    Random random = random_new((uint64_t)_i);
    const bool offline = _i % 4 == 3;
    const bool stalls = _i % 4 == 1;
    FaultyDevice faulty =
        faulty_device(random_below(&random, 20), stalls ? BF_JOB_PENDING : BF_JOB_FAILED);
    BfResponse* response = dense_response(&random, 2, 2, 2000 + random_below(&random, 6000));
    BfPlan plan =
        plan_for(&(Subject){.device = &faulty.device}, response, 64, _i % 4 == 2 ? 2500 : 0);
    if (offline) {
        plan =
            (BfPlan){48000, 0, 2048, 1, 1, .stages = {{256, 32, 4, 0, .place = BF_PLACE_DEVICE}}};
    }
    if (_i % 8 == 6) {
        plan = (BfPlan){
            48000,
            64,
            1024,
            1,
            1,
            .stages = {{256, 32, 1, 0, BF_PLACE_DEVICE, .tiers = _i % 16 == 6 ? 2 + 4 + 8 : 4 + 16}}};
    }
    BfEngine* engine = NULL;
    BfError error;
    const BfEngineOptions options = {.device = &faulty.device, .standby = true};
    assert_ok(bf_engine_new(response, &plan, &options, &engine, &error), error);
    ck_assert_float_gt(bf_engine_stats(engine).device_share, 0.4F);
    ck_assert_ptr_null(bf_engine_device_failure(engine));

    Signal input = signal_noise(&random, 2, 100000);
    Signal output =
        play(engine, response, &input, input.frames, (Calls)(_i % CALL_PATTERNS), &random);
    ck_assert_double_le(residual_db(response, &input, &output, plan.latency), EXACT_DB);
    const BfEngineStats stats = bf_engine_stats(engine);
    ck_assert_uint_gt(stats.failovers, 0);
    ck_assert_uint_eq(stats.failovers, faulty.abandoned);
    ck_assert_uint_eq(stats.device_jobs, stats.failovers * faulty.good_jobs);
    ck_assert_float_eq(stats.device_share, 0);
    ck_assert_ptr_nonnull(strstr(bf_engine_device_failure(engine), stalls ? "in time" : "broke"));
    signal_free(&input);
    signal_free(&output);
    bf_engine_free(engine);
    bf_response_free(response);
}
END_TEST

// The device fails at a job, or cannot load a set.
START_TEST(no_sample_is_wrong_while_filters_switch)
{
    Random random = random_new((uint64_t)_i);
    FaultyDevice faulty = faulty_device(random_below(&random, 8), BF_JOB_FAILED);
    if (_i >= SWITCHING_CASES) {
        faulty.good_jobs = UINT64_MAX;
        faulty.good_loads = random_below(&random, 3);
    }
    const Subject subject = {.device = &faulty.device, .standby = true};
    ck_assert_uint_gt(check_switching(&subject, _i, NULL).failovers, 0);
}
END_TEST

// A job is 171 ms of sound, and the device may take 4 s over one.
START_TEST(a_device_whose_jobs_are_all_late_is_left_only_if_it_is_slower_than_the_sound)
{
    Random random = random_new(0);
    const bool is_slow = _i;
    FaultyDevice faulty = faulty_device(UINT64_MAX, BF_JOB_DONE);
    faulty.job_time = is_slow ? BF_SECOND / 5 : 1;
    BfResponse* response = dense_response(&random, 1, 1, 300);
    const BfPlan plan = {48000, 8192, 48 * 8192,
                         1,     1,    .stages = {{8192, 1, 1, 0, .place = BF_PLACE_DEVICE}}};
    const Subject subject = {.device = &faulty.device, .standby = true};
    BfEngine* engine = engine_for(&subject, response, &plan);
    bf_engine_set_freewheel(engine, false);
    Signal input = signal_noise(&random, 1, 10 * plan.block);
    Signal output =
        play(engine, response, &input, plan.latency + input.frames, CALLS_NOMINAL, &random);
    ck_assert_double_le(residual_db(response, &input, &output, plan.latency), EXACT_DB);
    ck_assert_uint_eq(bf_engine_stats(engine).failovers, is_slow);
    signal_free(&input);
    signal_free(&output);
    bf_engine_free(engine);
    bf_response_free(response);
}
END_TEST

START_TEST(with_no_standby_a_failure_gives_silence)
{
    Random random = random_new(0);
    FaultyDevice faulty = faulty_device(2, BF_JOB_FAILED);
    const Subject subject = {.device = &faulty.device};
    BfResponse* response = dense_response(&random, 1, 1, 5000);
    const BfPlan plan = plan_for(&subject, response, 64, 0);
    BfEngine* engine = engine_for(&subject, response, &plan);
    for (int call = 0; call < 2; ++call) {
        Signal signal = signal_noise(&random, 1, 50000);
        ck_assert(!bf_engine_process(engine, (const float* const*)signal.data, signal.data, 50000));
        ck_assert(signal.data[0][49999] == 0);
        signal_free(&signal);
    }
    ck_assert_str_eq(bf_engine_device_failure(engine), "it broke");
    bf_engine_free(engine);
    bf_response_free(response);
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_loop_test(tests, no_sample_is_wrong, 0, 20);
    tcase_add_loop_test(tests, no_sample_is_wrong_while_filters_switch, 0, SWITCHING_CASES + 6);
    tcase_add_loop_test(
        tests, a_device_whose_jobs_are_all_late_is_left_only_if_it_is_slower_than_the_sound, 0, 2);
    tcase_add_test(tests, with_no_standby_a_failure_gives_silence);
}
