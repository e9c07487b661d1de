// OpenCL calls that remember the first failure and do nothing after it, so that a caller can write
// a whole sequence and check once.
#pragma once

#include "helpers/opencl/device.h"

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    BF_KERNEL_FORWARD,
    BF_KERNEL_INVERSE,
    BF_KERNEL_MULTIPLY_STEP,
    BF_KERNEL_MULTIPLY_STEPS,
    BF_KERNEL_OVERLAP_ADD,
    BF_KERNEL_FADE,
    BF_KERNEL_CLEAR,
    BF_KERNEL_COPY,
    BF_KERNEL_COUNT,
} BfKernel;

// For one thread at a time: a kernel object holds its arguments, so each of these has its own.
typedef struct {
    BfClDevice* device;
    cl_command_queue queue; // where commands go: at first, the dispatcher's `setup`
    cl_kernel kernels[BF_KERNEL_COUNT];
    cl_int code;       // of the first failure
    const char* doing; // what that was: "allocating memory"
} BfCommands;

typedef struct {
    size_t size;
    const void* value;
} BfArgument;

#define BF_BUFFER_ARGUMENT(buffer) ((BfArgument){sizeof(cl_mem), &(buffer)})
#define BF_VALUE_ARGUMENT(value) ((BfArgument){sizeof(value), &(value)})

void bf_commands_init(BfCommands* commands, BfClDevice* device);

// Waits for all that has been set up.
void bf_commands_destroy(BfCommands* commands);

// Notes the result of a call. True while nothing has failed.
bool bf_commands_check(BfCommands* commands, cl_int code, const char* doing);

BfStatus bf_commands_status(const BfCommands* commands, BfError* error);

// A buffer with a copy of `data`; or if that is null, with whole float4s of zeros. Either way it
// is written, because drivers allocate at first use. Release it with bf_buffer_free(), also after a
// failure.
cl_mem bf_commands_buffer(BfCommands* commands, uint64_t bytes, const void* data);
// The same, for a caller that will write all of it at once.
cl_mem bf_commands_unset_buffer(BfCommands* commands, uint64_t bytes);
void bf_buffer_free(cl_mem buffer);

// These two return when the data has been copied.
void bf_commands_write(BfCommands* commands, cl_mem buffer, size_t bytes, const void* data);
void bf_commands_read(BfCommands* commands, cl_mem buffer, size_t bytes, void* data);

// Runs `rows` rows of at least `items` work-items, in whole groups. `arguments` ends with one of
// size 0.
void bf_commands_launch(BfCommands* commands, BfKernel kernel, size_t items, size_t rows,
                        const BfArgument* arguments);

// Waits in the driver, which may spin. True while nothing has failed.
bool bf_commands_finish(BfCommands* commands);
