// Lists the devices, opens and closes one, and builds its kernels.
#include "helpers/opencl/device.h"
#include "helpers/opencl/enqueue.h"
#include "helpers/opencl/staging.h"
#include "helpers/opencl/transform.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_GROUP_BITS 8U
#define LEAST_GROUP_BITS 6U // two passes of smaller groups would not reach BF_MAX_BLOCK
#define MAX_PLATFORMS 16U
#define MAX_TEXT 1024U

// Kernels index with 32 bits, and some drivers do so in bytes, with a sign.
#define LARGEST_BUFFER ((UINT64_C(1) << 31) - 4096)

// A GPU's compute unit hides the wait for memory behind this many work-items.
#define ITEMS_PER_UNIT 1024U

// Stages get seven eighths of the memory, less what the twiddles and a filter on its way in take.
// The rest is for the driver and the screen.
#define OWN_MEMORY (UINT64_C(8) << 20)

extern const char bf_opencl_source[]; // kernels/, joined at build time

// Some drivers pad their names with spaces.
static void copy_trimmed(char* target, size_t size, const char* text)
{
    text += strspn(text, " ");
    size_t length = strlen(text);
    while (length > 0 && text[length - 1] == ' ') {
        --length;
    }
    snprintf(target, size, "%.*s", (int)length, text);
}

static void device_text(cl_device_id id, cl_device_info what, char* target, size_t size)
{
    char text[MAX_TEXT] = "";
    const cl_int code = clGetDeviceInfo(id, what, sizeof text - 1, text, NULL);
    copy_trimmed(target, size, code == CL_SUCCESS ? text : "unknown");
}

static BfOpenclType type_of(cl_device_id id)
{
    cl_device_type type = 0;
    clGetDeviceInfo(id, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    switch (type & ~(cl_device_type)CL_DEVICE_TYPE_DEFAULT) {
    case CL_DEVICE_TYPE_GPU:
        return BF_OPENCL_GPU;
    case CL_DEVICE_TYPE_CPU:
        return BF_OPENCL_CPU;
    default:
        return BF_OPENCL_OTHER;
    }
}

static BfOpenclInfo describe(cl_platform_id platform, cl_device_id id, uint32_t index)
{
    cl_bool unified = CL_FALSE;
    clGetDeviceInfo(id, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof unified, &unified, NULL);
    BfOpenclInfo info = {.index = index, .type = type_of(id), .integrated = unified};
    clGetDeviceInfo(id, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof(cl_uint), &info.compute_units, NULL);
    clGetDeviceInfo(id, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof(cl_ulong), &info.memory, NULL);
    device_text(id, CL_DEVICE_NAME, info.name, sizeof info.name);
    device_text(id, CL_DRIVER_VERSION, info.driver, sizeof info.driver);

    char version[sizeof "OpenCL 1.1 "];
    device_text(id, CL_DEVICE_VERSION, version, sizeof version);
    info.is_too_old = strcmp(version, "OpenCL 1.0 ") == 0 || strcmp(version, "OpenCL 1.1 ") == 0;

    char text[MAX_TEXT] = "";
    const cl_int code = clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof text - 1, text, NULL);
    copy_trimmed(info.platform, sizeof info.platform, code == CL_SUCCESS ? text : "unknown");
    return info;
}

static void enumerate(BfOpenclList* list, cl_device_id ids[BF_OPENCL_MAX_DEVICES])
{
    memset(list, 0, sizeof *list);
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count) != CL_SUCCESS) {
        return;
    }
    for (cl_uint p = 0; p < platform_count && p < MAX_PLATFORMS; ++p) {
        const cl_uint room = BF_OPENCL_MAX_DEVICES - list->count;
        cl_uint count = 0;
        if (room == 0 || clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, room, ids + list->count,
                                        &count) != CL_SUCCESS) {
            continue;
        }
        for (cl_uint d = 0; d < count && d < room; ++d, ++list->count) {
            list->devices[list->count] = describe(platforms[p], ids[list->count], list->count);
        }
    }
}

