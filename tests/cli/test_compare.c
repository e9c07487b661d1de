// `binfold verify` must notice an engine that is wrong.
#include "cli/verify/compare.h"
#include "dsp/convolver/filter.h"
#include "dsp/engine/engine.h"
#include "tests/support/signals.h"
#include "tests/support/suite.h"

#include <string.h>

static struct {
    float gain;
    uint64_t frame; // of output 1 that is spoilt by `offset`
    float offset;
    bool fails;
} fault = {.gain = 1};

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
__typeof__(bf_engine_process) __real_bf_engine_process;
__typeof__(bf_engine_process) __wrap_bf_engine_process;

bool __wrap_bf_engine_process(BfEngine* engine, const float* const* inputs, float* const* outputs,
                              size_t frames)
{
    static uint64_t position;
    const bool worked = __real_bf_engine_process(engine, inputs, outputs, frames);
    const uint64_t spoilt = fault.frame + bf_engine_plan(engine)->latency;
    for (size_t i = 0; i < frames; ++i, ++position) {
        outputs[1][i] = outputs[1][i] * fault.gain + (position == spoilt ? fault.offset : 0);
    }
    return worked && !fault.fails;
}
// NOLINTEND(bugprone-reserved-identifier)

static BfStatus compare(CliComparison* result, BfError* error)
{
    Random random = random_new(0);
    BinfoldFilter* filter = bf_filter_of(dense_response(&random, 1, 2, 200));
    CliInput input = cli_input_noise(filter->info.rate, 1, 40000);
    static CliPassOptions options;
    cli_filter_init(&options.filter);
    Binfold* convolver = NULL;
    assert_ok(cli_convolver_new(&options, filter, input.frames, 0, &convolver, error), *error);
    const CliPassRequest request = {
        &options, filter, convolver, &input, .frames = input.frames, .is_checked = true};
    CliPass pass;
    assert_ok(cli_pass_begin(&pass, &request, error), *error);
    const BfStatus status = cli_compare(&pass, false, result, error);
    binfold_free(convolver);
    binfold_filter_unref(filter);
    return status;
}

static CliComparison comparison(void)
{
    CliComparison result;
    BfError error;
    assert_ok(compare(&result, &error), error);
    return result;
}

START_TEST(a_sound_engine_agrees)
{
    const CliComparison result = comparison();
    ck_assert(result.agrees);
    ck_assert_uint_eq(result.checked, 2 * 40199);
}
END_TEST

START_TEST(a_gain_that_is_off_by_four_millionths_differs)
{
    fault.gain = 1 + 0x1p-18F;
    const CliComparison result = comparison();
    ck_assert(!result.agrees);
    ck_assert_double_eq_tol(result.residual_db, -111.4, 1);
}
END_TEST

START_TEST(one_bad_sample_is_found)
{
    fault.frame = _i ? 40198 : 16384;
    fault.offset = _i ? NAN : 0.01F;
    const CliComparison result = comparison();
    ck_assert(!result.agrees);
    ck_assert_uint_eq(result.worst_output, 1);
    ck_assert_uint_eq(result.worst_frame, fault.frame);
}
END_TEST

START_TEST(a_failed_device_is_an_error)
{
    fault.fails = true;
    CliComparison result;
    BfError error;
    ck_assert_int_eq(compare(&result, &error), BF_DEVICE_FAILED);
    ck_assert_ptr_nonnull(strstr(error.message, "--backend cpu"));
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_test(tests, a_sound_engine_agrees);
    tcase_add_test(tests, a_gain_that_is_off_by_four_millionths_differs);
    tcase_add_loop_test(tests, one_bad_sample_is_found, 0, 2);
    tcase_add_test(tests, a_failed_device_is_an_error);
}
