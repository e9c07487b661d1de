// A stage's jobs on their way to the device and back: one upload, the kernels, one download.

#include "dsp/base/clock.h"
#include "dsp/opencl/stage.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

// From this many bytes in a job, its transfers run beside other jobs' kernels. For fewer, handing
// over between queues takes longer than the transfers do.
#define OVERLAP_BYTES (1U << 19)

// Between polls, in nanoseconds. Within these bounds it is a sixteenth of the job's age.
#define SHORTEST_SLEEP 20000U
#define LONGEST_SLEEP 1000000U

// A job that has been submitted and not yet collected.
typedef struct {
    BfStaging host_input;
    BfStaging host_output;
    cl_mem input;
    cl_mem output;
    cl_event done;
    uint64_t submitted;
} Flight;

typedef struct {
    BfExecutor base;
    BfSlots slots;
    size_t input_bytes;
    size_t output_bytes;
    BfCommands commands;
    BfClStage stage;
    BfQueues* queues;
    Flight flights[]; // one for each output slot
} Executor;

static void release_event(cl_event* event)
{
    if (*event) {
        clReleaseEvent(*event);
        *event = NULL;
    }
}

// Makes what is queued next on `to` wait for what is on `from` now.
static void hand_over(BfCommands* commands, cl_command_queue from, cl_command_queue to)
{
    if (from == to || commands->code != CL_SUCCESS) {
        return;
    }
    cl_event reached = NULL;
    cl_int code = clEnqueueMarkerWithWaitList(from, 0, NULL, &reached);
    // An event may be waited for on another queue only once its own has been flushed.
    code = code == CL_SUCCESS ? clFlush(from) : code;
    code = code == CL_SUCCESS ? clEnqueueBarrierWithWaitList(to, 1, &reached, NULL) : code;
    bf_commands_check(commands, code, "queueing audio");
    release_event(&reached);
}

static void enqueue(Executor* self, const BfQueues* queues, Flight* flight, uint64_t job,
                    const BfJobNote* note)
{
    BfCommands* commands = &self->commands;
    commands->queue = queues->compute;
    bf_commands_check(commands,
                      clEnqueueWriteBuffer(queues->upload, flight->input, CL_FALSE, 0,
                                           self->input_bytes, flight->host_input.data, 0, NULL,
                                           NULL),
                      "sending audio");
    hand_over(commands, queues->upload, queues->compute);
    bf_cl_stage_run(&self->stage, commands, job, note, flight->input, flight->output);
    hand_over(commands, queues->compute, queues->download);
    if (commands->code == CL_SUCCESS) {
        bf_commands_check(commands,
                          clEnqueueReadBuffer(queues->download, flight->output, CL_FALSE, 0,
                                              self->output_bytes, flight->host_output.data, 0, NULL,
                                              &flight->done),
                          "fetching audio");
    }
}

static void submit(BfExecutor* executor, uint64_t job)
{
    Executor* self = (Executor*)executor;
    BfCommands* commands = &self->commands;
    if (commands->code != CL_SUCCESS) {
        return;
    }
    Flight* flight = &self->flights[job % self->slots.output_slots];
    flight->submitted = bf_now();
    memcpy(flight->host_input.data, bf_slots_input(&self->slots, job), self->input_bytes);
    enqueue(self, self->queues, flight, job, bf_slots_note(&self->slots, job));
    bf_commands_check(commands, bf_queue_pool_send(&commands->device->pool, self->queues),
                      "queueing audio");
}

