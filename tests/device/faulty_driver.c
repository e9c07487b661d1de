// An OpenCL driver for the ICD loader. It wraps PoCL, calls itself a GPU, and misbehaves as the
// control file says:
//
//   abort-in-probe, hang-in-probe   when it is asked for its platforms
//   lazy                            no work starts until its queue is flushed
//   drowsy                          a wait for a queue ends 2 ms late, as on a busy machine
//   stall                           work is accepted and never starts
//   hang, abort, lost               a kernel launch blocks, aborts, or returns an error
//   idle                            kernels are accepted and do nothing
//   no-memory                       a new buffer is granted, and fails at its first use
//   wrong, nan                      one sample of each download is 0.001, or NaN
#define CL_TARGET_OPENCL_VERSION 120
#include "tests/device/control.h"

#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

enum {
    MOST_GATES = 64
};

// Holds back a queue's work.
typedef struct {
    cl_command_queue queue;
    cl_event event;
    bool opens_on_flush;
} Gate;

static Control* control;
static cl_icd_dispatch real;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Gate gates[MOST_GATES];
static _Atomic(cl_mem) doomed;           // the newest buffer, under the fault
static _Atomic(cl_kernel) doomed_kernel; // was given that buffer under the fault

static Gate* find_gate(cl_command_queue queue)
{
    for (size_t g = 0; g < MOST_GATES; ++g) {
        if (gates[g].queue == queue) {
            return &gates[g];
        }
    }
    return NULL;
}

static void close_gate(cl_command_queue queue)
{
    const bool lazy = control_says(control, "lazy");
    pthread_mutex_lock(&lock);
    Gate* gate = find_gate(queue) ? NULL : find_gate(NULL);
    if (gate && (lazy || control_says(control, "stall"))) {
        cl_context context = NULL;
        real.clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
        *gate = (Gate){queue, real.clCreateUserEvent(context, NULL), lazy};
        real.clEnqueueBarrierWithWaitList(queue, 1, &gate->event, NULL);
    }
    pthread_mutex_unlock(&lock);
}

static void open_gate(cl_command_queue queue)
{
    pthread_mutex_lock(&lock);
    Gate* gate = queue ? find_gate(queue) : NULL;
    if (gate && gate->opens_on_flush) {
        ++control->flushes;
        real.clSetUserEventStatus(gate->event, CL_COMPLETE);
        real.clReleaseEvent(gate->event);
        *gate = (Gate){0};
    }
    pthread_mutex_unlock(&lock);
}

// A call that blocks flushes its queue.
static void before_transfer(cl_command_queue queue, cl_bool blocking)
{
    (blocking ? open_gate : close_gate)(queue);
}

static bool fails_now(cl_mem buffer)
{
    return buffer && buffer == doomed && control_says(control, "no-memory");
}

static cl_int flush(cl_command_queue queue)
{
    open_gate(queue);
    return real.clFlush(queue);
}

static cl_int finish(cl_command_queue queue)
{
    open_gate(queue);
    if (control_says(control, "drowsy")) {
        usleep(2000);
    }
    return real.clFinish(queue);
}

static cl_int wait_for_events(cl_uint count, const cl_event* events)
{
    for (cl_uint e = 0; e < count; ++e) {
        cl_command_queue queue = NULL;
        real.clGetEventInfo(events[e], CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &queue,
                            NULL);
        open_gate(queue);
    }
    return real.clWaitForEvents(count, events);
}

static cl_int get_device_info(cl_device_id device, cl_device_info what, size_t size, void* value,
                              size_t* size_needed)
{
    const cl_int code = real.clGetDeviceInfo(device, what, size, value, size_needed);
    if (code == CL_SUCCESS && what == CL_DEVICE_TYPE && value) {
        *(cl_device_type*)value = CL_DEVICE_TYPE_GPU;
    }
    return code;
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void* data,
                            cl_int* code)
{
    cl_mem buffer = real.clCreateBuffer(context, flags, size, data, code);
    doomed = control_says(control, "no-memory") ? buffer : NULL;
    return buffer;
}

