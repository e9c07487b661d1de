// Every plan can be run, whatever is asked for; and all-zero partitions cost nothing.

#include "dsp/plan/plan.h"
#include "dsp/plan/runs.h"
#include "tests/support/signals.h"
#include "tests/support/suite.h"

#include <string.h>

static const BfDeviceCosts gpu = {
    1e-4, 3e-5, 1e-10, 2e-11, 2e-12, .launch = 5e-6, .memory = UINT64_C(1) << 33};

static BfDimensions dense_shape(uint32_t rate, uint32_t inputs, uint32_t outputs, uint32_t length)
{
    const uint32_t paths = inputs * outputs;
    BfDimensions dimensions = {rate, inputs, outputs, 0, length, .paths = paths, .filters = paths};
    for (uint32_t k = 0; length > 1U << k; ++k) {
        dimensions.paths_past[k] = dimensions.filters_past[k] = paths;
    }
    return dimensions;
}

// From 1 to 2^bits, with every order of magnitude as likely.
static uint32_t any_size(Random* random, uint32_t bits)
{
    return 1 + random_below(random, 1U << random_below(random, bits + 1));
}

static bool can_run(const BfPlan* plan, const BfDimensions* dimensions,
                    const BfPlanRequest* request)
{
    bool holds = plan->stage_count > 0 && plan->stages[0].first_tap <= (int32_t)dimensions->lead &&
                 plan->workers <= request->threads && plan->memory > 0 && plan->load > 0 &&
                 plan->device.memory + request->taken.memory <= gpu.memory &&
                 (!request->block || plan->latency == request->latency);
    int64_t tap = plan->stages[0].first_tap;
    for (uint32_t s = 0; s < plan->stage_count; ++s) {
        const BfStage* stage = &plan->stages[s];
        const int64_t delay = tap + plan->latency;
        holds &= stage->first_tap == tap && stage->partitions > 0;
        holds &= stage->place == BF_PLACE_HEAD ? delay == 0 : delay >= stage->steps * stage->block;
        holds &= stage->place != BF_PLACE_DEVICE || request->device;
        holds &= stage->place != BF_PLACE_THREADS || plan->workers > 0;
        holds &= stage->place == BF_PLACE_HEAD || !plan->block ||
                 bf_plan_slack(plan, stage) >= stage->block;
        tap += (int64_t)stage->partitions * stage->block;
    }
    return holds && tap >= dimensions->length;
}

START_TEST(every_plan_covers_its_filter_with_slack)
{
    Random random = random_new(0);
    int first_wrong = -1;
    for (int round = 0; round < (IS_UNDER_TSAN ? 300 : 3000) && first_wrong < 0; ++round) {
        const uint32_t rate = BF_MIN_RATE * any_size(&random, 6);
        BfDimensions dimensions =
            dense_shape(rate, any_size(&random, 8), any_size(&random, 8), any_size(&random, 24));
        dimensions.lead = round % 5 ? 0 : random_below(&random, dimensions.length);
        const BfPlanRequest request = {
            .block = round % 7 ? (round % 2 ? any_size(&random, 14) : 1U << round % 14) : 0,
            .latency = round % 3 ? 0 : any_size(&random, 20),
            .frames = any_size(&random, 30) - 1,
            .threads = any_size(&random, 4),
            .device = round % 11 < 5 ? &gpu : NULL,
            .prefer_device = round % 11 < 2,
            .taken = {round % 13 ? 0 : 0.7, round % 4 ? 0 : gpu.memory - any_size(&random, 30)},
        };
        const BfPlan plan = bf_plan(&dimensions, &request);
        first_wrong = can_run(&plan, &dimensions, &request) ? -1 : round;
    }
    ck_assert_int_eq(first_wrong, -1);
}
END_TEST

