// The OpenCL device and its executor, with no engine.

#include "dsp/base/clock.h"
#include "helpers/opencl/enqueue.h"
#include "helpers/opencl/probe.h"
#include "tests/opencl/rig.h"
#include "tests/opencl/transforms.h"
#include "tests/support/suite.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

#define assert_exact(residual) ck_assert_double_le((residual), EXACT_DB)

static BfDevice* device;
static Random noise;

static void set_up(void)
{
    device = open_test_device();
    noise = random_new(0);
}

static void tear_down(void)
{
    bf_opencl_close(device);
}

static double dense_residual_db(uint32_t inputs, uint32_t outputs, uint32_t taps, uint32_t block,
                                uint32_t steps, uint32_t jobs, uint32_t reset)
{
    BfResponse* response = dense_response(&noise, inputs, outputs, taps);
    const double residual = stage_residual_db(device, response, block, steps, jobs, reset);
    bf_response_free(response);
    return residual;
}

START_TEST(every_size_of_transform_is_the_definition)
{
    for (uint32_t block = BF_MIN_BLOCK; block <= BF_MAX_BLOCK; block *= 2) {
        check_forward(device, block);
        check_inverse(device, block);
    }
}
END_TEST

START_TEST(every_block_convolves)
{
    for (uint32_t block = BF_MIN_BLOCK; block <= BF_MAX_BLOCK; block *= 2) {
        assert_exact(dense_residual_db(1, 1, block + 1 + random_below(&noise, 63), block, 1, 3, 0));
    }
}
END_TEST

START_TEST(jobs_of_any_number_of_steps_convolve_and_forget)
{
    static const uint32_t steps[] = {1, 2, 7, 8, 9, 20};
    for (size_t s = 0; s < sizeof steps / sizeof *steps; ++s) {
        assert_exact(dense_residual_db(2, 3, 64 * 37, 64, steps[s], 80 / steps[s] + 3, 0));
        assert_exact(dense_residual_db(1, 2, 64 * 11, 64, steps[s], 30, 17));
        assert_exact(dense_residual_db(1, 1, 64, 64, steps[s], 5, 2));
    }
}
END_TEST

START_TEST(large_jobs_overlap_their_transfers)
{
    assert_exact(dense_residual_db(2, 2, 100, 8192, 4, 8, 0));
}
END_TEST

// A GPU's many compute units ask for many slices, and one unit for few but long ones.
START_TEST(a_large_matrix_is_exact_however_it_is_sliced)
{
    BfResponse* response = dense_response(&noise, 64, 64, 64 * 34);
    device->costs.width = _i ? 1U << 17 : 1;
    assert_exact(stage_residual_db(device, response, 64, _i ? 1 : 12, _i ? 36 : 3, 0));
    bf_response_free(response);
}
END_TEST

START_TEST(spectra_past_the_largest_buffer_are_shared_out)
{
    device->costs.largest_buffer = 1U << 21;
    assert_exact(dense_residual_db(3, 5, 1024 * 40, 1024, 1, 44, 0));
    assert_exact(dense_residual_db(2, 2, 4096 * 20, 4096, 3, 8, 0));
}
END_TEST

// A device that seems a thousand times slower has each part of a job cut small.
START_TEST(the_bits_are_the_same_however_a_job_is_cut)
{
    BfResponse* response = dense_response(&noise, 3, 5, 4096 * 4);
    device->costs.largest_buffer = _i == 0 ? 1U << 30 : _i == 1 ? 1U << 20 : 1U << 18;
    device->costs.width = 0;
    Rig rigs[2];
    for (size_t r = 0; r < 2; ++r) {
        device->costs.multiply_byte = r ? 2e-9 : 0;
        device->costs.transfer_byte = r ? 3e-8 : 0;
        rig_start(&rigs[r], device, response, 4096, 1, 6);
        const uint64_t before = bf_cl_device(device)->dispatcher.table.sealed;
        rig_run(&rigs[r]);
        ck_assert_uint_eq(bf_cl_device(device)->dispatcher.table.sealed - before, r ? 18 : 6);
    }
    assert_exact(residual_db(response, &rigs[1].input, &rigs[1].output, 0));
    for (size_t o = 0; o < 5; ++o) {
        ck_assert_mem_eq(rigs[0].output.data[o], rigs[1].output.data[o], sizeof(float) * 4096 * 6);
    }
    rig_free(&rigs[0]);
    rig_free(&rigs[1]);
    bf_response_free(response);
}
END_TEST

