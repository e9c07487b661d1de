// binfold-opencl: runs OpenCL for one host process, so that a driver's crashes, hangs, threads and
// signal handlers stay out of it. dsp/device is the other side.
#include "dsp/device/protocol.h"
#include "helpers/opencl/opencl.h"
#include "helpers/opencl/pump.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
    SWEEP_MILLISECONDS = 500
};

// On failure the host ends this process, so nothing is released.
static BfStatus open_device(Pump* pump, uint32_t index, int descriptor, BfFindings* findings,
                            BfError* error)
{
    BfShared board = {0};
    BfDevice* device = NULL;
    BfStatus status = bf_shared_map(descriptor, &board, error);
    status = status != BF_OK ? status : bf_opencl_open(index, &device, error);
    status = status != BF_OK ? status : bf_opencl_self_test(device, &findings->residual_db, error);
    if (status == BF_OK) {
        priority_prepare();
        priority_take(0);
        status = bf_opencl_measure(device, &findings->bandwidth, error);
        priority_drop();
    }
    if (status != BF_OK) {
        return status;
    }
    findings->costs = device->costs;
    return pump_start(pump, device, board.data, error);
}

static BfStatus answer_to(Pump* pump, const BfQuestion* question, const BfEnclosed* enclosed,
                          BfAnswer* answer)
{
    const int* descriptors = enclosed->descriptors;
    BfError* error = &answer->error;
    const bool has_one = question->ask == BF_ASK_OPEN || question->ask == BF_ASK_SET;
    const size_t needed = question->ask == BF_ASK_STAGE ? 2 : has_one;
    if (enclosed->count != needed) {
        return BF_FAIL(error, BF_SYSTEM_FAILED, "the OpenCL helper has too many files open");
    }
    switch (question->ask) {
    case BF_ASK_LIST:
        bf_opencl_list(&answer->list);
        break;
    case BF_ASK_OPEN:
        return open_device(pump, question->index, descriptors[0], &answer->findings, error);
    case BF_ASK_STAGE:
        return pump_add(pump, &question->order, descriptors[1], descriptors[0], error);
    case BF_ASK_SET:
        return pump_load(pump, question, descriptors[0], error);
    case BF_ASK_NOTHING:
        break;
    }
    return BF_OK;
}

// False when the host has gone.
static bool serve_one(Pump* pump)
{
    BfQuestion question;
    BfEnclosed enclosed;
    if (!bf_channel_receive(BF_HELPER_SOCKET, &question, sizeof question, &enclosed)) {
        return false;
    }
    BfAnswer answer = {0};
    answer.status = answer_to(pump, &question, &enclosed, &answer);
    for (size_t d = 0; d < enclosed.count; ++d) {
        close(enclosed.descriptors[d]);
    }
    return bf_channel_send(BF_HELPER_SOCKET, &answer, sizeof answer, NULL);
}

// The kernel's signal ends us with the host even when we are hung or stopped. False if the host
// went before it was asked for.
static bool follow_host(void)
{
    prctl(PR_SET_PDEATHSIG, (unsigned long)SIGKILL);
    fcntl(BF_HELPER_SOCKET, F_SETFD, FD_CLOEXEC);
    return poll(&(struct pollfd){BF_HELPER_SOCKET, 0, 0}, 1, 0) <= 0;
}

// What a driver prints goes to the host's standard error, and printing never stops or ends us.
static void redirect_output(void)
{
    signal(SIGTTOU, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    if (dup2(STDERR_FILENO, STDOUT_FILENO) < 0) {
        dup2(STDOUT_FILENO, STDERR_FILENO);
    }
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
}

int main(int argc, char** argv)
{
    if (argc != 2 || strcmp(argv[1], BF_PROTOCOL) != 0) {
        fputs(BF_HELPER_NAME " " BF_VERSION " is started by binfold of the same version, "
                             "and has no use by hand. Try `binfold devices`.\n",
              stderr);
        return BF_EXIT_WRONG_PROTOCOL;
    }
    redirect_output();

    Pump pump = {0};
    for (bool wanted = follow_host(); wanted;) {
        struct pollfd socket = {BF_HELPER_SOCKET, POLLIN, 0};
        const bool asked = poll(&socket, 1, SWEEP_MILLISECONDS) > 0;
        // Before the question, which may be for a set in the place of one that was dropped.
        if (pump.device) {
            pump_sweep(&pump);
        }
        wanted = !asked || serve_one(&pump);
    }
    // The pump still runs, and drivers are known to hang in their exit handlers.
    _exit(EXIT_SUCCESS);
}
