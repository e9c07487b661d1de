// Runs one job of a dense matrix, for test_traffic.py to count under Oclgrind. Oclgrind prints each
// launch, and this prints each transfer, which the linker sends through the wrappers below.
//   one_job CHANNELS BLOCK PARTITIONS STEPS

#include "helpers/opencl/device.h"
#include "helpers/opencl/probe.h"

#include <stdio.h>
#include <stdlib.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap chooses these names
__typeof__(clEnqueueWriteBuffer) __real_clEnqueueWriteBuffer, __wrap_clEnqueueWriteBuffer;
__typeof__(clEnqueueReadBuffer) __real_clEnqueueReadBuffer, __wrap_clEnqueueReadBuffer;

cl_int __wrap_clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                   size_t offset, size_t size, const void* data, cl_uint waits,
                                   const cl_event* wait_list, cl_event* event)
{
    printf("upload %zu\n", size);
    return __real_clEnqueueWriteBuffer(queue, buffer, blocking, offset, size, data, waits,
                                       wait_list, event);
}

cl_int __wrap_clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                  size_t offset, size_t size, void* data, cl_uint waits,
                                  const cl_event* wait_list, cl_event* event)
{
    printf("download %zu\n", size);
    return __real_clEnqueueReadBuffer(queue, buffer, blocking, offset, size, data, waits, wait_list,
                                      event);
}
// NOLINTEND(bugprone-reserved-identifier)

int main(int argc, char** argv)
{
    if (argc != 5) {
        return 2;
    }
    uint32_t numbers[4];
    for (int n = 0; n < 4; ++n) {
        numbers[n] = (uint32_t)strtoul(argv[n + 1], NULL, 10);
    }
    const BfNoiseShape shape = {numbers[0], numbers[0], true, numbers[1] * numbers[2]};
    BfDevice* device = NULL;
    BfProbe probe = {0};
    BfError error;
    BfStatus status = bf_opencl_open(0, &device, &error);
    if (status == BF_OK) {
        status = bf_probe_init(&probe, device, shape, numbers[1], numbers[3], 1, &error);
    }
    if (status == BF_OK) {
        puts("the job");
        status = bf_probe_run(&probe, &error);
    }
    if (status != BF_OK) {
        fprintf(stderr, "%s\n", error.message);
    }
    bf_probe_destroy(&probe);
    bf_opencl_close(device);
    return status != BF_OK;
}
