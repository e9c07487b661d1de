// The platform, the device and what is made on it: as much of OpenCL as binfold calls.
#include "tests/simulator/simulator.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define LARGE_BUFFER (8U << 20)
#define BANDWIDTH_OF_A_UNIT 20e9

// ISO C has no cast between pointers to data and to functions.
typedef union {
    void* address;
    void* (*find)(const char* name);
    clIcdGetPlatformIDsKHR_fn get_platforms;
    cl_api_clGetPlatformInfo get_info;
} Function;

Simulator simulator = {.lock = PTHREAD_MUTEX_INITIALIZER};
static cl_icd_dispatch table;
static Object only = {.dispatch = &table}; // the platform, the device and the context

void* object_new(void* real)
{
    Object* object = calloc(1, sizeof *object);
    if (!object) {
        abort();
    }
    object->dispatch = &table;
    object->real = real;
    return object;
}

static void* with_code(void* made, cl_int value, cl_int* code)
{
    if (code) {
        *code = value;
    }
    return made;
}

static cl_int answer(const void* fact, size_t length, size_t size, void* value, size_t* size_needed)
{
    if (value && size < length) {
        return CL_INVALID_VALUE;
    }
    if (value) {
        memcpy(value, fact, length);
    }
    if (size_needed) {
        *size_needed = length;
    }
    return CL_SUCCESS;
}

#define ANSWER(type, fact) answer(&(type){fact}, sizeof(type), size, value, size_needed)

static cl_int get_platform_info(cl_platform_id platform, cl_platform_info what, size_t size,
                                void* value, size_t* size_needed)
{
    (void)platform;
    const char* text = what == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd"
                       : what == CL_PLATFORM_VERSION  ? "OpenCL 1.2 simulated"
                                                      : "Simulator";
    return answer(text, strlen(text) + 1, size, value, size_needed);
}

static cl_int get_platforms(cl_uint room, cl_platform_id* platforms, cl_uint* count)
{
    if (room && platforms) {
        platforms[0] = (cl_platform_id)&only;
    }
    if (count) {
        *count = 1;
    }
    return CL_SUCCESS;
}

static cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint room,
                          cl_device_id* devices, cl_uint* count)
{
    (void)platform;
    return type & CL_DEVICE_TYPE_GPU ? get_platforms(room, (cl_platform_id*)devices, count)
                                     : CL_DEVICE_NOT_FOUND;
}

