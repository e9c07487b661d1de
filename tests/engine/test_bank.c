// A movable engine on the CPU.
#include "dsp/plan/runs.h"
#include "tests/engine/switching.h"
#include "tests/support/failing_memory.h"
#include "tests/support/suite.h"

enum {
    REACH = 20000,
    FADE = 960,
};

static const Subject cpu = {0};

START_TEST(stages_fade_together_when_the_energy_moves)
{
    check_moving(&cpu, _i);
}
END_TEST

START_TEST(switches_are_exact)
{
    check_switching(&cpu, _i, NULL);
}
END_TEST

static BfEngine* movable_engine(const BfResponse* response)
{
    const BfPlan plan = movable_plan_for(&cpu, response, 64, 0, REACH);
    return engine_for(&cpu, response, &plan);
}

static void switch_to(BfEngine* engine, const BfResponse* before, const BfResponse* after)
{
    BfError error;
    assert_ok(bf_engine_switch(engine, before, after, FADE, &error), error);
}

// Plays the same noise through both, and wants the same bits.
static void assert_twins(BfEngine* a, BfEngine* b, const BfResponse* response, Random* random)
{
    Signal input = signal_noise(random, response->inputs, 2 * REACH);
    Signal from_a = play(a, response, &input, input.frames, CALLS_NOMINAL, random);
    Signal from_b = play(b, response, &input, input.frames, CALLS_NOMINAL, random);
    for (uint32_t o = 0; o < response->outputs; ++o) {
        ck_assert_mem_eq(from_a.data[o], from_b.data[o], input.frames * sizeof(float));
    }
    signal_free(&input);
    signal_free(&from_a);
    signal_free(&from_b);
}

START_TEST(a_switch_to_an_equal_filter_changes_no_bit)
{
    Random random = random_new(0);
    BfResponse* response = dense_response(&random, 2, 2, REACH);
    BfResponse* equal = NULL;
    ck_assert_int_eq(bf_response_copy(response, &equal, NULL), BF_OK);
    BfEngine* still = movable_engine(response);
    BfEngine* switched = movable_engine(response);
    assert_twins(still, switched, response, &random);
    switch_to(switched, response, equal);
    assert_twins(still, switched, response, &random);
    bf_engine_free(still);
    bf_engine_free(switched);
    bf_response_free(equal);
    bf_response_free(response);
}
END_TEST

// After a reset, at any point of a block or of a fade, and after the tail has rung out.
START_TEST(with_nothing_sounding_a_switch_is_whole_at_once)
{
    Random random = random_new((uint64_t)_i);
    BfResponse* first = dense_response(&random, 1, 2, REACH);
    BfResponse* second = dense_response(&random, 1, 2, REACH / 2);
    BfEngine* engine = movable_engine(second);
    for (int round = 0; round < 2; ++round) {
        Signal input = signal_noise(&random, 1, 1 + random_below(&random, round ? FADE : REACH));
        const size_t silence = _i % 2 && round ? 3 * REACH : 0;
        Signal output = play(engine, first, &input, input.frames + silence, CALLS_ODD, &random);
        if (_i % 2 == 0 && round) {
            bf_engine_reset(engine);
        }
        switch_to(engine, round ? first : second, round ? second : first);
        signal_free(&input);
        signal_free(&output);
    }
    Signal input = signal_noise(&random, 1, 2000);
    Signal output = play(engine, second, &input, 2 * REACH, CALLS_RANDOM, &random);
    ck_assert_double_le(residual_db(second, &input, &output, 0), EXACT_DB);
    signal_free(&input);
    signal_free(&output);
    bf_engine_free(engine);
    bf_response_free(first);
    bf_response_free(second);
}
END_TEST

START_TEST(only_stages_whose_taps_differ_change)
{
    Random random = random_new(0);
    BfResponse* before = dense_response(&random, 1, 2, 1000);
    BfResponse* after = NULL;
    ck_assert_int_eq(bf_response_copy(before, &after, NULL), BF_OK);
    const BfStage early = {64, 4, 1, -64, .is_movable = true};
    const BfStage late = {256, 8, 1, 192, .is_movable = true};
    after->firs[1].length = 192;
    ck_assert_int_eq(bf_stage_change(&early, before, after), BF_CHANGE_NONE);
    ck_assert_int_eq(bf_stage_change(&late, before, after), BF_CHANGE_TAPS);
    memset(before->firs[1].taps + 192, 0, (1000 - 192) * sizeof(float));
    ck_assert_int_eq(bf_stage_change(&late, before, after), BF_CHANGE_NONE);
    after->paths[0].fir = 1;
    ck_assert_int_eq(bf_stage_change(&late, before, after), BF_CHANGE_PATHS);
    after->firs[0].taps[191] *= 2;
    ck_assert_int_eq(bf_stage_change(&early, before, after), BF_CHANGE_TAPS);
    bf_response_free(before);
    bf_response_free(after);
}
END_TEST

START_TEST(a_switch_that_fails_changes_nothing)
{
    Random random = random_new(0);
    BfResponse* response = dense_response(&random, 1, 1, REACH);
    BfResponse* other = dense_response(&random, 1, 1, REACH);
    BfResponse* too_long = dense_response(&random, 1, 1, REACH + 1);
    BfEngine* still = movable_engine(response);
    BfEngine* switched = movable_engine(response);
    ck_assert_int_eq(bf_engine_switch(switched, response, too_long, FADE, NULL), BF_BAD_ARGUMENT);
    long allowed = 0;
    for (BfStatus status = BF_NO_MEMORY; status != BF_OK; ++allowed) {
        ck_assert_int_eq(status, BF_NO_MEMORY);
        if (allowed % 8 == 0) {
            assert_twins(still, switched, response, &random);
        }
        allocations_left = allowed;
        status = bf_engine_switch(switched, response, other, FADE, NULL);
        allocations_left = -1;
    }
    ck_assert_int_gt(allowed, 10);
    bf_engine_free(still);
    bf_engine_free(switched);
    bf_response_free(response);
    bf_response_free(other);
    bf_response_free(too_long);
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_loop_test(tests, switches_are_exact, 0, SWITCHING_CASES);
    tcase_add_loop_test(tests, stages_fade_together_when_the_energy_moves, 0, 6);
    tcase_add_test(tests, a_switch_to_an_equal_filter_changes_no_bit);
    tcase_add_loop_test(tests, with_nothing_sounding_a_switch_is_whole_at_once, 0, 8);
    tcase_add_test(tests, only_stages_whose_taps_differ_change);
    tcase_add_test(tests, a_switch_that_fails_changes_nothing);
}