void bf_opencl_list(BfOpenclList* list)
{
    cl_device_id ids[BF_OPENCL_MAX_DEVICES];
    enumerate(list, ids);
}

static BfStatus fail_with(BfClDevice* device, cl_int code, const char* doing, BfError* error)
{
    const BfCommands failed = {.device = device, .code = code, .doing = doing};
    return bf_commands_status(&failed, error);
}

static BfStatus fail_to_build(BfClDevice* device, BfError* error)
{
    size_t size = 0;
    clGetProgramBuildInfo(device->program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char* log = calloc(size + 1, 1);
    if (!log) {
        return BF_FAIL_MEMORY(error);
    }
    clGetProgramBuildInfo(device->program, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    const char* first_error = strstr(log, "error");
    const char* line = first_error ? first_error : log;
    bf_error_set(error, "%s could not compile the kernels: %.*s", device->info.name,
                 (int)strcspn(line, "\n"), line);
    free(log);
    return BF_DEVICE_FAILED;
}

static BfStatus build_program(BfClDevice* device, BfError* error)
{
    if (device->program) {
        clReleaseProgram(device->program);
    }
    const char* source = bf_opencl_source;
    cl_int code = CL_SUCCESS;
    device->program = clCreateProgramWithSource(device->context, 1, &source, NULL, &code);
    if (code == CL_SUCCESS) {
        // With -w, since some drivers print their warnings on our standard error.
        char options[96];
        snprintf(options, sizeof options, "-cl-std=CL1.2 -cl-denorms-are-zero -w -DGROUP_BITS=%u",
                 device->group_bits);
        code = clBuildProgram(device->program, 1, &device->id, options, NULL, NULL);
    }
    return code == CL_BUILD_PROGRAM_FAILURE ? fail_to_build(device, error)
                                            : fail_with(device, code, "compiling", error);
}

// A kernel that needs many registers may allow a smaller group than the device does. A limit that
// would leave no group at all is put to the self-test instead: Mesa 22.3 gives 32 for any kernel.
static BfStatus find_group_limit(BfClDevice* device, size_t* limit, BfError* error)
{
    BfCommands commands;
    bf_commands_init(&commands, device);
    for (size_t k = 0; k < BF_KERNEL_COUNT && commands.code == CL_SUCCESS; ++k) {
        size_t most = 0;
        const cl_int code = clGetKernelWorkGroupInfo(
            commands.kernels[k], device->id, CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most, NULL);
        bf_commands_check(&commands, code, "compiling");
        *limit = most < *limit && most >= 1U << LEAST_GROUP_BITS ? most : *limit;
    }
    const BfStatus status = bf_commands_status(&commands, error);
    bf_commands_destroy(&commands);
    return status;
}

static BfStatus build_for_largest_group(BfClDevice* device, BfError* error)
{
    size_t limit = 0;
    cl_ulong local_bytes = 0;
    clGetDeviceInfo(device->id, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof limit, &limit, NULL);
    clGetDeviceInfo(device->id, CL_DEVICE_LOCAL_MEM_SIZE, sizeof local_bytes, &local_bytes, NULL);

    for (uint32_t bits = MOST_GROUP_BITS; bits >= LEAST_GROUP_BITS; --bits) {
        const size_t group = (size_t)1 << bits;
        // Not all of local memory: a driver may keep arguments there.
        if (group > limit || group * BF_ITEM_POINTS * sizeof(cl_float2) >= local_bytes) {
            continue;
        }
        device->group_bits = bits;
        BfStatus status = build_program(device, error);
        status = status == BF_OK ? find_group_limit(device, &limit, error) : status;
        if (status != BF_OK || group <= limit) {
            return status;
        }
    }
    return BF_FAIL(error, BF_DEVICE_FAILED, "%s is too small: it cannot run work-groups of %u",
                   device->info.name, 1U << LEAST_GROUP_BITS);
}

static BfStatus make_context(BfClDevice* device, BfError* error)
{
    cl_platform_id platform = NULL;
    cl_ulong largest = 0;
    clGetDeviceInfo(device->id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    clGetDeviceInfo(device->id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof largest, &largest, NULL);
    const uint64_t memory = device->info.memory / 8 * 7;
    device->base.costs = (BfDeviceCosts){
        .width = device->info.compute_units * ITEMS_PER_UNIT,
        .is_integrated = device->info.integrated,
        .memory = memory > OWN_MEMORY ? memory - OWN_MEMORY : 1,
        .largest_buffer = largest < LARGEST_BUFFER ? largest : LARGEST_BUFFER,
    };

    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)platform, 0};
    cl_int code = CL_SUCCESS;
    device->context = clCreateContext(properties, 1, &device->id, NULL, NULL, &code);
    const cl_int opened = bf_dispatcher_init(&device->dispatcher, device->context, device->id);
    return fail_with(device, code == CL_SUCCESS ? opened : code, "starting", error);
}

static BfStatus upload_twiddles(BfClDevice* device, BfError* error)
{
    BfCommands commands;
    bf_commands_init(&commands, device);
    device->twiddles = bf_twiddles_new(&commands);
    bf_commands_finish(&commands);
    const BfStatus status = bf_commands_status(&commands, error);
    bf_commands_destroy(&commands);
    return status;
}

static BfStatus make_executor(BfDevice* device, const BfResponse* response, const BfStage* stage,
                              const BfSlots* slots, BfExecutor** executor, BfError* error)
{
    BfFeed feed;
    BfStatus status = bf_feed_init(&feed, response, stage, true, error);
    status =
        status == BF_OK ? bf_opencl_make_executor(device, &feed, slots, executor, error) : status;
    bf_pieces_destroy(&feed.pieces);
    return status;
}

BfStatus bf_opencl_open(uint32_t index, BfDevice** device, BfError* error)
{
    *device = NULL;
    BfOpenclList list;
    cl_device_id ids[BF_OPENCL_MAX_DEVICES] = {0};
    enumerate(&list, ids);
    if (index >= list.count) {
        return BF_FAIL(error, BF_NO_DEVICE, "there is no OpenCL device %u", index);
    }
    BfClDevice* self = calloc(1, sizeof *self);
    if (!self) {
        return BF_FAIL_MEMORY(error);
    }
    self->info = list.devices[index];
    self->id = ids[index];
    self->base.make_executor = make_executor;
    self->base.is_gpu = self->info.type == BF_OPENCL_GPU;
    snprintf(self->base.name, sizeof self->base.name, "%s", self->info.name);
    pthread_mutex_init(&self->slab_lock, NULL);

    BfStatus status = make_context(self, error);
    status = status == BF_OK ? build_for_largest_group(self, error) : status;
    status = status == BF_OK ? upload_twiddles(self, error) : status;
    if (status != BF_OK) {
        bf_opencl_close(&self->base);
        return status;
    }
    *device = &self->base;
    return BF_OK;
}

void bf_opencl_close(BfDevice* device)
{
    if (!device) {
        return;
    }
    BfClDevice* self = bf_cl_device(device);
    bf_spot_check_stop(self);
    bf_staging_close(self);
    bf_dispatcher_destroy(&self->dispatcher);
    pthread_mutex_destroy(&self->slab_lock);
    bf_buffer_free(self->twiddles);
    if (self->program) {
        clReleaseProgram(self->program);
    }
    if (self->context) {
        clReleaseContext(self->context);
    }
    free(self);
}

uint64_t bf_opencl_tend(BfDevice* device)
{
    return bf_dispatcher_tend(&bf_cl_device(device)->dispatcher);
}