static cl_int get_device_info(cl_device_id device, cl_device_info what, size_t size, void* value,
                              size_t* size_needed)
{
    char text[64];
    switch (what) {
    case CL_DEVICE_NAME:
    case CL_DRIVER_VERSION:
        snprintf(text, sizeof text, "Simulated GPU, %g GB/s (modelled)", simulator.bandwidth / 1e9);
        return answer(text, strlen(text) + 1, size, value, size_needed);
    case CL_DEVICE_VERSION:
        snprintf(text, sizeof text, "OpenCL 1.%d Simulated", getenv("SIMULATED_GPU_OLD") ? 1 : 2);
        return answer(text, strlen(text) + 1, size, value, size_needed);
    case CL_DEVICE_TYPE:
        return ANSWER(cl_device_type, CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_PLATFORM:
        return ANSWER(cl_device_id, device);
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
        return ANSWER(cl_bool, CL_FALSE);
    case CL_DEVICE_MAX_COMPUTE_UNITS:
        return ANSWER(cl_uint, 1 + (cl_uint)(simulator.bandwidth / BANDWIDTH_OF_A_UNIT));
    case CL_DEVICE_GLOBAL_MEM_SIZE:
        return ANSWER(cl_ulong, simulator.memory);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
        return ANSWER(cl_ulong, simulator.memory / 4);
    case CL_DEVICE_LOCAL_MEM_SIZE:
        return ANSWER(cl_ulong, 32768);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
        return ANSWER(size_t, 256);
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_context create_context(const cl_context_properties* properties, cl_uint count,
                                 const cl_device_id* devices,
                                 void (*notify)(const char*, const void*, size_t, void*),
                                 void* user, cl_int* code)
{
    (void)properties, (void)count, (void)devices;
    void* library = dlopen(REAL_DRIVER, RTLD_LAZY);
    const Function finder = {library ? dlsym(library, "clGetExtensionFunctionAddress") : NULL};
    cl_platform_id platform = NULL;
    if (!finder.find ||
        (Function){finder.find("clIcdGetPlatformIDsKHR")}.get_platforms(1, &platform, NULL)) {
        return with_code(NULL, CL_DEVICE_NOT_AVAILABLE, code);
    }
    const cl_icd_dispatch* pocl = simulator.pocl = *(cl_icd_dispatch**)platform;
    pocl->clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &simulator.device, NULL);
    simulator.context = pocl->clCreateContext(NULL, 1, &simulator.device, notify, user, NULL);
    simulator.queue = pocl->clCreateCommandQueue(simulator.context, simulator.device, 0, code);
    return simulator.queue ? (cl_context)&only : NULL;
}

static cl_int release_context(cl_context context)
{
    (void)context;
    simulator.pocl->clReleaseCommandQueue(simulator.queue);
    return simulator.pocl->clReleaseContext(simulator.context);
}

static cl_command_queue create_queue(cl_context context, cl_device_id device,
                                     cl_command_queue_properties properties, cl_int* code)
{
    (void)context, (void)device, (void)properties;
    ++simulator.counts->queues;
    return with_code(object_new(NULL), CL_SUCCESS, code);
}

static cl_int release_queue(cl_command_queue queue)
{
    --simulator.counts->queues;
    free(queue);
    return CL_SUCCESS;
}

// Called with the lock.
static cl_int take_memory(Object* buffer)
{
    SimulatorCounts* counts = simulator.counts;
    if (buffer->size > simulator.memory / 4 || counts->bytes + buffer->size > simulator.memory) {
        ++counts->refusals;
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    }
    cl_int code = CL_SUCCESS;
    simulator.is_hollow |= simulator.may_be_hollow && buffer->size >= LARGE_BUFFER;
    if (!simulator.is_hollow) {
        buffer->real = simulator.pocl->clCreateBuffer(simulator.context, CL_MEM_READ_WRITE,
                                                      buffer->size, NULL, &code);
    }
    counts->bytes += code == CL_SUCCESS ? buffer->size : 0;
    if (counts->bytes > counts->peak_bytes) {
        counts->peak_bytes = counts->bytes;
    }
    return code;
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void* data,
                            cl_int* code)
{
    (void)context, (void)data;
    Object* buffer = object_new(NULL);
    buffer->size = size;
    buffer->is_pinned = flags & CL_MEM_ALLOC_HOST_PTR;
    cl_int result = CL_SUCCESS;
    if (buffer->is_pinned) {
        buffer->data = malloc(size);
        result = buffer->data ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
        simulator.counts->pinned += buffer->data != NULL;
    } else {
        pthread_mutex_lock(&simulator.lock);
        result = take_memory(buffer);
        pthread_mutex_unlock(&simulator.lock);
    }
    if (result != CL_SUCCESS) {
        free(buffer);
        buffer = NULL;
    }
    return with_code(buffer, result, code);
}

static cl_int release_buffer(cl_mem memory)
{
    Object* buffer = (Object*)memory;
    simulator.counts->pinned -= buffer->is_pinned;
    simulator.counts->bytes -= buffer->is_pinned ? 0 : buffer->size;
    if (buffer->real) {
        simulator.pocl->clReleaseMemObject(buffer->real);
    }
    free(buffer->data);
    free(buffer);
    return CL_SUCCESS;
}

static void* map_buffer(cl_command_queue queue, cl_mem memory, cl_bool blocks, cl_map_flags flags,
                        size_t offset, size_t size, cl_uint wait_count, const cl_event* waits,
                        cl_event* event, cl_int* code)
{
    (void)queue, (void)blocks, (void)flags, (void)size, (void)wait_count, (void)waits, (void)event;
    const Object* buffer = (Object*)memory;
    return buffer->is_pinned ? with_code((char*)buffer->data + offset, CL_SUCCESS, code)
                             : with_code(NULL, CL_MAP_FAILURE, code);
}

static cl_int unmap_buffer(cl_command_queue queue, cl_mem memory, void* data, cl_uint wait_count,
                           const cl_event* waits, cl_event* event)
{
    (void)memory, (void)data;
    return table.clEnqueueMarkerWithWaitList(queue, wait_count, waits, event);
}

static cl_program create_program(cl_context context, cl_uint count, const char** sources,
                                 const size_t* lengths, cl_int* code)
{
    (void)context;
    return object_new(simulator.pocl->clCreateProgramWithSource(simulator.context, count, sources,
                                                                lengths, code));
}

static cl_int build_program(cl_program program, cl_uint count, const cl_device_id* devices,
                            const char* options, void (*notify)(cl_program, void*), void* user)
{
    (void)count, (void)devices;
    return simulator.pocl->clBuildProgram(((Object*)program)->real, 1, &simulator.device, options,
                                          notify, user);
}

static cl_int get_build_info(cl_program program, cl_device_id device, cl_program_build_info what,
                             size_t size, void* value, size_t* size_needed)
{
    (void)device;
    return simulator.pocl->clGetProgramBuildInfo(((Object*)program)->real, simulator.device, what,
                                                 size, value, size_needed);
}

static cl_int release_program(cl_program program)
{
    simulator.pocl->clReleaseProgram(((Object*)program)->real);
    free(program);
    return CL_SUCCESS;
}

static cl_kernel create_kernel(cl_program program, const char* name, cl_int* code)
{
    Object* kernel =
        object_new(simulator.pocl->clCreateKernel(((Object*)program)->real, name, code));
    snprintf(kernel->name, sizeof kernel->name, "%s", name);
    return (cl_kernel)kernel;
}

static cl_int get_group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what,
                             size_t size, void* value, size_t* size_needed)
{
    (void)kernel, (void)device;
    return what == CL_KERNEL_WORK_GROUP_SIZE ? ANSWER(size_t, 256) : CL_INVALID_VALUE;
}

static cl_int release_kernel(cl_kernel kernel)
{
    simulator.pocl->clReleaseKernel(((Object*)kernel)->real);
    free(kernel);
    return CL_SUCCESS;
}

static double setting(const char* name, double otherwise)
{
    const char* text = getenv(name);
    return text ? strtod(text, NULL) : otherwise;
}

static SimulatorCounts* open_counts(void)
{
    static SimulatorCounts unseen;
    const char* path = getenv(SIMULATOR_COUNTS_VARIABLE);
    if (!path) {
        return &unseen;
    }
    const int file = open(path, O_RDWR | O_CLOEXEC);
    void* counts = mmap(NULL, sizeof unseen, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (counts == MAP_FAILED) {
        abort();
    }
    close(file);
    return counts;
}

static void start(void)
{
    simulator.bandwidth = setting("SIMULATED_GPU_GBPS", 280) * 1e9;
    simulator.memory = (uint64_t)(setting("SIMULATED_GPU_MEGABYTES", 8192) * (1 << 20));
    simulator.launch = setting("SIMULATED_GPU_LAUNCH_US", 5) * 1e-6;
    simulator.may_be_hollow = setting("SIMULATED_GPU_HOLLOW", 0) > 0;
    simulator.counts = open_counts();
    table = (cl_icd_dispatch){
        .clGetPlatformInfo = get_platform_info,
        .clGetDeviceIDs = get_devices,
        .clGetDeviceInfo = get_device_info,
        .clCreateContext = create_context,
        .clReleaseContext = release_context,
        .clCreateCommandQueue = create_queue,
        .clReleaseCommandQueue = release_queue,
        .clCreateBuffer = create_buffer,
        .clReleaseMemObject = release_buffer,
        .clEnqueueMapBuffer = map_buffer,
        .clEnqueueUnmapMemObject = unmap_buffer,
        .clCreateProgramWithSource = create_program,
        .clBuildProgram = build_program,
        .clGetProgramBuildInfo = get_build_info,
        .clReleaseProgram = release_program,
        .clCreateKernel = create_kernel,
        .clGetKernelWorkGroupInfo = get_group_info,
        .clReleaseKernel = release_kernel,
    };
    add_commands(&table);
}

__attribute__((visibility("default"))) void* clGetExtensionFunctionAddress(const char* name)
{
    if (!simulator.counts) {
        start();
    }
    if (strcmp(name, "clGetPlatformInfo") == 0) {
        return (Function){.get_info = get_platform_info}.address;
    }
    return strcmp(name, "clIcdGetPlatformIDsKHR") == 0
               ? (Function){.get_platforms = get_platforms}.address
               : NULL;
}
