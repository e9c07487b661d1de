// A stage's jobs on their way to the device and back, a burst at a time as the dispatcher asks.

#include "dsp/base/clock.h"
#include "helpers/opencl/stage.h"
#include "helpers/opencl/staging.h"

#include <float.h>
#include <stdlib.h>
#include <time.h>

// From this many bytes in an offline job, its transfers run beside other jobs' kernels. For fewer,
// handing over between queues takes longer than the transfers do.
#define OVERLAP_BYTES (1U << 19)

// A job that has been submitted and not yet collected.
typedef struct {
    BfTicket ticket; // first, so that a burst leads here
    BfClJob job;
    BfJobCut cut;
    uint64_t submitted;
    uint64_t landed; // 0 until then
} Flight;

typedef struct {
    BfExecutor base;
    BfClient client;
    BfDispatcher* dispatcher; // null until it has been joined
    BfSlots slots;
    BfStaging staging;
    BfSlots staged; // the same jobs, in `staging`
    bool overlaps;  // and then each flight has buffers of its own on the device
    BfCommands commands;
    BfClStage stage;
    uint64_t excused; // jobs before this one have had input that could overflow
    bool is_unsound;
    Flight flights[]; // one for each output slot
} Executor;

// The floats of a job's input or output that a burst carries.
typedef struct {
    size_t first;
    size_t count;
} Part;

static Executor* executor_of(BfClient* client)
{
    return (Executor*)(void*)((char*)client - offsetof(Executor, client));
}

static Part part_of(const Executor* self, const BfBurst* burst, size_t channels)
{
    const size_t bursts = burst->ticket->cut->bursts[burst->work];
    const size_t first = channels * burst->index / bursts;
    const size_t end = channels * (burst->index + 1) / bursts;
    return (Part){first * self->slots.span, (end - first) * self->slots.span};
}

// Makes what is queued next on `to` wait for what is on `from` now.
static void hand_over(BfCommands* commands, cl_command_queue from, cl_command_queue to)
{
    cl_event reached = NULL;
    cl_int code = clEnqueueMarkerWithWaitList(from, 0, NULL, &reached);
    // An event may be waited for on another queue only once its own has been flushed.
    code = code == CL_SUCCESS ? clFlush(from) : code;
    code = code == CL_SUCCESS ? clEnqueueBarrierWithWaitList(to, 1, &reached, NULL) : code;
    bf_commands_check(commands, code, "queueing audio");
    if (reached) {
        clReleaseEvent(reached);
    }
}

static void upload(Executor* self, const BfClJob* job, Part part)
{
    const BfDispatcher* queues = self->dispatcher;
    float* staged = bf_slots_input(&self->staged, job->number) + part.first;
    if (bf_copy_and_check(staged, bf_slots_input(&self->slots, job->number) + part.first,
                          part.count, BF_HARMLESS_SAMPLE)) {
        self->excused = job->number + self->stage.layout.slots + 2;
    }
    const cl_int code = clEnqueueWriteBuffer(self->overlaps ? queues->upload : queues->compute,
                                             job->input, CL_FALSE, part.first * sizeof(float),
                                             part.count * sizeof(float), staged, 0, NULL, NULL);
    if (bf_commands_check(&self->commands, code, "sending audio") && self->overlaps) {
        hand_over(&self->commands, queues->upload, queues->compute);
    }
}

static cl_event download(Executor* self, const BfClJob* job, Part part)
{
    const BfDispatcher* queues = self->dispatcher;
    if (self->overlaps) {
        hand_over(&self->commands, queues->compute, queues->download);
    }
    cl_event done = NULL;
    cl_int code = clEnqueueReadBuffer(
        self->overlaps ? queues->download : queues->compute, job->output, CL_FALSE,
        part.first * sizeof(float), part.count * sizeof(float),
        bf_slots_output(&self->staged, job->number) + part.first, 0, NULL, &done);
    code = code == CL_SUCCESS && self->overlaps ? clFlush(queues->download) : code;
    bf_commands_check(&self->commands, code, "fetching audio");
    return done;
}

