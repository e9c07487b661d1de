// The real helper on the simulated GPU: what it takes of the device, and what it leaves to the CPU.
#include "dsp/plan/noise.h"
#include "tests/device/rig.h"
#include "tests/engine/properties.h"
#include "tests/simulator/counts.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MEBIBYTE = 1 << 20,
    INSTANCES = 48,
};

static SimulatorCounts* counts;

static void set_up(void)
{
    const int file = memfd_create("counts", 0);
    ck_assert_int_eq(ftruncate(file, sizeof *counts), 0);
    counts = mmap(NULL, sizeof *counts, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(), file);
    setenv(SIMULATOR_COUNTS_VARIABLE, path, true);
}

// Plans are made with the model's costs, since those that are measured depend on how busy the
// machine is.
static BfRemote* open_modelled(const char* gigabytes_per_second)
{
    setenv("SIMULATED_GPU_GBPS", gigabytes_per_second, true);
    BfRemote* remote = open_any();
    BfSupervisorView view;
    bf_supervisor_look(bf_supervisor_for(BF_ANY_DEVICE), true, &view);
    BfDeviceCosts* costs = &view.helper->findings.costs;
    costs->round_trip = 5e-4;
    costs->host_job = 5e-5;
    costs->launch = 5e-6;
    costs->transfer_byte = 2e-10;
    costs->multiply_byte = 1e-9 / strtod(gigabytes_per_second, NULL);
    costs->fft_frame = 64 * costs->multiply_byte;
    bf_helper_release(view.helper);
    return remote;
}

typedef struct {
    BfBackend* backend;
    BfEngine* engine;
    BfChoice choice;
} Instance;

static Instance instance_new(const BfResponse* response, const BfBuildRequest* request)
{
    Instance made = {.backend = bf_backend_new(BF_ANY_DEVICE)};
    BfError error;
    assert_ok(bf_backend_build(made.backend, response, request, &made.engine, &made.choice, &error),
              error);
    bf_engine_set_freewheel(made.engine, true);
    return made;
}

static void instance_free(const Instance* instance)
{
    bf_engine_free(instance->engine);
    bf_backend_free(instance->backend);
}

static void assert_exact(const Instance* instance, const BfResponse* response)
{
    Random random = random_new(2);
    const uint32_t latency = bf_engine_plan(instance->engine)->latency;
    const size_t frames = (size_t)bf_response_length(response) * 5 / 4;
    Signal input = signal_noise(&random, response->inputs, frames);
    Signal output =
        play(instance->engine, response, &input, frames + latency, CALLS_NOMINAL, &random);
    ck_assert_double_le(residual_db(response, &input, &output, latency), EXACT_DB);
    const BfEngineStats stats = bf_engine_stats(instance->engine);
    ck_assert(!bf_engine_is_broken(instance->engine));
    ck_assert(stats.failovers == 0 && (stats.device_jobs > 0) == instance->choice.on_device);
    signal_free(&input);
    signal_free(&output);
}

// The spectra take 64 MiB. The rate is low, so that the device has the time for all of them.
START_TEST(a_filter_of_twice_the_memory_is_shared_and_exact)
{
    setenv("SIMULATED_GPU_MEGABYTES", "32", true);
    BfRemote* remote = open_modelled("280");
    Random random = random_new(1);
    BfResponse* response = dense_response(&random, 8, 8, 1U << 17);
    response->rate = SHOW_RATE;
    const BfBuildRequest request = {BF_BACKEND_OPENCL, _i ? 256 : 0,
                                    .mode = _i ? BINFOLD_EXPORT : BINFOLD_OFFLINE};
    const Instance first = instance_new(response, &request);
    assert_mentions(first.choice.reason, "no room for more");
    const double share = bf_engine_stats(first.engine).device_share;
    ck_assert(share > 0.1 && share < 0.5);
    const Instance second = instance_new(response, &request);
    ck_assert_double_lt(share + bf_engine_stats(second.engine).device_share, 0.5);

    assert_exact(&first, response);
    assert_exact(&second, response);
    ck_assert_uint_eq(counts->refusals, 0);
    ck_assert_uint_le(counts->peak_bytes, 32 * MEBIBYTE);
    ck_assert(!bf_backend_wants_rebuild(second.backend));
    instance_free(&first);
    ck_assert(bf_backend_wants_rebuild(second.backend) == (request.mode != BINFOLD_OFFLINE));
    instance_free(&second);
    bf_response_free(response);
    bf_remote_close(remote);
}
END_TEST

