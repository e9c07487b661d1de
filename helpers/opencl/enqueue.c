#include "helpers/opencl/enqueue.h"

// float4s that one launch clears: too few to hold up a stage that is playing.
#define CLEAR_ITEMS (1U << 18)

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
    *commands = (BfCommands){.device = device, .queue = device->dispatcher.setup};
    for (size_t k = 0; k < BF_KERNEL_COUNT && commands->code == CL_SUCCESS; ++k) {
        commands->kernels[k] = clCreateKernel(device->program, kernel_names[k], &code);
        bf_commands_check(commands, code, "making a kernel");
    }
}

void bf_commands_destroy(BfCommands* commands)
{
    clFinish(commands->device->dispatcher.setup);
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

cl_mem bf_commands_unset_buffer(BfCommands* commands, uint64_t bytes)
{
    static const char doing[] = "allocating memory";
    const BfClDevice* device = commands->device;
    cl_int code = bytes > device->base.costs.largest_buffer ? CL_INVALID_BUFFER_SIZE : CL_SUCCESS;
    if (!bf_commands_check(commands, code, doing)) {
        return NULL;
    }
    cl_mem buffer = clCreateBuffer(device->context, CL_MEM_READ_WRITE, (size_t)bytes, NULL, &code);
    return bf_commands_check(commands, code, doing) ? buffer : NULL;
}

cl_mem bf_commands_buffer(BfCommands* commands, uint64_t bytes, const void* data)
{
    cl_mem buffer = bf_commands_unset_buffer(commands, bytes);
    if (data) {
        bf_commands_write(commands, buffer, (size_t)bytes, data);
        return buffer;
    }
    const cl_uint all = (cl_uint)(bytes / sizeof(cl_float4));
    for (cl_uint first = 0; first < all && bf_commands_finish(commands); first += CLEAR_ITEMS) {
        const cl_uint count = all - first < CLEAR_ITEMS ? all - first : CLEAR_ITEMS;
        const BfArgument arguments[] = {
            BF_BUFFER_ARGUMENT(buffer), BF_VALUE_ARGUMENT(first), BF_VALUE_ARGUMENT(count), {0}};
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