static cl_event start(BfClient* client, const BfBurst* burst)
{
    Executor* self = executor_of(client);
    const BfClJob* job = &((const Flight*)burst->ticket)->job;
    if (self->commands.code != CL_SUCCESS) {
        return NULL;
    }
    if (burst->work == BF_DEVICE_DOWNLOAD) {
        return download(self, job, part_of(self, burst, self->slots.outputs));
    }
    if (burst->work == BF_DEVICE_UPLOAD) {
        upload(self, job, part_of(self, burst, self->slots.inputs));
    } else {
        bf_cl_stage_run(&self->stage, &self->commands, job, burst);
    }
    return NULL;
}

// Taps and input are finite, so unless they are huge, anything else is the device's fault.
static void land(BfClient* client, const BfBurst* burst, cl_int code)
{
    Executor* self = executor_of(client);
    Flight* flight = (Flight*)burst->ticket;
    const uint64_t job = flight->job.number;
    if (!bf_commands_check(&self->commands, code, "working")) {
        return;
    }
    const Part part = part_of(self, burst, self->slots.outputs);
    if (bf_copy_and_check(bf_slots_output(&self->slots, job) + part.first,
                          bf_slots_output(&self->staged, job) + part.first, part.count, FLT_MAX)) {
        self->is_unsound |= job >= self->excused && !self->stage.has_huge_taps;
    }
    if (burst->ends_job) {
        flight->landed = bf_now();
    }
}

// A job with no allowance is due at once, and is sent whole.
static void submit(BfExecutor* executor, uint64_t job)
{
    Executor* self = (Executor*)executor;
    Flight* flight = &self->flights[job % self->slots.output_slots];
    pthread_mutex_lock(&self->dispatcher->lock);
    flight->submitted = bf_now();
    flight->landed = 0;
    flight->job.number = job;
    flight->job.note = *bf_slots_note(&self->slots, job);
    flight->cut = bf_cl_stage_cut(&self->stage, &flight->job.note);
    for (uint32_t work = 0; work < BF_DEVICE_WORKS && self->client.allowance <= 0; ++work) {
        flight->cut.seconds[work] = 0;
    }
    bf_timetable_add(&self->dispatcher->table, &flight->ticket, &self->client, &flight->cut,
                     flight->submitted + (uint64_t)(self->client.allowance * (double)BF_SECOND));
    pthread_mutex_unlock(&self->dispatcher->lock);
}

static BfJobState state_of(Executor* self, const Flight* flight)
{
    BfJobState state = BF_JOB_FAILED;
    pthread_mutex_lock(&self->dispatcher->lock);
    if (self->is_unsound) {
        bf_error_set(&self->base.failure, "the OpenCL device returned samples that are not finite");
    } else if (bf_commands_status(&self->commands, &self->base.failure) == BF_OK) {
        state = flight->landed ? BF_JOB_DONE : BF_JOB_PENDING;
        self->base.round_trip = flight->landed ? flight->landed - flight->submitted : 0;
    }
    pthread_mutex_unlock(&self->dispatcher->lock);
    return state;
}

static BfJobState collect(BfExecutor* executor, uint64_t job, uint64_t deadline)
{
    Executor* self = (Executor*)executor;
    const Flight* flight = &self->flights[job % self->slots.output_slots];
    BfJobState state = state_of(self, flight);
    while (state == BF_JOB_PENDING && deadline && bf_now() < deadline) {
        const uint64_t look = bf_dispatcher_tend(self->dispatcher);
        state = state_of(self, flight);
        if (state == BF_JOB_PENDING) {
            const struct timespec until = bf_timespec(look < deadline ? look : deadline);
            clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
        }
    }
    return state;
}

BfStatus bf_opencl_load(BfExecutor* executor, uint32_t set, BfFeed* feed, uint32_t like,
                        BfError* error)
{
    Executor* self = (Executor*)executor;
    BfCommands commands;
    bf_commands_init(&commands, self->commands.device);
    const BfStatus status = bf_cl_stage_load(&self->stage, &commands, set, feed, like, error);
    bf_commands_destroy(&commands);
    return status;
}