START_TEST(instances_share_queues_and_staging_and_stay_within_their_plans)
{
    setenv("SIMULATED_GPU_HOLLOW", "1", true);
    BfRemote* remote = open_modelled("280");
    BfResponse* response = NULL;
    ck_assert(bf_noise_response((BfNoiseShape){2, 2, false, 48000}, &response, NULL) == BF_OK);
    const BfBuildRequest request = {BF_BACKEND_OPENCL, 256, .mode = BINFOLD_EXPORT,
                                    .reach = _i ? 60000 : 0};
    const uint64_t queues = counts->queues;
    const uint64_t own_bytes = counts->bytes;
    uint64_t planned = 0;
    Instance instances[INSTANCES];
    for (size_t i = 0; i < INSTANCES; ++i) {
        instances[i] = instance_new(response, &request);
        ck_assert_msg(instances[i].choice.on_device, "%s", instances[i].choice.reason);
        planned += bf_engine_plan(instances[i].engine)->device.memory;
    }
    ck_assert_uint_eq(counts->queues, queues);
    ck_assert_uint_le(counts->pinned, INSTANCES / 8);
    ck_assert_uint_le(counts->bytes - own_bytes, planned);
    for (size_t i = 0; i < INSTANCES; ++i) {
        instance_free(&instances[i]);
    }
    assert_soon(counts->bytes == own_bytes);
    ck_assert_uint_eq(
        bf_ledger_taken(bf_supervisor_ledger(bf_supervisor_for(BF_ANY_DEVICE))).memory, 0);
    bf_response_free(response);
    bf_remote_close(remote);
}
END_TEST

// A move comes with every call that allows one, which is faster than old sets are played out.
START_TEST(a_moving_filter_stays_within_its_plan)
{
    setenv("SIMULATED_GPU_HOLLOW", "1", true);
    BfRemote* remote = open_modelled("280");
    Random random = random_new(1);
    BfResponse* responses[2] = {dense_response(&random, 4, 4, 96000),
                                dense_response(&random, 4, 4, 96000)};
    const BfDimensions dimensions = bf_dimensions_to_move(responses[0], 96000);
    BfPlan plan =
        bf_plan(&dimensions, &(BfPlanRequest){256, 8192, .threads = 1, &remote->device.costs,
                                              .prefer_device = true});
    plan.latency *= 4; // so that many jobs are under way, each with a set of its own
    const uint64_t own_bytes = counts->bytes;
    counts->peak_bytes = own_bytes;
    BfEngine* engine = NULL;
    ck_assert(bf_engine_new(responses[0], &plan, &(BfEngineOptions){.device = &remote->device},
                            &engine, NULL) == BF_OK);
    bf_engine_set_freewheel(engine, true);
    const uint64_t for_a_load = counts->peak_bytes - counts->bytes;
    Signal audio = signal_noise(&random, 4, 256);
    uint32_t moves = 0;
    for (int call = 0; call < 900; ++call) {
        audio.data[0][0] = 1;
        bf_engine_process(engine, (const float* const*)audio.data, audio.data, 256);
        if (call % 8 == 0 && !bf_engine_is_holding(engine)) {
            ck_assert(bf_engine_switch(engine, responses[moves % 2], responses[1 - moves % 2], 1,
                                       NULL) == BF_OK);
            ++moves;
        }
    }
    ck_assert(!bf_engine_is_broken(engine));
    ck_assert(moves > 8 && bf_engine_stats(engine).failovers == 0);
    ck_assert_uint_le(counts->peak_bytes - own_bytes - for_a_load, plan.device.memory);
    signal_free(&audio);
    bf_engine_free(engine);
    bf_response_free(responses[0]);
    bf_response_free(responses[1]);
    bf_remote_close(remote);
}
END_TEST

// The pump may have real-time priority, but the threads of a driver have none.
START_TEST(a_round_trip_allows_for_a_thread_that_waits_for_a_core)
{
    BfRemote* remote = open_any();
    ck_assert_double_gt(remote->device.costs.round_trip, 2e-3);
    bf_remote_close(remote);
}
END_TEST

// A whole multiply of the last stage would take the modelled device over 4 ms.
START_TEST(no_command_of_a_long_job_holds_the_device_for_long)
{
    setenv("SIMULATED_GPU_HOLLOW", "1", true);
    BfRemote* remote = open_modelled("35");
    Random random = random_new(1);
    BfResponse* response = dense_response(&random, 16, 16, 96000);
    counts->longest_command = 0;
    const Instance instance =
        instance_new(response, &(BfBuildRequest){BF_BACKEND_OPENCL, 256, .mode = BINFOLD_EXPORT});
    Signal input = signal_noise(&random, 16, 1U << 16);
    Signal output = play(instance.engine, response, &input, input.frames, CALLS_NOMINAL, &random);
    ck_assert_float_gt(bf_engine_stats(instance.engine).device_share, 0.5F);
    ck_assert_uint_gt(bf_engine_stats(instance.engine).device_jobs, 0);
    ck_assert_uint_le(counts->longest_command, BF_SECOND / 1000 * 5 / 4);
    signal_free(&input);
    signal_free(&output);
    instance_free(&instance);
    bf_response_free(response);
    bf_remote_close(remote);
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_checked_fixture(tests, set_up, assert_nothing_left);
    tcase_add_loop_test(tests, a_filter_of_twice_the_memory_is_shared_and_exact, 0, 2);
    tcase_add_loop_test(tests, instances_share_queues_and_staging_and_stay_within_their_plans, 0,
                        2);
    tcase_add_test(tests, a_moving_filter_stays_within_its_plan);
    tcase_add_test(tests, a_round_trip_allows_for_a_thread_that_waits_for_a_core);
    tcase_add_test(tests, no_command_of_a_long_job_holds_the_device_for_long);
}
