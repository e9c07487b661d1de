// How the engine behaves at its edges: odd samples, silence, lateness, too little memory.

#include "tests/engine/properties.h"
#include "tests/support/failing_memory.h"
#include "tests/support/suite.h"

#include <math.h>
#include <string.h>

static const Subject cpu = {0};

START_TEST(bad_samples_are_zeros)
{
    Random random = random_new(0);
    BfResponse* response = dense_response(&random, 2, 2, 9000);
    const BfPlan plan = plan_for(&cpu, response, _i ? 64 : 0, 0);
    BfEngine* engine = engine_for(&cpu, response, &plan);
    Signal input = signal_noise(&random, 2, 5000);
    input.data[0][0] = NAN;
    input.data[1][777] = INFINITY;
    input.data[1][4999] = -INFINITY;
    Signal output = play(engine, response, &input, 14000 + plan.latency, CALLS_RANDOM, &random);
    input.data[0][0] = input.data[1][777] = input.data[1][4999] = 0;
    ck_assert_double_le(residual_db(response, &input, &output, plan.latency), EXACT_DB);
    ck_assert_uint_eq(bf_engine_stats(engine).bad_samples, 3);
    signal_free(&input);
    signal_free(&output);
    bf_engine_free(engine);
    bf_response_free(response);
}
END_TEST

// The clocks stop in each gap, and start again in the middle of a call.
START_TEST(sound_returns_after_silence)
{
    Random random = random_new((uint64_t)_i);
    BfResponse* response = dense_response(&random, 1, 2, 6000);
    const BfPlan plan = plan_for(&cpu, response, 64, 0);
    BfEngine* engine = engine_for(&cpu, response, &plan);
    Signal input = signal_silent(1, 120000);
    for (size_t start = 500; start < 100000; start += 20000 + random_below(&random, 9000)) {
        for (size_t t = 0; t < 300; ++t) {
            input.data[0][start + t] = random_sample(&random);
        }
    }
    Signal output = play(engine, response, &input, input.frames, (Calls)_i, &random);
    ck_assert_double_le(residual_db(response, &input, &output, 0), EXACT_DB);
    ck_assert(bf_engine_is_silent(engine));
    ck_assert(output.data[1][119999] == 0);
    signal_free(&input);
    signal_free(&output);
    bf_engine_free(engine);
    bf_response_free(response);
}
END_TEST

START_TEST(a_silent_filter_gives_silence)
{
    BfResponse* response = empty_response(1, 1);
    add_silent_path(response, 0, 0, 100);
    const BfPlan plan = plan_for(&cpu, response, 64, 10);
    ck_assert_uint_eq(plan.latency, 10);
    BfEngine* engine = engine_for(&cpu, response, &plan);
    float samples[3] = {1, 2, 3};
    float* channel = samples;
    ck_assert(bf_engine_process(engine, (const float* const*)&channel, &channel, 3));
    ck_assert(samples[0] == 0 && samples[2] == 0);
    bf_engine_free(engine);
    bf_response_free(response);
}
END_TEST

START_TEST(a_lone_tap_is_exact_to_the_bit)
{
    Random random = random_new(0);
    BfResponse* response = empty_response(2, 2);
    add_silent_path(response, 0, 1, 1)[0] = 1;
    add_silent_path(response, 1, 0, 1)[0] = 0.25F;
    const BfPlan plan = plan_for(&cpu, response, _i ? 64 : 0, _i == 2 ? 4096 : 0);
    BfEngine* engine = engine_for(&cpu, response, &plan);
    Signal input = signal_noise(&random, 2, 5000);
    Signal output = play(engine, response, &input, 5000 + plan.latency, CALLS_IN_PLACE, &random);
    ck_assert(residual_db(response, &input, &output, plan.latency) == -INFINITY);
    signal_free(&input);
    signal_free(&output);
    bf_engine_free(engine);
    bf_response_free(response);
}
END_TEST

START_TEST(denormals_are_flushed_and_the_mode_restored)
{
    Random random = random_new(0);
    BfResponse* response = dense_response(&random, 1, 1, 100000);
    const BfFloatMode rounding_and_flushing = ~(BfFloatMode)0x3f; // not x86's sticky flags
    const BfFloatMode before = bf_float_mode() & rounding_and_flushing;
    const BfPlan plan = plan_for(&cpu, response, 64, 0);
    BfEngine* engine = engine_for(&cpu, response, &plan);
    Signal input = signal_noise(&random, 1, 50000);
    for (size_t t = 0; t < input.frames; ++t) {
        input.data[0][t] *= 1e-35F;
    }
    Signal output = play(engine, response, &input, 150000, CALLS_NOMINAL, &random);
    ck_assert_uint_eq(bf_float_mode() & rounding_and_flushing, before);
    size_t denormals = 0;
    for (size_t t = 0; t < output.frames; ++t) {
        denormals += fpclassify(output.data[0][t]) == FP_SUBNORMAL;
    }
    ck_assert_uint_eq(denormals, 0);
    signal_free(&input);
    signal_free(&output);
    bf_engine_free(engine);
    bf_response_free(response);
}
END_TEST