static BfStatus load(BfExecutor* executor, uint32_t set, const BfResponse* response, uint32_t like,
                     BfError* error)
{
    BfFeed feed;
    BfStatus status = bf_feed_init(&feed, response, &((Executor*)executor)->stage.layout.stage,
                                   like == BF_NO_SET, error);
    status = status == BF_OK ? bf_opencl_load(executor, set, &feed, like, error) : status;
    bf_pieces_destroy(&feed.pieces);
    return status;
}

static void drop(BfExecutor* executor, uint32_t set)
{
    bf_cl_stage_drop(&((Executor*)executor)->stage, set);
}

static uint32_t buffer_count(const Executor* self)
{
    return self->overlaps ? self->slots.output_slots : 1;
}

static void free_executor(BfExecutor* executor)
{
    Executor* self = (Executor*)executor;
    if (self->dispatcher) {
        bf_dispatcher_leave(self->dispatcher, &self->client);
    }
    bf_commands_destroy(&self->commands);
    for (uint32_t f = 0; f < buffer_count(self); ++f) {
        bf_buffer_free(self->flights[f].job.input);
        bf_buffer_free(self->flights[f].job.output);
    }
    bf_staging_free(self->commands.device, self->staging);
    bf_cl_stage_destroy(&self->stage);
    free(self);
}

static void allocate_flights(Executor* self)
{
    const uint32_t flights = self->slots.output_slots;
    const size_t inputs = (size_t)self->slots.inputs * self->slots.span;
    const size_t outputs = (size_t)self->slots.outputs * self->slots.span;
    self->overlaps = self->client.allowance <= 0 && flights > 1 &&
                     (inputs + outputs) * sizeof(float) >= OVERLAP_BYTES;
    for (uint32_t f = 0; f < flights; ++f) {
        BfClJob* job = &self->flights[f].job;
        *job = self->flights[0].job;
        if (f < buffer_count(self)) {
            job->input = bf_commands_buffer(&self->commands, inputs * sizeof(float), NULL);
            job->output = bf_commands_buffer(&self->commands, outputs * sizeof(float), NULL);
        }
    }
    self->staging = bf_staging_new(&self->commands, flights * (inputs + outputs));
    self->staged = self->slots;
    self->staged.input_slots = flights;
    self->staged.input = self->staging.data;
    self->staged.output = self->staging.data ? self->staging.data + flights * inputs : NULL;
}

// One burst of each kernel, on silence, makes the driver finish compiling and leaves all state
// zero.
static void warm_up(Executor* self, const BfStage* stage)
{
    BfClJob job = self->flights[0].job;
    job.note = (BfJobNote){stage->partitions, .fade_frames = stage->is_movable, .from.side = 1};
    const BfJobCut cut = bf_cl_stage_cut(&self->stage, &job.note);
    BfTicket ticket = {.cut = &cut};
    for (BfDeviceWork work = BF_DEVICE_FORWARD; work <= BF_DEVICE_INVERSE; ++work) {
        bf_cl_stage_run(&self->stage, &self->commands, &job,
                        &(BfBurst){&ticket, work, .pass = cut.passes - 1});
        bf_commands_finish(&self->commands);
    }
}

BfStatus bf_opencl_make_executor(BfDevice* device, BfFeed* feed, const BfSlots* slots,
                                 BfExecutor** executor, BfError* error)
{
    *executor = NULL;
    Executor* self = calloc(1, sizeof *self + slots->output_slots * sizeof(Flight));
    if (!self) {
        return BF_FAIL_MEMORY(error);
    }
    self->base = (BfExecutor){
        .submit = submit, .collect = collect, .load = load, .drop = drop, .free = free_executor};
    self->client = (BfClient){start, land, .allowance = feed->stage.allowance};
    self->slots = *slots;
    bf_commands_init(&self->commands, bf_cl_device(device));

    BfStatus status = bf_cl_stage_init(&self->stage, &self->commands, feed, error);
    if (status == BF_OK) {
        allocate_flights(self);
        warm_up(self, &feed->stage);
        status = bf_commands_status(&self->commands, error);
    }
    if (status != BF_OK) {
        free_executor(&self->base);
        return status;
    }
    self->dispatcher = &bf_cl_device(device)->dispatcher;
    self->commands.queue = self->dispatcher->compute;
    bf_dispatcher_join(self->dispatcher, &self->client);
    *executor = &self->base;
    return BF_OK;
}
