#include "helpers/opencl/dispatcher.h"

#include "dsp/base/clock.h"
#include "dsp/base/thread.h"

#include <math.h>

#define QUEUES(self)                                                                               \
    {                                                                                              \
        &(self)->upload, &(self)->compute, &(self)->download, &(self)->setup                       \
    }

enum {
    JOB_QUEUES = 3,
    ALL_QUEUES = 4,
};

// Waits for all that is queued now, but not for what others queue meanwhile.
static cl_int drain(cl_command_queue queue)
{
    cl_event marker = NULL;
    cl_int code = clEnqueueMarkerWithWaitList(queue, 0, NULL, &marker);
    if (code != CL_SUCCESS) {
        clFinish(queue);
        return code;
    }
    clFlush(queue);
    code = clWaitForEvents(1, &marker);
    clReleaseEvent(marker);
    return code;
}

cl_int bf_dispatcher_init(BfDispatcher* self, cl_context context, cl_device_id device)
{
    *self = (BfDispatcher){.table.horizon = bf_horizon_for(INFINITY)};
    bf_mutex_init_inheriting(&self->lock);

    cl_command_queue* const queues[] = QUEUES(self);
    cl_int code = CL_SUCCESS;
    for (size_t q = 0; q < ALL_QUEUES && context && code == CL_SUCCESS; ++q) {
        *queues[q] = clCreateCommandQueue(context, device, 0, &code);
        // A driver may put off making a queue until its first command.
        code = code == CL_SUCCESS ? drain(*queues[q]) : code;
    }
    return code;
}

void bf_dispatcher_destroy(BfDispatcher* self)
{
    for (uint64_t b = self->table.finished; b < self->table.sealed; ++b) {
        if (self->batches[b % BF_MAX_BATCHES].event) {
            clReleaseEvent(self->batches[b % BF_MAX_BATCHES].event);
        }
    }
    cl_command_queue* const queues[] = QUEUES(self);
    for (size_t q = 0; q < ALL_QUEUES; ++q) {
        if (*queues[q]) {
            clReleaseCommandQueue(*queues[q]);
        }
    }
    pthread_mutex_destroy(&self->lock);
}

static void choose_horizon(BfDispatcher* self)
{
    double least = INFINITY;
    for (const BfClient* client = self->clients; client; client = client->next) {
        least = client->allowance > 0 ? fmin(least, client->allowance) : least;
    }
    self->table.horizon = bf_horizon_for(least);
}

void bf_dispatcher_join(BfDispatcher* self, BfClient* client)
{
    pthread_mutex_lock(&self->lock);
    client->next = self->clients;
    self->clients = client;
    choose_horizon(self);
    pthread_mutex_unlock(&self->lock);
}

void bf_dispatcher_leave(BfDispatcher* self, const BfClient* client)
{
    pthread_mutex_lock(&self->lock);
    BfClient** link = &self->clients;
    while (*link != client) {
        link = &(*link)->next;
    }
    *link = client->next;
    choose_horizon(self);
    bf_timetable_remove(&self->table, client);
    for (size_t b = 0; b < BF_MAX_BATCHES; ++b) {
        self->batches[b].client =
            self->batches[b].client == client ? NULL : self->batches[b].client;
    }
    pthread_mutex_unlock(&self->lock);

    cl_command_queue* const queues[] = QUEUES(self);
    for (size_t q = 0; q < JOB_QUEUES; ++q) {
        drain(*queues[q]);
    }
}

static void note(BfDispatcher* self, cl_int code)
{
    self->code = self->code == CL_SUCCESS ? code : self->code;
}

// False while the batch is at work.
static bool has_ended(BfDispatcher* self, const BfSentBatch* batch)
{
    if (!batch->event) {
        return true;
    }
    cl_int state = CL_QUEUED;
    note(self, clGetEventInfo(batch->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state,
                              NULL));
    if (self->code == CL_SUCCESS && state > CL_COMPLETE) {
        return false;
    }
    // A state below zero is an error. And only a real wait makes a download visible here.
    if (self->code == CL_SUCCESS) {
        note(self, state < CL_COMPLETE ? state : clWaitForEvents(1, &batch->event));
    }
    clReleaseEvent(batch->event);
    return true;
}

static void collect_batches(BfDispatcher* self)
{
    BfTimetable* table = &self->table;
    while (table->finished < table->sealed) {
        const BfSentBatch* batch = &self->batches[table->finished % BF_MAX_BATCHES];
        if (!has_ended(self, batch)) {
            return;
        }
        bf_timetable_finish(table, bf_now());
        if (batch->client) {
            batch->client->land(batch->client, &batch->burst, self->code);
        }
    }
}

static void seal(BfDispatcher* self, BfSentBatch batch)
{
    self->batches[bf_timetable_seal(&self->table, bf_now()) % BF_MAX_BATCHES] = batch;
}

static void send_bursts(BfDispatcher* self)
{
    const uint64_t before = self->table.sealed;
    bool is_open = false;
    // The time stands still for one round, so that it ends however slow the driver's calls are.
    const uint64_t now = bf_now();
    for (BfBurst burst; bf_timetable_take(&self->table, now, &burst);) {
        BfClient* client = burst.ticket->owner;
        cl_event event = client->start(client, &burst);
        is_open = burst.work != BF_DEVICE_DOWNLOAD;
        if (!is_open) {
            seal(self, (BfSentBatch){event, client, burst});
        }
    }
    if (is_open) {
        cl_event marker = NULL;
        note(self, clEnqueueMarkerWithWaitList(self->compute, 0, NULL, &marker));
        seal(self, (BfSentBatch){.event = marker});
    }
    if (self->table.sealed != before) {
        note(self, clFlush(self->compute));
    }
}

uint64_t bf_dispatcher_tend(BfDispatcher* self)
{
    pthread_mutex_lock(&self->lock);
    collect_batches(self);
    send_bursts(self);
    const uint64_t next = bf_timetable_next_look(&self->table, bf_now());
    pthread_mutex_unlock(&self->lock);
    return next;
}