// With no workers every threaded job is late, and the samples must be the same to the bit.
START_TEST(late_work_is_finished_and_counted)
{
    Random random = random_new(0);
    BfResponse* response = dense_response(&random, 2, 2, 200000);
    BfPlan plan = plan_for(&cpu, response, 64, 0);
    Signal input = signal_noise(&random, 2, 100000);
    Signal outputs[3];
    for (uint32_t run = 0; run < 3; ++run) {
        plan.workers = run == 0 ? 3 : 0;
        BfEngine* engine = engine_for(&cpu, response, &plan);
        bf_engine_set_freewheel(engine, run != 1);
        outputs[run] = play(engine, response, &input, input.frames, CALLS_NOMINAL, &random);
        ck_assert((bf_engine_stats(engine).late > 0) == (run == 1));
        ck_assert_mem_eq(outputs[run].data[1], outputs[0].data[1], input.frames * sizeof(float));
        bf_engine_free(engine);
    }
    for (uint32_t run = 0; run < 3; ++run) {
        signal_free(&outputs[run]);
    }
    signal_free(&input);
    bf_response_free(response);
}
END_TEST

START_TEST(a_plan_over_budget_is_refused)
{
    Random random = random_new(0);
    BfResponse* response = dense_response(&random, 1, 1, 100);
    BfPlan plan = plan_for(&cpu, response, 64, 0);
    plan.memory = UINT64_C(1) << 50;
    BfEngine* engine = NULL;
    BfError error;
    ck_assert_int_eq(bf_engine_new(response, &plan, &(BfEngineOptions){0}, &engine, &error),
                     BF_OVER_LIMIT);
    ck_assert_ptr_nonnull(strstr(error.message, "needs 1073741824 MiB"));
    bf_response_free(response);
}
END_TEST

// The sanitizer build also shows that no failure leaks.
START_TEST(each_allocation_may_fail)
{
    Random random = random_new(0);
    BfResponse* response = dense_response(&random, 2, 2, 100000);
    const BfPlan plan = plan_for(&cpu, response, 64, 0);
    BfEngine* engine = NULL;
    long failures = 0;
    for (; !engine; ++failures) {
        BfError error;
        allocations_left = failures;
        const BfStatus status =
            bf_engine_new(response, &plan, &(BfEngineOptions){0}, &engine, &error);
        const bool has_failed = allocations_left < 0;
        allocations_left = -1;
        ck_assert(has_failed ? status == BF_NO_MEMORY && !engine : status == BF_OK);
    }
    ck_assert_int_gt(failures, 10);
    bf_engine_free(engine);
    bf_response_free(response);
}
END_TEST

// Its spectra are large enough for both the paging-in and the transforms to be shared.
START_TEST(threads_build_the_same_engine)
{
    Random random = random_new(0);
    BfResponse* response = dense_response(&random, 8, 8, 100000);
    const BfPlan plan = plan_for(&cpu, response, 1024, 0);
    Signal input = signal_noise(&random, 8, 1000);
    Signal outputs[2];
    for (uint32_t o = 0; o < 2; ++o) {
        const BfEngineOptions options = {.build_threads = 1 + 2 * o};
        BfEngine* engine = NULL;
        BfError error;
        assert_ok(bf_engine_new(response, &plan, &options, &engine, &error), error);
        outputs[o] = play(engine, response, &input, 101000, CALLS_NOMINAL, &random);
        bf_engine_free(engine);
    }
    for (uint32_t c = 0; c < 8; ++c) {
        ck_assert_mem_eq(outputs[0].data[c], outputs[1].data[c], 101000 * sizeof(float));
    }
    ck_assert(outputs[1].data[7][100000] != 0);
    signal_free(&input);
    signal_free(&outputs[0]);
    signal_free(&outputs[1]);
    bf_response_free(response);
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_loop_test(tests, bad_samples_are_zeros, 0, 2);
    tcase_add_loop_test(tests, sound_returns_after_silence, 0, CALL_PATTERNS);
    tcase_add_test(tests, a_silent_filter_gives_silence);
    tcase_add_loop_test(tests, a_lone_tap_is_exact_to_the_bit, 0, 3);
    tcase_add_test(tests, denormals_are_flushed_and_the_mode_restored);
    tcase_add_test(tests, late_work_is_finished_and_counted);
    tcase_add_test(tests, threads_build_the_same_engine);
    tcase_add_test(tests, each_allocation_may_fail);
    tcase_add_test(tests, a_plan_over_budget_is_refused);
}