START_TEST(a_filter_too_large_for_the_device_is_refused)
{
    const BfNoiseShape shape = {4, 4, true, 64 * 300};
    BfProbe probe;
    BfError error;
    device->costs.largest_buffer = 1U << 20;
    ck_assert_int_eq(bf_probe_init(&probe, device, shape, 64, 1, 1, &error), BF_DEVICE_FAILED);
    ck_assert_msg(strstr(error.message, "cannot hold a buffer"), "%s", error.message);
    bf_probe_destroy(&probe);

    bf_cl_device(device)->info.memory = 1000000;
    ck_assert_int_eq(bf_probe_init(&probe, device, shape, 64, 1, 1, &error), BF_OVER_LIMIT);
    ck_assert_msg(strstr(error.message, "needs 3 MB"), "%s", error.message);
    bf_probe_destroy(&probe);
}
END_TEST

START_TEST(a_stage_of_zeros_gives_zeros)
{
    BfResponse* response = empty_response(2, 2);
    add_silent_path(response, 0, 1, 200);
    for (uint32_t steps = 1; steps <= 2; ++steps) {
        Rig rig;
        rig_start(&rig, device, response, 64, steps, 4);
        rig_run(&rig);
        float peak = 0;
        for (size_t t = 0; t < rig.output.frames; ++t) {
            peak += fabsf(rig.output.data[0][t]) + fabsf(rig.output.data[1][t]);
        }
        ck_assert_float_eq(peak, 0);
        rig_free(&rig);
    }
    bf_response_free(response);
}
END_TEST

START_TEST(executors_in_one_batch_give_the_same_bits)
{
    enum {
        RIGS = 3,
        JOBS = 50
    };
    BfResponse* response = dense_response(&noise, 2, 1, 128 * 40);
    Rig rigs[RIGS];
    for (size_t r = 0; r < RIGS; ++r) {
        rig_start(&rigs[r], device, response, 128, 1, JOBS);
    }
    for (uint32_t job = 0; job < JOBS; ++job) {
        for (size_t r = 0; r < RIGS; ++r) {
            rig_submit(&rigs[r], job);
        }
        for (size_t r = 0; r < RIGS; ++r) {
            rig_collect(&rigs[r], job);
        }
    }
    assert_exact(residual_db(response, &rigs[0].input, &rigs[0].output, 0));
    for (size_t r = RIGS; r-- > 0;) {
        ck_assert_mem_eq(rigs[r].output.data[0], rigs[0].output.data[0],
                         sizeof(float) * 128 * JOBS);
        ck_assert_uint_gt(rigs[r].executor->round_trip, 0);
        rig_free(&rigs[r]);
    }
    bf_response_free(response);
}
END_TEST

// Holds up the queue until the returned event is set.
static cl_event block_jobs(void)
{
    BfClDevice* self = bf_cl_device(device);
    cl_event gate = clCreateUserEvent(self->context, NULL);
    ck_assert_int_eq(clEnqueueMarkerWithWaitList(self->dispatcher.compute, 1, &gate, NULL),
                     CL_SUCCESS);
    return gate;
}

START_TEST(a_job_that_is_held_up_misses_its_deadline)
{
    BfResponse* response = dense_response(&noise, 1, 1, 300);
    Rig rig;
    rig_start(&rig, device, response, 256, 1, 1);
    cl_event gate = block_jobs();
    rig_submit(&rig, 0);
    const uint64_t deadline = bf_now() + BF_SECOND / 100;
    ck_assert_int_eq(rig.executor->collect(rig.executor, 0, 0), BF_JOB_PENDING);
    ck_assert_int_eq(rig.executor->collect(rig.executor, 0, deadline), BF_JOB_PENDING);
    ck_assert_uint_ge(bf_now(), deadline);

    clSetUserEventStatus(gate, CL_COMPLETE);
    rig_collect(&rig, 0);
    assert_exact(residual_db(response, &rig.input, &rig.output, 0));
    clReleaseEvent(gate);
    rig_free(&rig);
    bf_response_free(response);
}
END_TEST