START_TEST(latency_puts_the_whole_filter_on_a_preferred_device)
{
    const BfDimensions dimensions = dense_shape(48000, 2, 2, 96000);
    BfPlanRequest request = {64, 0, 0, 2, &gpu, .prefer_device = true};
    BfPlan plan = bf_plan(&dimensions, &request);
    ck_assert_int_eq(plan.stages[0].place, BF_PLACE_HEAD);
    ck_assert_double_gt(bf_plan_device_share(&plan, dimensions.length), 0.95);
    request.latency = 1024;
    plan = bf_plan(&dimensions, &request);
    ck_assert_double_eq_tol(bf_plan_device_share(&plan, dimensions.length), 1, 1e-9);
}
END_TEST

START_TEST(a_device_is_used_only_where_it_pays)
{
    const BfPlanRequest request = {256, 0, 0, 2, &gpu, .prefer_device = false};
    const BfDimensions cabinet = dense_shape(48000, 1, 1, 4096);
    const BfDimensions matrix = dense_shape(48000, 64, 64, 48000);
    BfPlan plan = bf_plan(&cabinet, &request);
    ck_assert_double_eq(bf_plan_device_share(&plan, cabinet.length), 0);
    plan = bf_plan(&matrix, &request);
    ck_assert_double_gt(bf_plan_device_share(&plan, matrix.length), 0.9);
}
END_TEST

// Each short filter takes a whole spectrum of the block that the long one would like.
START_TEST(memory_is_not_underestimated_for_mixed_lengths)
{
    BfResponse* response = empty_response(32, 32);
    for (uint32_t p = 0; p < 32 * 32; ++p) {
        const uint32_t length = p ? 1 + p % 100 : 480000;
        add_silent_path(response, p / 32, p % 32, length)[length - 1] = 1;
    }
    const BfDimensions dimensions = bf_dimensions_of(response);
    const BfPlan plan =
        bf_plan(&dimensions, &(BfPlanRequest){.block = _i ? 256 : 0, 65536, .threads = 2});
    uint64_t bytes = 0;
    for (uint32_t s = 0; s < plan.stage_count; ++s) {
        BfPieces pieces;
        ck_assert_int_eq(bf_pieces_init(&pieces, response, &plan.stages[s], NULL), BF_OK);
        bytes += 2 * sizeof(float) * pieces.count * plan.stages[s].block;
        bf_pieces_destroy(&pieces);
    }
    ck_assert_uint_ge(plan.memory, bytes);
    bf_response_free(response);
}
END_TEST

START_TEST(a_heavy_head_keeps_one_partition_and_a_heavier_one_is_shared)
{
    const BfDimensions heavy = dense_shape(48000, 96, 96, 48000);
    const BfDimensions heavier = dense_shape(48000, 256, 256, 64);
    BfPlan plan = bf_plan(&heavy, &(BfPlanRequest){.block = 256, .threads = 16});
    ck_assert(plan.stages[0].partitions * plan.stages[0].block == 256 && !plan.stages[0].is_shared);
    plan = bf_plan(&heavier, &(BfPlanRequest){.block = 64, .threads = 16});
    ck_assert(plan.stages[0].is_shared && plan.workers > 0 && plan.callback_load < plan.load / 2);
    plan = bf_plan(&heavier, &(BfPlanRequest){.block = 64, .threads = 1});
    ck_assert_double_eq(plan.callback_load, plan.load);
}
END_TEST

// With few outputs, all of a tile's turn at a tier is done in one call.
START_TEST(no_call_of_a_stereo_reverb_does_much_more_than_its_share)
{
    const uint32_t call = 64U << _i % 2;
    const BfDimensions dimensions = dense_shape(48000, 1, 2, 48000 * (1 + (uint32_t)_i / 2));
    const BfPlan plan = bf_plan(&dimensions, &(BfPlanRequest){call, .threads = 2});
    uint32_t usual = 0; // products of a tile, for each path
    uint32_t longest_turn = 0;
    for (const BfStage* stage = plan.stages; stage < plan.stages + plan.stage_count; ++stage) {
        if (stage->place == BF_PLACE_THREADS) {
            continue;
        }
        usual += stage->partitions * call / BF_TILE_BINS;
        for (uint32_t batch = 2; batch <= BF_MAX_BATCH; batch *= 2) {
            const uint32_t turn =
                stage->tiers & batch ? batch * bf_tier_partitions(stage, batch) : 0;
            longest_turn = turn > longest_turn ? turn : longest_turn;
        }
    }
    ck_assert_uint_le(longest_turn, 2 * usual);
}
END_TEST