static cl_int fill_buffer(cl_command_queue queue, cl_mem buffer, const void* pattern,
                          size_t pattern_size, size_t offset, size_t size, cl_uint wait_count,
                          const cl_event* waits, cl_event* event)
{
    close_gate(queue);
    return fails_now(buffer) ? CL_MEM_OBJECT_ALLOCATION_FAILURE
                             : real.clEnqueueFillBuffer(queue, buffer, pattern, pattern_size,
                                                        offset, size, wait_count, waits, event);
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, const void* data, cl_uint wait_count, const cl_event* waits,
                           cl_event* event)
{
    before_transfer(queue, blocking);
    return fails_now(buffer) ? CL_MEM_OBJECT_ALLOCATION_FAILURE
                             : real.clEnqueueWriteBuffer(queue, buffer, blocking, offset, size,
                                                         data, wait_count, waits, event);
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                          size_t size, void* data, cl_uint wait_count, const cl_event* waits,
                          cl_event* event)
{
    before_transfer(queue, blocking);
    if (control_says(control, "wrong") || control_says(control, "nan")) {
        const float sample = control_says(control, "nan") ? NAN : 0.001F;
        real.clEnqueueFillBuffer(queue, buffer, &sample, sizeof sample, offset, sizeof sample,
                                 wait_count, waits, NULL);
    }
    return real.clEnqueueReadBuffer(queue, buffer, blocking, offset, size, data, wait_count, waits,
                                    event);
}

static void* map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                        size_t offset, size_t size, cl_uint wait_count, const cl_event* waits,
                        cl_event* event, cl_int* code)
{
    before_transfer(queue, blocking);
    return real.clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, size, wait_count, waits,
                                   event, code);
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void* value)
{
    if (value && size == sizeof(cl_mem) && fails_now(*(const cl_mem*)value)) {
        doomed_kernel = kernel;
    }
    return real.clSetKernelArg(kernel, index, size, value);
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t* offset, const size_t* total, const size_t* group,
                     cl_uint wait_count, const cl_event* waits, cl_event* event)
{
    control_abort_on(control, "abort");
    control_hang_on(control, "hang");
    close_gate(queue);
    if (kernel == doomed_kernel && control_says(control, "no-memory")) {
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    }
    if (control_says(control, "idle")) {
        return CL_SUCCESS;
    }
    return control_says(control, "lost")
               ? CL_OUT_OF_RESOURCES
               : real.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, total, group,
                                             wait_count, waits, event);
}

// Every object of a driver starts with a pointer to its one table, so changing that wraps them all.
static void wrap(cl_icd_dispatch* table)
{
    const size_t into_page = (uintptr_t)table % (size_t)sysconf(_SC_PAGESIZE);
    mprotect((char*)table - into_page, into_page + sizeof *table, PROT_READ | PROT_WRITE);
    real = *table;
    table->clFlush = flush;
    table->clFinish = finish;
    table->clWaitForEvents = wait_for_events;
    table->clGetDeviceInfo = get_device_info;
    table->clCreateBuffer = create_buffer;
    table->clEnqueueFillBuffer = fill_buffer;
    table->clEnqueueWriteBuffer = write_buffer;
    table->clEnqueueReadBuffer = read_buffer;
    table->clEnqueueMapBuffer = map_buffer;
    table->clSetKernelArg = set_argument;
    table->clEnqueueNDRangeKernel = launch;
}

// ISO C has no cast between pointers to data and to functions.
typedef union {
    void* address;
    void* (*find)(const char* name);
    clIcdGetPlatformIDsKHR_fn get_platforms;
} Function;

static Function find_real(const char* name)
{
    void* library = dlopen(REAL_DRIVER, RTLD_LAZY);
    const Function finder = {library ? dlsym(library, "clGetExtensionFunctionAddress") : NULL};
    if (!finder.find) {
        abort();
    }
    return (Function){finder.find(name)};
}

static cl_int get_platforms(cl_uint room, cl_platform_id* platforms, cl_uint* count)
{
    const clIcdGetPlatformIDsKHR_fn get = find_real("clIcdGetPlatformIDsKHR").get_platforms;
    const cl_int code = get ? get(room, platforms, count) : CL_PLATFORM_NOT_FOUND_KHR;
    if (code == CL_SUCCESS && platforms && !real.clFlush) {
        wrap(*(cl_icd_dispatch**)platforms[0]);
    }
    return code;
}

EXPORT void* clGetExtensionFunctionAddress(const char* name)
{
    if (!control) {
        control = control_open();
        ++control->probes;
        control_abort_on(control, "abort-in-probe");
        control_hang_on(control, "hang-in-probe");
    }
    return strcmp(name, "clIcdGetPlatformIDsKHR") == 0
               ? (Function){.get_platforms = get_platforms}.address
               : find_real(name).address;
}
