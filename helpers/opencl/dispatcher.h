// The queues that all of a device's jobs go through, in the order of dsp/plan/timetable.h.
#pragma once

#include "dsp/plan/timetable.h"

#include <CL/cl.h>
#include <pthread.h>

// An executor, as the dispatcher sees it. Both functions are called with the dispatcher's lock.
typedef struct BfClient BfClient;
struct BfClient {
    // Queues a burst. Returns the event of a download; null for all else, and after a failure.
    cl_event (*start)(BfClient* client, const BfBurst* burst);
    // A download has ended: with CL_SUCCESS its data is there.
    void (*land)(BfClient* client, const BfBurst* burst, cl_int code);
    double allowance; // as in BfStage
    BfClient* next;
};

typedef struct {
    cl_event event;
    BfClient* client; // null unless the batch ends with a download that is still wanted
    BfBurst burst;
} BfSentBatch;

typedef struct {
    // Live jobs use only `compute`, so that they take the time that was planned. Large offline jobs
    // overlap their transfers with it. Loading has `setup`, where it can wait for itself alone.
    cl_command_queue upload;
    cl_command_queue compute;
    cl_command_queue download;
    cl_command_queue setup;

    pthread_mutex_t lock; // for all below, and for what `start` and `land` touch
    BfClient* clients;
    BfTimetable table;
    BfSentBatch batches[BF_MAX_BATCHES];
    cl_int code; // of the first batch that failed
} BfDispatcher;

// Call bf_dispatcher_destroy() even if this fails. A null `context` gives one with no queues.
cl_int bf_dispatcher_init(BfDispatcher* self, cl_context context, cl_device_id device);
void bf_dispatcher_destroy(BfDispatcher* self);

void bf_dispatcher_join(BfDispatcher* self, BfClient* client);

// Drops the client's waiting jobs, and returns when the device has finished with the rest.
void bf_dispatcher_leave(BfDispatcher* self, const BfClient* client);

// As bf_opencl_tend().
uint64_t bf_dispatcher_tend(BfDispatcher* self);
