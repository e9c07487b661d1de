// The CPU executor against the direct sum.

#include "tests/engine/properties.h"
#include "tests/support/suite.h"

static const Subject cpu = {0};

START_TEST(any_length)
{
    check_length(&cpu, _i);
}
END_TEST

START_TEST(lone_taps_at_seams)
{
    check_seams(&cpu, _i);
}
END_TEST

START_TEST(any_matrix)
{
    check_matrix(&cpu, _i);
}
END_TEST

START_TEST(reset_forgets)
{
    check_reset(&cpu, _i);
}
END_TEST

START_TEST(every_instruction_set)
{
    for (uint32_t level = 0; bf_kernels_at(level); ++level) {
        check_matrix(&(Subject){.kernels = bf_kernels_at(level)}, _i);
    }
}
END_TEST

// Thousands of products meet in each bin, which a plain running sum would not survive.
START_TEST(long_sums_stay_exact)
{
    Random random = random_new(0);
    BfResponse* response = dense_response(&random, 256, 1, 2048);
    const BfPlan plan = {48000, 64, .stage_count = 1, {{64, 32, 1, 0, .place = BF_PLACE_HEAD}}};
    check_plan(&cpu, response, &plan, 2048, CALLS_NOMINAL, &random);
    bf_response_free(response);
}
END_TEST

// Jobs of several steps, whose inverse is split over time among more threads than outputs.
START_TEST(mono_is_split_over_time)
{
    Random random = random_new((uint64_t)_i);
    BfResponse* response = dense_response(&random, 1, 1, 3000);
    const uint32_t steps = 2 + 7 * (uint32_t)_i;
    const BfPlan plan = {48000, 0, 512 * steps,
                         3,     1, .stages = {{256, 12, steps, 0, .place = BF_PLACE_THREADS}}};
    check_plan(&cpu, response, &plan, 30000, CALLS_RANDOM, &random);
    bf_response_free(response);
}
END_TEST

START_TEST(a_shared_head_and_a_stage_of_its_size_are_exact_in_any_calls)
{
    Random random = random_new((uint64_t)_i);
    BfResponse* response = dense_response(&random, 12, 12, 1500);
    const BfPlan plan = {48000,
                         256,
                         .workers = 3,
                         2,
                         {{256, 1, 1, 0, BF_PLACE_HEAD, .is_shared = true},
                          {256, 5, 1, 256, .place = BF_PLACE_THREADS}}};
    check_plan(&cpu, response, &plan, 3000, (Calls)_i, &random);
    bf_response_free(response);
}
END_TEST

// Every choice of tiers, in every place on the CPU, through resets and calls of any length. Some
// have more steps than their stage has tiles.
START_TEST(looking_ahead_changes_nothing)
{
    Random random = random_new((uint64_t)_i);
    const uint32_t tiers = 2 * (uint32_t)_i;
    BfResponse* response = dense_response(&random, 2, 2, 13000);
    const BfPlan plan = {48000,
                         64,
                         .workers = 2,
                         3,
                         {{64, 19, 1, 0, BF_PLACE_HEAD, .tiers = tiers},
                          {128, 17, 1, 1216, BF_PLACE_CALLBACK, .tiers = tiers},
                          {512, 19, 1, 3392, BF_PLACE_THREADS, .tiers = tiers}}};
    check_plan_after_resets(&cpu, response, &plan, &random);
    bf_response_free(response);
}
END_TEST

// Each input is silent for long stretches of its own, during which the stages skip it.
static void check_with_silences(const Subject* subject, const BfResponse* response,
                                const BfPlan* plan, Calls calls, Random* random)
{
    BfEngine* engine = engine_for(subject, response, plan);
    Signal input = signal_noise(random, response->inputs, 60000);
    for (uint32_t i = 0; i < response->inputs; ++i) {
        for (size_t at = 0; at < 40000; at += random_below(random, 3000)) {
            const size_t length = random_below(random, 20000);
            memset(input.data[i] + at, 0, length * sizeof(float));
            at += length;
        }
    }
    Signal output = play(engine, response, &input, 65000, calls, random);
    ck_assert_double_le(residual_db(response, &input, &output, 0), EXACT_DB);
    signal_free(&input);
    signal_free(&output);
    bf_engine_free(engine);
}

START_TEST(inputs_that_fall_silent_and_return_are_exact)
{
    Random random = random_new((uint64_t)_i);
    BfResponse* response = empty_response(3, 11);
    for (uint32_t output = 0; output < 11; ++output) {
        add_noise_path(response, &random, output % 3, output, 5000);
    }
    add_noise_path(response, &random, 1, 0, 3000);
    const BfPlan plan = movable_plan_for(&cpu, response, _i % 3 ? 64 : 256, 0, _i % 2 ? 5000 : 0);
    check_with_silences(&cpu, response, &plan, (Calls)(_i % CALL_PATTERNS), &random);
    bf_response_free(response);
}
END_TEST

// Its products are grids, and the later tiers of its second stage are large enough to lie in
// streams.
START_TEST(a_large_matrix_is_exact)
{
    Random random = random_new((uint64_t)_i);
    BfResponse* response = dense_response(&random, 12, 9, 8000);
    response->paths[40].fir = response->paths[3].fir; // which spoils one grid
    const BfPlan plan = {48000,
                         256,
                         .workers = 1,
                         2,
                         {{256, 4, 1, 0, BF_PLACE_HEAD, .tiers = 2},
                          {1024, 7, 1, 1024, BF_PLACE_THREADS, .tiers = 2 + 4}}};
    const Subject subject = {.kernels = _i ? NULL : bf_kernels_at(1)};
    check_with_silences(&subject, response, &plan, _i ? CALLS_NOMINAL : CALLS_RANDOM, &random);
    bf_response_free(response);
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_loop_test(tests, any_length, 0, LENGTH_CASES);
    tcase_add_loop_test(tests, lone_taps_at_seams, 0, SEAM_CASES);
    tcase_add_loop_test(tests, any_matrix, 0, MATRIX_CASES);
    tcase_add_loop_test(tests, reset_forgets, 0, RESET_CASES);
    tcase_add_loop_test(tests, every_instruction_set, 0, 3);
    tcase_add_loop_test(tests, looking_ahead_changes_nothing, 1, BF_MAX_BATCH);
    tcase_add_loop_test(tests, a_shared_head_and_a_stage_of_its_size_are_exact_in_any_calls, 0,
                        CALL_PATTERNS);
    tcase_add_loop_test(tests, a_large_matrix_is_exact, 0, 2);
    tcase_add_test(tests, long_sums_stay_exact);
    tcase_add_loop_test(tests, mono_is_split_over_time, 0, 4);
    tcase_add_loop_test(tests, inputs_that_fall_silent_and_return_are_exact, 0, 6);
}