static void* come_and_go(void* response)
{
    for (int n = 0; n < 8; ++n) {
        Rig rig;
        rig_start(&rig, device, response, 64, 1, 2);
        rig_submit(&rig, 0);
        rig_submit(&rig, 1);
        rig_free(&rig);
    }
    return NULL;
}

START_TEST(executors_come_and_go_with_jobs_pending_while_another_runs)
{
    BfResponse* response = dense_response(&noise, 2, 2, 500);
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, come_and_go, response), 0);
    const double residual = stage_residual_db(device, response, 64, 1, 300, 0);
    pthread_join(thread, NULL);
    assert_exact(residual);
    bf_response_free(response);
}
END_TEST

START_TEST(the_device_is_listed_and_others_are_refused)
{
    BfOpenclList list;
    bf_opencl_list(&list);
    const BfOpenclInfo* info = &list.devices[bf_cl_device(device)->info.index];
    ck_assert_str_eq(info->name, device->name);
    ck_assert(info->memory > 0 && info->platform[0] && info->driver[0]);

    BfDevice* other = NULL;
    BfError error;
    ck_assert_int_eq(bf_opencl_open(list.count, &other, &error), BF_NO_DEVICE);
    ck_assert_ptr_null(other);
}
END_TEST

START_TEST(the_self_test_passes_until_one_twiddle_is_a_little_wrong)
{
    double residual = 0;
    BfError error;
    assert_ok(bf_opencl_self_test(device, &residual, &error), error);
    ck_assert(residual <= EXACT_DB && residual > -150);

    // Node 1 is e^(-i pi / 4), and nothing reads node 0.
    const float wrong[] = {0, 0, 0.70711F, -0.70711F};
    BfCommands commands;
    bf_commands_init(&commands, bf_cl_device(device));
    bf_commands_write(&commands, bf_cl_device(device)->twiddles, sizeof wrong, wrong);
    bf_commands_destroy(&commands);
    ck_assert_int_eq(bf_opencl_self_test(device, &residual, &error), BF_DEVICE_FAILED);
    ck_assert(residual > EXACT_DB && strstr(error.message, "self-test"));
}
END_TEST

START_TEST(measuring_fills_every_cost)
{
    double bandwidth = 0;
    BfError error;
    assert_ok(bf_opencl_measure(device, &bandwidth, &error), error);
    const BfDeviceCosts costs = device->costs;
    const double figures[] = {bandwidth,           costs.round_trip, costs.host_job,
                              costs.transfer_byte, costs.fft_frame,  costs.multiply_byte};
    for (size_t f = 0; f < sizeof figures / sizeof *figures; ++f) {
        ck_assert_msg(figures[f] > 0 && isfinite(figures[f]), "figure %zu: %g", f, figures[f]);
    }
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, large_jobs_overlap_their_transfers);
    tcase_add_test(tests, a_filter_too_large_for_the_device_is_refused);
    tcase_add_loop_test(tests, the_bits_are_the_same_however_a_job_is_cut, 0, 3);
    tcase_add_test(tests, a_stage_of_zeros_gives_zeros);
    tcase_add_test(tests, executors_in_one_batch_give_the_same_bits);
    tcase_add_test(tests, a_job_that_is_held_up_misses_its_deadline);
    tcase_add_test(tests, executors_come_and_go_with_jobs_pending_while_another_runs);
    tcase_add_test(tests, the_device_is_listed_and_others_are_refused);
    if (!skip_if(IS_UNDER_TSAN, "the arithmetic", "slow, and on one thread")) {
        tcase_add_test(tests, every_size_of_transform_is_the_definition);
        tcase_add_test(tests, every_block_convolves);
        tcase_add_test(tests, jobs_of_any_number_of_steps_convolve_and_forget);
        tcase_add_loop_test(tests, a_large_matrix_is_exact_however_it_is_sliced, 0, 2);
        tcase_add_test(tests, spectra_past_the_largest_buffer_are_shared_out);
        tcase_add_test(tests, the_self_test_passes_until_one_twiddle_is_a_little_wrong);
        tcase_add_test(tests, measuring_fills_every_cost);
    }
}
