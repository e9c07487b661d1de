// What goes through a queue. The arithmetic is done at once, and the events keep the model's time.
#include "dsp/base/clock.h"
#include "tests/simulator/simulator.h"

#include <stdlib.h>
#include <string.h>

// A hollow device still passes the spot check: after a small upload that it has seen before, it
// gives the download that followed then.
enum {
    MEMORIES = 8,
    MEMORY_BYTES = 4096,
};

typedef struct {
    uint64_t upload; // a hash
    unsigned char download[MEMORY_BYTES];
} Memory;

static Memory memories[MEMORIES];
static size_t remembered;
static uint64_t last_upload;

static uint64_t hash(const unsigned char* bytes, size_t size)
{
    uint64_t value = size;
    for (size_t b = 0; b < size; ++b) {
        value = value * 1000003 + bytes[b];
    }
    return value;
}

static void sleep_until(uint64_t time)
{
    const struct timespec until = bf_timespec(time);
    while (bf_now() < time) {
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
    }
}

// Puts a command after all others, and releases the lock.
static cl_int book(double seconds, bool blocks, cl_event* event)
{
    const uint64_t launched = bf_now() + (uint64_t)(simulator.launch * (double)BF_SECOND);
    const uint64_t length = (uint64_t)((simulator.launch + seconds) * (double)BF_SECOND);
    const uint64_t done = simulator.busy_until =
        (launched > simulator.busy_until ? launched : simulator.busy_until) + length;
    ++simulator.counts->commands;
    if (length > simulator.counts->longest_command) {
        simulator.counts->longest_command = length;
    }
    pthread_mutex_unlock(&simulator.lock);
    while (bf_now() < launched) {
    }
    if (event) {
        Object* made = object_new(NULL);
        made->done = done;
        *event = (cl_event)made;
    }
    if (blocks) {
        sleep_until(done);
    }
    return CL_SUCCESS;
}

static cl_int write_buffer(cl_command_queue queue, cl_mem memory, cl_bool blocks, size_t offset,
                           size_t size, const void* data, cl_uint wait_count, const cl_event* waits,
                           cl_event* event)
{
    (void)queue, (void)wait_count, (void)waits;
    Object* buffer = (Object*)memory;
    if (offset + size > buffer->size) {
        return CL_INVALID_VALUE;
    }
    if (blocks && size == buffer->size) {
        buffer->data = buffer->data ? buffer->data : malloc(size);
        if (!buffer->data) {
            return CL_OUT_OF_HOST_MEMORY;
        }
        memcpy(buffer->data, data, size);
        buffer->reads = 0;
    }
    pthread_mutex_lock(&simulator.lock);
    if (buffer->real && size <= MEMORY_BYTES) {
        last_upload = hash(data, size);
    }
    if (!simulator.is_hollow) {
        simulator.pocl->clEnqueueWriteBuffer(simulator.queue, buffer->real, CL_TRUE, offset, size,
                                             data, 0, NULL, NULL);
    }
    return book(transfer_seconds(size), blocks, event);
}

static void remember_or_recall(void* data, size_t size)
{
    if (!simulator.is_hollow) {
        Memory* memory = &memories[remembered++ % MEMORIES];
        memory->upload = last_upload;
        memcpy(memory->download, data, size);
    }
    for (size_t m = 0; simulator.is_hollow && m < MEMORIES; ++m) {
        if (memories[m].upload == last_upload) {
            memcpy(data, memories[m].download, size);
        }
    }
}

static cl_int read_buffer(cl_command_queue queue, cl_mem memory, cl_bool blocks, size_t offset,
                          size_t size, void* data, cl_uint wait_count, const cl_event* waits,
                          cl_event* event)
{
    (void)queue, (void)wait_count, (void)waits;
    const Object* buffer = (Object*)memory;
    if (offset + size > buffer->size) {
        return CL_INVALID_VALUE;
    }
    pthread_mutex_lock(&simulator.lock);
    if (!simulator.is_hollow) {
        simulator.pocl->clEnqueueReadBuffer(simulator.queue, buffer->real, CL_TRUE, offset, size,
                                            data, 0, NULL, NULL);
    }
    if (buffer->real && size <= MEMORY_BYTES) {
        remember_or_recall(data, size);
    }
    return book(transfer_seconds(size), blocks, event);
}