static BfJobState poll_flight(Executor* self, Flight* flight)
{
    BfCommands* commands = &self->commands;
    if (!bf_commands_check(commands, bf_queues_flush(self->queues), "queueing audio")) {
        return BF_JOB_FAILED;
    }
    cl_int state = CL_QUEUED;
    cl_int code =
        clGetEventInfo(flight->done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    if (code == CL_SUCCESS && state > CL_COMPLETE) {
        return BF_JOB_PENDING;
    }
    if (code == CL_SUCCESS) {
        // A state below zero is an error. And only a real wait makes the download visible here.
        code = state < CL_COMPLETE ? state : clWaitForEvents(1, &flight->done);
    }
    return bf_commands_check(commands, code, "working") ? BF_JOB_DONE : BF_JOB_FAILED;
}

static void sleep_between_polls(uint64_t age, uint64_t left)
{
    uint64_t time = age / 16;
    time = time < SHORTEST_SLEEP ? SHORTEST_SLEEP : time > LONGEST_SLEEP ? LONGEST_SLEEP : time;
    nanosleep(&(struct timespec){.tv_nsec = (long)(time < left ? time : left)}, NULL);
}

static BfJobState collect(BfExecutor* executor, uint64_t job, uint64_t deadline)
{
    Executor* self = (Executor*)executor;
    Flight* flight = &self->flights[job % self->slots.output_slots];
    BfJobState state = poll_flight(self, flight);
    for (uint64_t now = bf_now(); state == BF_JOB_PENDING && now < deadline; now = bf_now()) {
        sleep_between_polls(now - flight->submitted, deadline - now);
        state = poll_flight(self, flight);
    }
    if (state == BF_JOB_DONE) {
        release_event(&flight->done);
        memcpy(bf_slots_output(&self->slots, job), flight->host_output.data, self->output_bytes);
        executor->round_trip = bf_now() - flight->submitted;
    } else if (state == BF_JOB_FAILED) {
        bf_commands_status(&self->commands, &executor->failure);
    }
    return state;
}

static BfStatus load(BfExecutor* executor, uint32_t set, const BfResponse* response, uint32_t like,
                     BfError* error)
{
    Executor* self = (Executor*)executor;
    BfCommands commands;
    bf_commands_init(&commands, self->commands.device);
    const BfStatus status = bf_cl_stage_load(&self->stage, &commands, set, response, like, error);
    bf_commands_destroy(&commands);
    return status;
}

static void drop(BfExecutor* executor, uint32_t set)
{
    bf_cl_stage_drop(&((Executor*)executor)->stage, set);
}

static void free_executor(BfExecutor* executor)
{
    Executor* self = (Executor*)executor;
    // The driver may still be using the staging memory.
    if (self->queues) {
        bf_queues_drain(self->queues);
    }
    if (self->commands.own_queue) {
        clFinish(self->commands.own_queue);
    }
    for (uint32_t f = 0; f < self->slots.output_slots; ++f) {
        Flight* flight = &self->flights[f];
        release_event(&flight->done);
        bf_buffer_free(flight->input);
        bf_buffer_free(flight->output);
        bf_commands_free_staging(&self->commands, flight->host_input);
        bf_commands_free_staging(&self->commands, flight->host_output);
    }
    bf_cl_stage_destroy(&self->stage);
    bf_commands_destroy(&self->commands);
    free(self);
}

static void allocate_flights(Executor* self)
{
    BfCommands* commands = &self->commands;
    for (uint32_t f = 0; f < self->slots.output_slots; ++f) {
        Flight* flight = &self->flights[f];
        flight->input = bf_commands_buffer(commands, self->input_bytes, NULL);
        flight->output = bf_commands_buffer(commands, self->output_bytes, NULL);
        flight->host_input = bf_commands_staging(commands, self->input_bytes / sizeof(float));
        flight->host_output = bf_commands_staging(commands, self->output_bytes / sizeof(float));
    }
}

// A job of silence makes the driver finish compiling and allocating, and leaves all state zero.
static void warm_up(Executor* self, const BfStage* stage)
{
    const BfJobNote note = {stage->partitions, .fade_frames = stage->is_movable, .from.side = 1};
    cl_command_queue queue = self->commands.own_queue;
    const BfQueues alone = {.upload = queue, .compute = queue, .download = queue};
    Flight* flight = &self->flights[0];
    if (self->commands.code == CL_SUCCESS) {
        enqueue(self, &alone, flight, 0, &note);
    }
    if (bf_commands_finish(&self->commands)) {
        bf_commands_check(&self->commands, clWaitForEvents(1, &flight->done), "working");
    }
    release_event(&flight->done);
}

static void join_queues(Executor* self)
{
    BfClDevice* device = self->commands.device;
    if (self->commands.code == CL_SUCCESS) {
        const bool overlapped =
            self->slots.output_slots > 1 && self->input_bytes + self->output_bytes >= OVERLAP_BYTES;
        const cl_int code = bf_queue_pool_get(&device->pool, device->context, device->id,
                                              self->slots.span, overlapped, &self->queues);
        bf_commands_check(&self->commands, code, "making a queue");
    }
}

BfStatus bf_cl_make_executor(BfDevice* device, const BfResponse* response, const BfStage* stage,
                             const BfSlots* slots, BfExecutor** executor, BfError* error)
{
    *executor = NULL;
    Executor* self = calloc(1, sizeof *self + slots->output_slots * sizeof(Flight));
    if (!self) {
        return BF_FAIL_MEMORY(error);
    }
    self->base = (BfExecutor){
        .submit = submit, .collect = collect, .load = load, .drop = drop, .free = free_executor};
    self->slots = *slots;
    self->input_bytes = (size_t)slots->inputs * slots->span * sizeof(float);
    self->output_bytes = (size_t)slots->outputs * slots->span * sizeof(float);
    bf_commands_init(&self->commands, bf_cl_device(device));

    BfStatus status = bf_cl_stage_init(&self->stage, &self->commands, response, stage, error);
    if (status == BF_OK) {
        allocate_flights(self);
        warm_up(self, stage);
        join_queues(self);
        status = bf_commands_status(&self->commands, error);
    }
    if (status != BF_OK) {
        free_executor(&self->base);
        return status;
    }
    *executor = &self->base;
    return BF_OK;
}
