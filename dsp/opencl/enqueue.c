#include "dsp/opencl/enqueue.h"

#include "dsp/base/memory.h"

#include <stdlib.h>
#include <string.h>

static const char* const kernel_names[BF_KERNEL_COUNT] = {
    [BF_KERNEL_FORWARD] = "forward",
    [BF_KERNEL_INVERSE] = "inverse",
    [BF_KERNEL_MULTIPLY_STEP] = "multiply_step",
    [BF_KERNEL_MULTIPLY_STEPS] = "multiply_steps",
    [BF_KERNEL_OVERLAP_ADD] = "overlap_add",
    [BF_KERNEL_FADE] = "fade",
    [BF_KERNEL_CLEAR] = "clear",
    [BF_KERNEL_COPY] = "copy",
};

void bf_commands_init(BfCommands* commands, BfClDevice* device)
{
    cl_int code = CL_SUCCESS;
    *commands = (BfCommands){.device = device};
    commands->own_queue = clCreateCommandQueue(device->context, device->id, 0, &code);
    commands->queue = commands->own_queue;
    bf_commands_check(commands, code, "making a queue");
    for (size_t k = 0; k < BF_KERNEL_COUNT && commands->code == CL_SUCCESS; ++k) {
        commands->kernels[k] = clCreateKernel(device->program, kernel_names[k], &code);
        bf_commands_check(commands, code, "making a kernel");
    }
}

void bf_commands_destroy(BfCommands* commands)
{
    if (commands->own_queue) {
        clFinish(commands->own_queue);
        clReleaseCommandQueue(commands->own_queue);
    }
    for (size_t k = 0; k < BF_KERNEL_COUNT; ++k) {
        if (commands->kernels[k]) {
            clReleaseKernel(commands->kernels[k]);
        }
    }
}

bool bf_commands_check(BfCommands* commands, cl_int code, const char* doing)
{
    if (commands->code == CL_SUCCESS) {
        commands->code = code;
        commands->doing = doing;
    }
    return commands->code == CL_SUCCESS;
}

static const char* meaning_of(cl_int code)
{
    switch (code) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
        return "is out of memory";
    case CL_OUT_OF_HOST_MEMORY:
        return "ran out of the computer's memory";
    case CL_OUT_OF_RESOURCES:
        return "ran out of resources";
    case CL_INVALID_BUFFER_SIZE:
        return "cannot hold a buffer that large";
    case CL_DEVICE_NOT_AVAILABLE:
        return "is not available";
    case CL_COMPILER_NOT_AVAILABLE:
        return "has no compiler";
    default:
        return "failed";
    }
}

BfStatus bf_commands_status(const BfCommands* commands, BfError* error)
{
    if (commands->code == CL_SUCCESS) {
        return BF_OK;
    }
    return BF_FAIL(error, BF_DEVICE_FAILED, "%s %s (OpenCL error %d while %s)",
                   commands->device->info.name, meaning_of(commands->code), commands->code,
                   commands->doing);
}

cl_mem bf_commands_buffer(BfCommands* commands, uint64_t bytes, const void* data)
{
    static const char doing[] = "allocating memory";
    cl_int code = bytes > commands->device->largest_buffer ? CL_INVALID_BUFFER_SIZE : CL_SUCCESS;
    if (!bf_commands_check(commands, code, doing)) {
        return NULL;
    }
    cl_mem buffer =
        clCreateBuffer(commands->device->context, CL_MEM_READ_WRITE, (size_t)bytes, NULL, &code);
    if (!bf_commands_check(commands, code, doing)) {
        return NULL;
    }
    if (data) {
        bf_commands_write(commands, buffer, (size_t)bytes, data);
    } else {
        const cl_uint count = (cl_uint)(bytes / sizeof(cl_float4));
        const BfArgument arguments[] = {BF_BUFFER_ARGUMENT(buffer), BF_VALUE_ARGUMENT(count), {0}};
        bf_commands_launch(commands, BF_KERNEL_CLEAR, count, 1, arguments);
    }
    return buffer;
}

void bf_buffer_free(cl_mem buffer)
{
    if (buffer) {
        clReleaseMemObject(buffer);
    }
}

BfStaging bf_commands_staging(BfCommands* commands, size_t floats)
{
    if (commands->code != CL_SUCCESS) {
        return (BfStaging){0};
    }
    const size_t bytes = floats * sizeof(float);
    cl_mem pinned = clCreateBuffer(commands->device->context,
                                   CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, NULL, NULL);
    float* data =
        pinned ? clEnqueueMapBuffer(commands->own_queue, pinned, CL_TRUE,
                                    CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, NULL)
               : NULL;
    if (data) {
        memset(data, 0, bytes);
        return (BfStaging){data, pinned};
    }
    bf_buffer_free(pinned);
    data = bf_floats_new(floats);
    bf_commands_check(commands, data ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, "allocating memory");
    return (BfStaging){data, NULL};
}

void bf_commands_free_staging(BfCommands* commands, BfStaging staging)
{
    if (staging.pinned) {
        clEnqueueUnmapMemObject(commands->own_queue, staging.pinned, staging.data, 0, NULL, NULL);
        clFinish(commands->own_queue);
        clReleaseMemObject(staging.pinned);
    } else {
        free(staging.data);
    }
}

void bf_commands_write(BfCommands* commands, cl_mem buffer, size_t bytes, const void* data)
{
    if (commands->code == CL_SUCCESS) {
        const cl_int code =
            clEnqueueWriteBuffer(commands->queue, buffer, CL_TRUE, 0, bytes, data, 0, NULL, NULL);
        bf_commands_check(commands, code, "sending data");
    }
}

void bf_commands_read(BfCommands* commands, cl_mem buffer, size_t bytes, void* data)
{
    if (commands->code == CL_SUCCESS) {
        const cl_int code =
            clEnqueueReadBuffer(commands->queue, buffer, CL_TRUE, 0, bytes, data, 0, NULL, NULL);
        bf_commands_check(commands, code, "fetching data");
    }
}

void bf_commands_launch(BfCommands* commands, BfKernel kernel, size_t items, size_t rows,
                        const BfArgument* arguments)
{
    static const char doing[] = "starting a kernel";
    for (cl_uint a = 0; arguments[a].size > 0 && commands->code == CL_SUCCESS; ++a) {
        const cl_int code =
            clSetKernelArg(commands->kernels[kernel], a, arguments[a].size, arguments[a].value);
        bf_commands_check(commands, code, doing);
    }
    if (commands->code == CL_SUCCESS) {
        const size_t group[] = {(size_t)1 << commands->device->group_bits, 1};
        const size_t total[] = {(items + group[0] - 1) / group[0] * group[0], rows};
        const cl_int code = clEnqueueNDRangeKernel(commands->queue, commands->kernels[kernel], 2,
                                                   NULL, total, group, 0, NULL, NULL);
        bf_commands_check(commands, code, doing);
    }
}

bool bf_commands_finish(BfCommands* commands)
{
    return commands->code == CL_SUCCESS &&
           bf_commands_check(commands, clFinish(commands->queue), "working");
}