static cl_int set_argument(cl_kernel handle, cl_uint index, size_t size, const void* value)
{
    Object* kernel = (Object*)handle;
    if (index >= MOST_ARGUMENTS || size > ARGUMENT_BYTES) {
        return CL_INVALID_ARG_INDEX;
    }
    kernel->sizes[index] = size;
    memcpy(kernel->arguments[index], value, size);
    return CL_SUCCESS;
}

// No argument but a buffer is as large as a pointer.
static cl_int compute(const Object* kernel, const size_t* total, const size_t* group)
{
    for (cl_uint a = 0; a < MOST_ARGUMENTS && kernel->sizes[a]; ++a) {
        const void* value = kernel->arguments[a];
        if (kernel->sizes[a] == sizeof(cl_mem)) {
            value = &(*(Object* const*)value)->real;
        }
        simulator.pocl->clSetKernelArg(kernel->real, a, kernel->sizes[a], value);
    }
    return simulator.pocl->clEnqueueNDRangeKernel(simulator.queue, kernel->real, 2, NULL, total,
                                                  group, 0, NULL, NULL);
}

static cl_int launch(cl_command_queue queue, cl_kernel handle, cl_uint dimensions,
                     const size_t* offset, const size_t* total, const size_t* group,
                     cl_uint wait_count, const cl_event* waits, cl_event* event)
{
    (void)queue, (void)wait_count, (void)waits;
    if (dimensions != 2 || offset) {
        return CL_INVALID_WORK_DIMENSION;
    }
    const Object* kernel = (Object*)handle;
    pthread_mutex_lock(&simulator.lock);
    const cl_int code = simulator.is_hollow ? CL_SUCCESS : compute(kernel, total, group);
    book(kernel_seconds(kernel, total[0], total[1]), false, event);
    return code;
}

static cl_int mark(cl_command_queue queue, cl_uint wait_count, const cl_event* waits,
                   cl_event* event)
{
    (void)queue, (void)wait_count, (void)waits;
    if (event) {
        Object* made = object_new(NULL);
        pthread_mutex_lock(&simulator.lock);
        made->done = simulator.busy_until;
        pthread_mutex_unlock(&simulator.lock);
        *event = (cl_event)made;
    }
    return CL_SUCCESS;
}

static cl_int flush(cl_command_queue queue)
{
    (void)queue;
    return CL_SUCCESS;
}

static cl_int finish(cl_command_queue queue)
{
    (void)queue;
    pthread_mutex_lock(&simulator.lock);
    const uint64_t done = simulator.busy_until;
    pthread_mutex_unlock(&simulator.lock);
    sleep_until(done);
    return CL_SUCCESS;
}

static cl_int wait_for_events(cl_uint count, const cl_event* events)
{
    for (cl_uint e = 0; e < count; ++e) {
        sleep_until(((const Object*)events[e])->done);
    }
    return CL_SUCCESS;
}

static cl_int get_event_info(cl_event event, cl_event_info what, size_t size, void* value,
                             size_t* size_needed)
{
    (void)size_needed;
    if (what != CL_EVENT_COMMAND_EXECUTION_STATUS || size != sizeof(cl_int)) {
        return CL_INVALID_VALUE;
    }
    *(cl_int*)value = bf_now() < ((const Object*)event)->done ? CL_RUNNING : CL_COMPLETE;
    return CL_SUCCESS;
}

static cl_int release_event(cl_event event)
{
    free(event);
    return CL_SUCCESS;
}

void add_commands(cl_icd_dispatch* table)
{
    table->clEnqueueWriteBuffer = write_buffer;
    table->clEnqueueReadBuffer = read_buffer;
    table->clSetKernelArg = set_argument;
    table->clEnqueueNDRangeKernel = launch;
    table->clEnqueueMarkerWithWaitList = mark;
    table->clEnqueueBarrierWithWaitList = mark;
    table->clFlush = flush;
    table->clFinish = finish;
    table->clWaitForEvents = wait_for_events;
    table->clGetEventInfo = get_event_info;
    table->clReleaseEvent = release_event;
}
