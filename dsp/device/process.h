// Starts and ends the helper program.
#pragma once

#include "dsp/base/status.h"

#include <sys/types.h>

// The helper gets the other end of `socket`, the host's standard error, and nothing else. The
// kernel kills it when the calling *thread* ends.
BfStatus bf_process_spawn(pid_t* process, int* socket, BfError* error);

// Kills it unless it has ended already, reaps it, and says how it ended. Returns BF_NO_DEVICE if
// it could not load OpenCL at all, and else BF_DEVICE_FAILED.
BfStatus bf_process_end(pid_t process, BfError* how);
