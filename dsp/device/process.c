#include "dsp/device/process.h"

#include "dsp/device/environment.h"
#include "dsp/device/protocol.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>

BfStatus bf_process_spawn(pid_t* process, int* socket, BfError* error)
{
    char** environment = bf_helper_environment();
    if (!environment) {
        return BF_FAIL_MEMORY(error);
    }
    const BfProgram helper = {BF_HELPER_NAME, "the OpenCL helper", BF_PROTOCOL,
                              environment,    SOCK_SEQPACKET,      -1};
    const BfStatus status = bf_program_spawn(&helper, process, socket, error);
    free(environment);
    return status;
}

static BfStatus describe(int ending, BfError* how)
{
    if (WIFSIGNALED(ending)) {
        const int number = WTERMSIG(ending);
        const char* name = sigabbrev_np(number);
        const bool crashed = number == SIGSEGV || number == SIGBUS || number == SIGILL ||
                             number == SIGFPE || number == SIGTRAP;
        const char* what = number == SIGABRT ? "the OpenCL driver aborted"
                           : crashed         ? "the OpenCL driver crashed"
                                             : "the OpenCL helper was killed";
        return BF_FAIL(how, BF_DEVICE_FAILED, "%s (SIG%s)", what, name ? name : "RT");
    }
    switch (WEXITSTATUS(ending)) {
    case BF_EXIT_MISSING_LIBRARY:
        return BF_FAIL(how, BF_NO_DEVICE, "the OpenCL loader, libOpenCL.so.1, is not installed");
    case BF_EXIT_WRONG_PROTOCOL:
        return BF_FAIL(how, BF_DEVICE_FAILED,
                       BF_HELPER_NAME " is from another version of binfold; restart this program");
    default:
        return BF_FAIL(how, BF_DEVICE_FAILED, "the OpenCL helper exited with status %d",
                       WEXITSTATUS(ending));
    }
}

BfStatus bf_process_end(pid_t process, BfError* how)
{
    int ending = 0;
    if (!bf_program_end(process, &ending)) {
        return BF_FAIL(how, BF_DEVICE_FAILED, "the OpenCL helper ended");
    }
    return describe(ending, how);
}