START_TEST(a_stage_with_too_many_partitions_for_a_buffer_is_not_planned)
{
    const BfDimensions dimensions = dense_shape(48000, 16, 16, 480000);
    BfDeviceCosts costs = gpu;
    costs.largest_buffer = 1U << 22;
    const BfPlanRequest request = {_i ? 256 : 0, .threads = 2, &costs, .prefer_device = true};
    const BfPlan plan = bf_plan(&dimensions, &request);
    for (const BfStage* stage = plan.stages; stage < plan.stages + plan.stage_count; ++stage) {
        ck_assert(stage->place != BF_PLACE_DEVICE || stage->partitions <= 32);
    }
    ck_assert(can_run(&plan, &dimensions, &request));
}
END_TEST

START_TEST(a_device_that_others_have_filled_never_makes_a_plan_dearer)
{
    const BfDimensions dimensions = dense_shape(48000, 16, 16, 96000);
    const double alone = bf_plan(&dimensions, &(BfPlanRequest){256, .threads = 4}).load;
    for (uint32_t left = 0; left < 28; left += 9) {
        const BfDeviceShare taken = {_i ? 0.8 - left * 1e-5 : 0,
                                     _i ? 0 : gpu.memory - (1U << left)};
        const BfPlan plan =
            bf_plan(&dimensions, &(BfPlanRequest){256, .threads = 4, &gpu, .taken = taken});
        ck_assert(plan.is_cramped && plan.load <= alone);
    }
}
END_TEST

START_TEST(zeros_are_skipped_and_filters_shared)
{
    BfResponse* response = empty_response(2, 2);
    float* taps = add_silent_path(response, 0, 0, 1000);
    taps[70] = taps[130] = taps[700] = 1;
    ck_assert_int_eq(bf_response_add_path(response, (BfPath){1, 1, 0}, NULL), BF_OK);
    const BfDimensions dimensions = bf_dimensions_of(response);
    ck_assert(dimensions.lead == 70 && dimensions.length == 701 && dimensions.paths == 2 &&
              dimensions.filters == 1);

    BfPieces pieces;
    ck_assert_int_eq(
        bf_pieces_init(&pieces, response, &(BfStage){64, 16, 1, 0, .place = BF_PLACE_HEAD}, NULL),
        BF_OK);
    BfRuns runs;
    ck_assert_int_eq(bf_runs_init(&runs, response, &pieces, NULL), BF_OK);
    const BfRun expected[] = {{0, 1, 2, 0}, {0, 10, 1, 2}, {1, 1, 2, 0}, {1, 10, 1, 2}};
    ck_assert_uint_eq(pieces.count, 3);
    ck_assert_uint_eq(runs.run_count, 4);
    ck_assert(memcmp(runs.runs, expected, sizeof expected) == 0);
    bf_runs_destroy(&runs);
    bf_pieces_destroy(&pieces);
    bf_response_free(response);
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_test(tests, every_plan_covers_its_filter_with_slack);
    tcase_add_test(tests, latency_puts_the_whole_filter_on_a_preferred_device);
    tcase_add_test(tests, a_device_is_used_only_where_it_pays);
    tcase_add_loop_test(tests, memory_is_not_underestimated_for_mixed_lengths, 0, 2);
    tcase_add_test(tests, a_heavy_head_keeps_one_partition_and_a_heavier_one_is_shared);
    tcase_add_loop_test(tests, no_call_of_a_stereo_reverb_does_much_more_than_its_share, 0, 20);
    tcase_add_loop_test(tests, a_stage_with_too_many_partitions_for_a_buffer_is_not_planned, 0, 2);
    tcase_add_loop_test(tests, a_device_that_others_have_filled_never_makes_a_plan_dearer, 0, 2);
    tcase_add_test(tests, zeros_are_skipped_and_filters_shared);
}
