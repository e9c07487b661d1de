// Our batched transforms against VkFFT's, on one OpenCL device in one run. Both do complex FFTs of
// the same size, out of place. Each time is the best of many, taken by turns.
//   bench-vkfft [DEVICE]

#include "dsp/base/clock.h"
#include "dsp/plan/noise.h"
#include "helpers/opencl/staging.h"
#include "helpers/opencl/transform.h"

#define VKFFT_BACKEND 3 // OpenCL
#include <vkFFT.h>

#define BATCH 64U
#define TRIES 40

typedef struct {
    BfCommands commands;
    BfBatch batch;
    cl_mem source;
    cl_mem target;
    uint64_t bytes;
    VkFFTApplication peer;
} Contest;

typedef enum {
    OURS_FORWARD,
    PEER_FORWARD,
    OURS_INVERSE,
    PEER_INVERSE,
    ENTRIES,
} Entry;

static void run_entry(Contest* contest, Entry entry)
{
    BfCommands* commands = &contest->commands;
    const BfBatch batch = contest->batch;
    if (entry == OURS_FORWARD) {
        const BfRings rings = {
            .strips = batch.block / BF_STRIP_BINS, .rings = BATCH, .slots = 1, .steps = 1};
        bf_forward_begin(commands, batch, contest->source);
        bf_forward_finish(commands, batch, contest->source, contest->target, rings);
    } else if (entry == OURS_INVERSE) {
        bf_inverse(commands, batch, contest->target, contest->source);
    } else {
        VkFFTLaunchParams launch = {.commandQueue = &commands->queue};
        if (VkFFTAppend(&contest->peer, entry == PEER_FORWARD ? -1 : 1, &launch) != VKFFT_SUCCESS) {
            bf_commands_check(commands, CL_INVALID_OPERATION, "running VkFFT");
        }
    }
    bf_commands_finish(commands);
}

static void plan_peer(Contest* contest)
{
    BfClDevice* device = contest->commands.device;
    const VkFFTConfiguration configuration = {
        .FFTdim = 1,
        .size = {contest->batch.block},
        .numberBatches = BATCH,
        .device = &device->id,
        .context = &device->context,
        .isInputFormatted = 1,
        .inverseReturnToInputBuffer = 1,
        .inputBuffer = &contest->source,
        .inputBufferSize = &contest->bytes,
        .buffer = &contest->target,
        .bufferSize = &contest->bytes,
        .useLUT = 1, // like ours, and faster on PoCL than computing the twiddles
    };
    if (contest->commands.code == CL_SUCCESS &&
        initializeVkFFT(&contest->peer, configuration) != VKFFT_SUCCESS) {
        bf_commands_check(&contest->commands, CL_INVALID_OPERATION, "planning VkFFT");
    }
}

static BfStatus compare(BfDevice* device, uint32_t points, BfError* error)
{
    Contest contest = {.bytes = (uint64_t)BATCH * points * sizeof(cl_float2)};
    BfCommands* commands = &contest.commands;
    bf_commands_init(commands, bf_cl_device(device));
    contest.source = bf_commands_buffer(commands, contest.bytes, NULL);
    contest.target = bf_commands_buffer(commands, contest.bytes, NULL);
    contest.batch = bf_batch_new(commands, points, BATCH);
    const BfStaging noise = bf_staging_new(commands, contest.bytes / sizeof(float));
    plan_peer(&contest);

    double best[ENTRIES] = {INFINITY, INFINITY, INFINITY, INFINITY};
    uint32_t state = 1;
    for (int n = 0; n < TRIES && commands->code == CL_SUCCESS; ++n) {
        bf_fill_noise(noise.data, contest.bytes / sizeof(float), &state);
        bf_commands_write(commands, contest.source, contest.bytes, noise.data);
        for (Entry entry = OURS_FORWARD; entry < ENTRIES; ++entry) {
            const uint64_t start = bf_now();
            run_entry(&contest, entry);
            best[entry] = fmin(best[entry], (double)(bf_now() - start) / BATCH / points);
        }
    }

    const BfStatus status = bf_commands_status(commands, error);
    if (status == BF_OK) {
        printf("%7u %9.2f %7.2f %6.2f %9.2f %7.2f %6.2f\n", points, best[OURS_FORWARD],
               best[PEER_FORWARD], best[PEER_FORWARD] / best[OURS_FORWARD], best[OURS_INVERSE],
               best[PEER_INVERSE], best[PEER_INVERSE] / best[OURS_INVERSE]);
        deleteVkFFT(&contest.peer);
    }
    bf_staging_free(commands->device, noise);
    bf_buffer_free(contest.batch.between);
    bf_buffer_free(contest.target);
    bf_buffer_free(contest.source);
    bf_commands_destroy(commands);
    return status;
}

int main(int argc, char** argv)
{
    static const uint32_t sizes[] = {512, 2048, 8192, 32768};
    BfDevice* device = NULL;
    BfError error;
    BfStatus status =
        bf_opencl_open(argc > 1 ? (uint32_t)strtoul(argv[1], NULL, 10) : 0, &device, &error);
    if (status == BF_OK) {
        printf("%s: nanoseconds a point, in batches of %u\n", device->name, BATCH);
        printf("%7s %9s %7s %6s %9s %7s %6s\n", "points", "forward", "VkFFT", "ratio", "inverse",
               "VkFFT", "ratio");
    }
    for (size_t s = 0; s < sizeof sizes / sizeof *sizes && status == BF_OK; ++s) {
        status = compare(device, sizes[s], &error);
    }
    if (status != BF_OK) {
        fprintf(stderr, "%s\n", error.message);
    }
    bf_opencl_close(device);
    return status != BF_OK;
}
