// Every path through the kernels, at sizes that a simulator can run. It runs under Oclgrind, which
// reports races, stray addresses, unset values and misuse of the API.
//
// Each case has a process to itself. Oclgrind 21.10 takes part of a buffer for unset when an
// earlier and smaller one had the same address.

#include "tests/opencl/rig.h"
#include "tests/support/suite.h"

typedef struct {
    uint32_t inputs;
    uint32_t outputs;
    uint32_t partitions;
    uint32_t block; // 0 for twice the tile, which takes two passes
    uint32_t steps;
    uint32_t jobs;
    uint32_t reset;
    uint32_t largest_buffer;
} Case;

// The blocks leave each number of levels over from whole rounds.
static const Case cases[] = {
    {2, 5, 17, 64, 1, 3, 0, 1U << 20}, // two bands, two slices
    {2, 1, 17, 64, 9, 4, 3, 1U << 20}, // two windows, two slices, a ring that wraps, a reset
    {1, 1, 2, 128, 1, 5, 3, 1U << 20}, // the same ring and reset for single steps
    {1, 1, 6, 256, 1, 2, 0, 10000},    // two shards
    {1, 1, 1, 0, 1, 1, 0, 1U << 20},
};

START_TEST(a_stage_is_exact)
{
    const Case* shape = &cases[_i];
    BfDevice* device = open_test_device();
    ck_assert_str_eq(bf_cl_device(device)->info.platform, "Oclgrind");
    ck_assert_msg(!device->is_gpu, "the simulator was taken for a GPU");

    device->costs.largest_buffer = shape->largest_buffer;
    const uint32_t block = shape->block ? shape->block : 16U << bf_cl_device(device)->group_bits;
    Random random = random_new((uint64_t)_i);
    BfResponse* response =
        dense_response(&random, shape->inputs, shape->outputs, shape->partitions * block);
    ck_assert_double_le(
        stage_residual_db(device, response, block, shape->steps, shape->jobs, shape->reset),
        EXACT_DB);
    bf_response_free(response);
    bf_opencl_close(device);
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_loop_test(tests, a_stage_is_exact, 0, sizeof cases / sizeof *cases);
}
