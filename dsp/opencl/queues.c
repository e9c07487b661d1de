#include "dsp/opencl/queues.h"

#include <string.h>

#define MAX_QUEUES 3U

// The distinct queues, in the order that a job passes through them.
static size_t queues_of(const BfQueues* queues, cl_command_queue distinct[MAX_QUEUES])
{
    distinct[0] = queues->upload;
    distinct[1] = queues->compute;
    distinct[2] = queues->download;
    return queues->upload == queues->compute ? 1 : MAX_QUEUES;
}

static void close_queues(BfQueues* queues)
{
    cl_command_queue distinct[MAX_QUEUES];
    const size_t count = queues_of(queues, distinct);
    for (size_t q = 0; q < count; ++q) {
        if (distinct[q]) {
            clReleaseCommandQueue(distinct[q]);
        }
    }
    queues->upload = queues->compute = queues->download = NULL;
}

static cl_int open_queues(BfQueues* queues, cl_context context, cl_device_id device,
                          bool overlapped)
{
    cl_int code = CL_SUCCESS;
    queues->upload = queues->compute = queues->download =
        clCreateCommandQueue(context, device, 0, &code);
    if (overlapped && code == CL_SUCCESS) {
        queues->compute = clCreateCommandQueue(context, device, 0, &code);
        queues->download =
            code == CL_SUCCESS ? clCreateCommandQueue(context, device, 0, &code) : NULL;
    }
    // A driver may put off making a queue until its first command.
    code = code == CL_SUCCESS ? bf_queues_drain(queues) : code;
    if (code != CL_SUCCESS) {
        close_queues(queues);
    }
    return code;
}

void bf_queue_pool_init(BfQueuePool* pool)
{
    memset(pool, 0, sizeof *pool);
    pthread_mutex_init(&pool->opening, NULL);
}

void bf_queue_pool_destroy(BfQueuePool* pool)
{
    for (size_t bits = 0; bits < BF_SPAN_BITS; ++bits) {
        close_queues(&pool->sets[bits][false]);
        close_queues(&pool->sets[bits][true]);
    }
    pthread_mutex_destroy(&pool->opening);
}

cl_int bf_queue_pool_get(BfQueuePool* pool, cl_context context, cl_device_id device, uint32_t span,
                         bool overlapped, BfQueues** queues)
{
    BfQueues* found = &pool->sets[31 - __builtin_clz(span)][overlapped];
    pthread_mutex_lock(&pool->opening);
    const cl_int code =
        found->compute ? CL_SUCCESS : open_queues(found, context, device, overlapped);
    pthread_mutex_unlock(&pool->opening);
    *queues = code == CL_SUCCESS ? found : NULL;
    return code;
}

cl_int bf_queue_pool_send(BfQueuePool* pool, BfQueues* queues)
{
    atomic_store(&queues->unflushed, true);
    return atomic_load(&pool->in_batch) ? CL_SUCCESS : bf_queues_flush(queues);
}

void bf_queue_pool_begin_batch(BfQueuePool* pool)
{
    atomic_store(&pool->in_batch, true);
}

void bf_queue_pool_end_batch(BfQueuePool* pool)
{
    atomic_store(&pool->in_batch, false);
    // Short jobs have the nearest deadlines, and go first.
    for (size_t bits = 0; bits < BF_SPAN_BITS; ++bits) {
        bf_queues_flush(&pool->sets[bits][false]);
        bf_queues_flush(&pool->sets[bits][true]);
    }
}

cl_int bf_queues_flush(BfQueues* queues)
{
    if (!atomic_load(&queues->unflushed) || !atomic_exchange(&queues->unflushed, false)) {
        return CL_SUCCESS;
    }
    cl_command_queue distinct[MAX_QUEUES];
    const size_t count = queues_of(queues, distinct);
    for (size_t q = 0; q < count; ++q) {
        const cl_int code = clFlush(distinct[q]);
        if (code != CL_SUCCESS) {
            atomic_store(&queues->unflushed, true);
            return code;
        }
    }
    return CL_SUCCESS;
}

cl_int bf_queues_drain(BfQueues* queues)
{
    cl_command_queue distinct[MAX_QUEUES];
    const size_t count = queues_of(queues, distinct);
    cl_int result = CL_SUCCESS;
    for (size_t q = 0; q < count; ++q) {
        cl_event marker = NULL;
        cl_int code = clEnqueueMarkerWithWaitList(distinct[q], 0, NULL, &marker);
        if (code == CL_SUCCESS) {
            clFlush(distinct[q]);
            code = clWaitForEvents(1, &marker);
            clReleaseEvent(marker);
        } else {
            clFinish(distinct[q]);
        }
        result = result == CL_SUCCESS ? code : result;
    }
    return result;
}
