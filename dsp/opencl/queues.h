// The queues that jobs go through. Executors whose jobs are equally long share a set: they fall
// due together, and one flush sends them all. A short job never queues behind a long one.
#pragma once

#include <CL/cl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define BF_SPAN_BITS 32U

// Where transfers are too small to be worth overlapping with kernels, all three are one queue.
typedef struct {
    cl_command_queue upload;
    cl_command_queue compute;
    cl_command_queue download;
    atomic_bool unflushed;
} BfQueues;

typedef struct {
    pthread_mutex_t opening;
    atomic_bool in_batch;
    // By the bits in a job's length, then by whether transfers overlap.
    BfQueues sets[BF_SPAN_BITS][2];
} BfQueuePool;

void bf_queue_pool_init(BfQueuePool* pool);
void bf_queue_pool_destroy(BfQueuePool* pool);

// The set for jobs of `span` frames, which is opened at first need. Any thread.
cl_int bf_queue_pool_get(BfQueuePool* pool, cl_context context, cl_device_id device, uint32_t span,
                         bool overlapped, BfQueues** queues);

// Says that a job has been queued, and sends it unless a batch is open.
cl_int bf_queue_pool_send(BfQueuePool* pool, BfQueues* queues);

void bf_queue_pool_begin_batch(BfQueuePool* pool);
void bf_queue_pool_end_batch(BfQueuePool* pool);

// Sends what is queued, if anything is. After a failure it stays unflushed, so that each of the
// set's executors hears of it.
cl_int bf_queues_flush(BfQueues* queues);

// Waits for all that is queued now, but not for what others queue meanwhile.
cl_int bf_queues_drain(BfQueues* queues);
