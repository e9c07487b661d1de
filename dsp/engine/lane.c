#include "dsp/engine/lane.h"

#include "dsp/base/clock.h"
#include "dsp/base/memory.h"
#include "dsp/cpu/cpu_executor.h"

#include <string.h>

// How long a device may take over a job when no clock paces the calls, and when nothing could
// take its place.
#define FREEWHEEL_PATIENCE (5 * BF_SECOND)
#define LAST_PATIENCE (120 * BF_SECOND)
// How long an impatient engine holds up its host for a late job, before it falls silent.
#define LONGEST_STALL (BF_SECOND / 4)

// Jobs that a device may be late with, one after another, before its pace is judged.
#define MOST_LATE_JOBS 4U

static const BfError overdue = {.message = "the device did not finish its work in time"};

static void count(_Atomic uint64_t* counter)
{
    atomic_fetch_add_explicit(counter, 1, memory_order_relaxed);
}

// The CPU has kept no overlap, and made no sum ahead.
static void start_afresh(BfLane* lane)
{
    uint8_t unready = BF_MAX_BATCH;
    for (uint64_t job = lane->collected; job < lane->submitted; ++job) {
        BfJobNote* note = bf_slots_note(&lane->slots, job);
        unready = unready ? unready - 1 : 0;
        note->unready = note->unready > unready ? note->unready : unready;
        if (job == lane->collected) {
            note->to.is_fresh = note->from.is_fresh = true;
        }
    }
    BfJobNote* latest = &lane->bank.note;
    latest->unready = latest->unready > unready ? latest->unready : unready;
}

// Only while a job is submitted and not collected.
static void give_up_device(BfLane* lane, const BfError* cause)
{
    BfLaneContext* context = lane->context;
    if (!atomic_load(&context->has_failure)) {
        context->failure = *cause;
        atomic_store(&context->has_failure, true);
    }
    atomic_store(&lane->on_device, false);
    if (lane->device->abandon) {
        lane->device->abandon(lane->device);
    }
    if (!lane->cpu) {
        context->broken = true;
        return;
    }
    lane->first_on_cpu = lane->collected;
    start_afresh(lane);
    bf_cpu_executor_take_over(lane->cpu, lane->collected, lane->submitted);
    lane->place = BF_PLACE_THREADS;
    atomic_fetch_add(&context->failovers, 1);
}

// Collects the device's oldest job if it is done, or with `wait` if it gets done in time.
// Gives the device up if it has failed or is overdue.
static bool collect_from_device(BfLane* lane, bool wait)
{
    const uint64_t unpaced = lane->cpu ? FREEWHEEL_PATIENCE : LAST_PATIENCE;
    const uint64_t patience = lane->context->freewheel ? unpaced : lane->patience;
    const uint64_t deadline = lane->waiting_since + patience;
    // Read first: being held up between the two would make a finished job look overdue.
    const uint64_t now = bf_now();
    const BfJobState state =
        lane->device->collect(lane->device, lane->collected, wait ? deadline : 0);
    if (state == BF_JOB_DONE) {
        ++lane->collected;
        lane->waiting_since = bf_now();
        atomic_store_explicit(&lane->round_trip, lane->device->round_trip, memory_order_relaxed);
        count(&lane->context->device_jobs);
    } else if (state == BF_JOB_FAILED || now >= deadline) {
        give_up_device(lane, state == BF_JOB_FAILED ? &lane->device->failure : &overdue);
    }
    return state == BF_JOB_DONE;
}

// A device that is a little too slow finishes each job within its patience, and yet falls behind
// for good. A host that runs flat out also finds every job late, but gets them faster than it
// plays.
static void judge_pace(BfLane* lane, bool is_late)
{
    const uint64_t now = is_late ? bf_now() : 0;
    lane->late_since = lane->late_in_a_row ? lane->late_since : now;
    if (is_late && lane->late_in_a_row >= MOST_LATE_JOBS &&
        now - lane->late_since > lane->late_in_a_row * lane->period) {
        give_up_device(lane, &overdue);
    }
    lane->late_in_a_row = is_late ? lane->late_in_a_row + 1 : 0;
}

BF_HOT static void collect_next(BfLane* lane, bool wait)
{
    if (lane->place == BF_PLACE_DEVICE) {
        collect_from_device(lane, wait);
    } else if (lane->cpu->collect(lane->cpu, lane->collected, wait ? BF_FOREVER : 0) ==
               BF_JOB_DONE) {
        ++lane->collected;
    }
}

BF_HOT void bf_lane_collect_due(BfLane* lane)
{
    const uint64_t job = lane->played++;
    lane->unplayed = lane->slots.span;
    if (lane->place != BF_PLACE_HEAD) {
        if (lane->collected <= job) {
            collect_next(lane, lane->place == BF_PLACE_CALLBACK);
        }
        const bool is_late = lane->collected <= job && !lane->context->freewheel;
        if (is_late) {
            count(&lane->context->late);
        }
        if (lane->place == BF_PLACE_DEVICE && lane->cpu) {
            judge_pace(lane, is_late);
        }
        while (lane->collected <= job && !lane->context->broken) {
            collect_next(lane, true);
        }
    }
    if (lane->bank.leaving && bf_bank_retire(&lane->bank, job + 1) && lane->context->has_retired) {
        atomic_store(lane->context->has_retired, true);
    }
    const BfSlots* slots = job < lane->first_on_cpu ? &lane->device_slots : &lane->slots;
    lane->output = job >= lane->first_job ? bf_slots_output(slots, job) : NULL;
}

static void clear_input(BfLane* lane, uint32_t first, uint32_t end)
{
    for (size_t input = 0; first < end && input < lane->slots.inputs; ++input) {
        memset(lane->input + input * lane->slots.span + first, 0, (end - first) * sizeof(float));
    }
}

// Writes the note of the job that is being filled. Returns the offer that it takes, or null.
BF_HOT static const BfSetOffer* note_job(BfLane* lane)
{
    const uint64_t steps = (lane->submitted - lane->first_job) * lane->stage.steps;
    const uint32_t history =
        steps < lane->stage.partitions ? (uint32_t)steps : lane->stage.partitions;
    const uint64_t due = lane->first_due + lane->submitted * lane->slots.span;
    const uint64_t from = atomic_load_explicit(&lane->context->fades_from, memory_order_relaxed);
    const BfSetOffer* taken = bf_bank_begin_job(&lane->bank, lane->submitted, lane->slots.span,
                                                history, from > due ? from - due : 0);
    *bf_slots_note(&lane->slots, lane->submitted) = lane->bank.note;
    return taken;
}

BF_HOT const float* bf_lane_output(BfLane* lane, uint32_t frames)
{
    // The head transforms its block as far as it is filled, and again when more has come.
    if (lane->place == BF_PLACE_HEAD) {
        if (lane->filled == 0) {
            clear_input(lane, frames, lane->slots.span);
            note_job(lane);
        }
        if (lane->cpu) {
            bf_cpu_executor_run_now(lane->cpu, lane->submitted);
        } else {
            bf_cpu_stage_run_job(lane->cpu_stage, lane->submitted, lane->context->scratch);
        }
    }
    return lane->output ? lane->output + lane->slots.span - lane->unplayed : NULL;
}

// The head takes an offer when a block begins, and the others when one is full.
uint64_t bf_lane_next_fade(const BfLane* lane, uint32_t latency, uint64_t frames)
{
    const uint32_t span = lane->slots.span;
    const uint32_t head_start = (uint32_t)lane->stage.first_tap + latency - lane->first_due;
    const uint64_t job =
        (frames + (lane->stage.place == BF_PLACE_HEAD ? span - 1 : head_start)) / span;
    return lane->first_due + job * span;
}

BF_HOT static void submit(BfLane* lane)
{
    const BfSetOffer* taken = note_job(lane);
    const uint64_t job = lane->submitted++;
    if (lane->place != BF_PLACE_DEVICE) {
        lane->cpu->submit(lane->cpu, job);
    } else if (taken && !taken->is_on_device) {
        give_up_device(lane, lane->refusal);
    } else {
        lane->device->submit(lane->device, job);
    }
}

BF_HOT void bf_lane_advance(BfLane* lane, uint32_t frames)
{
    lane->unplayed -= frames;
    lane->filled += frames;
    if (lane->filled < lane->slots.span) {
        return;
    }
    if (lane->place == BF_PLACE_DEVICE && lane->collected == lane->submitted) {
        lane->waiting_since = bf_now();
    }
    if (lane->place == BF_PLACE_HEAD) {
        ++lane->submitted;
    } else {
        submit(lane);
    }
    lane->input = bf_slots_input(&lane->slots, lane->submitted);
    lane->filled = 0;
}

BF_HOT void bf_lane_tend(BfLane* lane, uint32_t nominal_block)
{
    if (lane->place == BF_PLACE_CALLBACK && lane->submitted) {
        bf_cpu_executor_advance(lane->cpu, lane->submitted - 1, lane->filled + nominal_block,
                                lane->window);
    }
    while (lane->place == BF_PLACE_DEVICE && lane->collected < lane->submitted &&
           collect_from_device(lane, false)) {
    }
}

// Jobs in flight go on, and are collected as ever, but not played.
void bf_lane_forget(BfLane* lane)
{
    lane->first_job = lane->submitted;
    if (lane->place != BF_PLACE_HEAD) {
        lane->output = NULL;
    } else if (lane->filled) {
        note_job(lane);
    }
}

void bf_lane_reset(BfLane* lane)
{
    clear_input(lane, 0, lane->filled);
    bf_lane_forget(lane);
}

static float* take_audio(BfLane* lane, uint32_t slots, uint32_t channels)
{
    return bf_arena_floats(&lane->context->arena, (size_t)slots * channels * lane->slots.span);
}

// All but the audio.
static bool lay_out_slots(BfLane* lane, const BfResponse* response, uint32_t delay, bool replay)
{
    BfSlots* slots = &lane->slots;
    slots->inputs = response->inputs;
    slots->outputs = response->outputs;
    slots->span = lane->stage.steps * lane->stage.block;
    slots->output_slots = delay ? (delay + slots->span - 1) / slots->span : 1;
    slots->input_slots = slots->output_slots + (replay ? bf_cpu_executor_replay(&lane->stage) : 0);
    slots->notes = bf_arena_take(&lane->context->arena, slots->input_slots, sizeof *slots->notes);
    return slots->notes != NULL;
}

static BfPace pace_of(const BfLane* lane, const BfPlan* plan)
{
    if (!plan->block) {
        return (BfPace){0};
    }
    return (BfPace){lane->period, bf_plan_slack(plan, &lane->stage) * BF_SECOND / plan->rate};
}

static bool make_cpu_side(BfLane* lane, const BfLaneSetup* setup)
{
    BfSlots* slots = &lane->slots;
    slots->input =
        slots->input ? slots->input : take_audio(lane, slots->input_slots, slots->inputs);
    slots->output = take_audio(lane, slots->output_slots, slots->outputs);
    if (!slots->input || !slots->output) {
        return false;
    }
    BfLaneContext* context = lane->context;
    const BfCpuSetup cpu = {setup->response,   &lane->stage,    &lane->slots,
                            &context->kernels, &context->arena, setup->options->stagger};
    const bool is_shared = lane->place == BF_PLACE_THREADS || lane->place == BF_PLACE_DEVICE;
    lane->cpu_stage = bf_cpu_stage_new(&cpu, is_shared ? setup->plan->workers + 1 : 1);
    if (!lane->cpu_stage || (lane->place == BF_PLACE_HEAD && !lane->stage.is_shared)) {
        return lane->cpu_stage != NULL;
    }
    lane->cpu =
        bf_cpu_executor_new(&cpu, lane->cpu_stage, context->workers, pace_of(lane, setup->plan));
    return lane->cpu != NULL;
}

static BfStatus make_device_side(BfLane* lane, const BfLaneSetup* setup, BfError* error)
{
    BfDevice* device = setup->options->device;
    BfSlots* slots = &lane->device_slots;
    *slots = lane->slots;
    if (!device->has_audio) {
        slots->input = take_audio(lane, slots->input_slots, slots->inputs);
        slots->output = take_audio(lane, slots->output_slots, slots->outputs);
    }
    lane->refusal = bf_arena_take(&lane->context->arena, 1, sizeof *lane->refusal);
    if (!lane->refusal || (!device->has_audio && (!slots->input || !slots->output))) {
        return BF_FAIL_MEMORY(error);
    }
    const BfStatus status =
        device->make_executor(device, setup->response, &lane->stage, slots, &lane->device, error);
    if (status == BF_OK && device->has_audio) {
        slots->input = lane->device->input;
        slots->output = lane->device->output;
    }
    lane->slots.input = slots->input;
    lane->first_on_cpu = UINT64_MAX;
    return status;
}

// With a standby, the other half of the slack is for the CPU to catch up in.
static uint64_t patience_for(uint64_t slack, const BfEngineOptions* options)
{
    return options->standby        ? slack / 2
           : options->is_impatient ? slack + LONGEST_STALL
                                   : LAST_PATIENCE;
}

BfStatus bf_lane_init(BfLane* lane, BfLaneContext* context, const BfStage* stage,
                      const BfLaneSetup* setup, BfError* error)
{
    const BfPlan* plan = setup->plan;
    const uint32_t delay = (uint32_t)stage->first_tap + plan->latency;
    const bool on_device = stage->place == BF_PLACE_DEVICE;
    lane->context = context;
    lane->stage = *stage;
    lane->place = stage->place;
    bf_bank_init(&lane->bank);
    const char* records = context->arena.next_small;
    if (!lay_out_slots(lane, setup->response, delay, on_device && setup->options->standby)) {
        return BF_FAIL_MEMORY(error);
    }
    const uint32_t span = lane->slots.span;
    const uint32_t slack = bf_plan_slack(plan, stage);
    lane->filled = setup->head_start;
    lane->unplayed = lane->first_due = delay - lane->filled;
    lane->window = slack && slack < span ? slack : span;
    lane->patience = patience_for(slack * BF_SECOND / plan->rate, setup->options);
    lane->period = span * BF_SECOND / plan->rate;
    atomic_store(&lane->on_device, on_device);
    BfStatus status = on_device ? make_device_side(lane, setup, error) : BF_OK;
    if (status == BF_OK && (!on_device || setup->options->standby) && !make_cpu_side(lane, setup)) {
        status = BF_FAIL_MEMORY(error);
    }
    lane->input = lane->slots.input;
    if (records && (lane->place == BF_PLACE_HEAD || lane->place == BF_PLACE_CALLBACK)) {
        lane->records = records;
        lane->records_end = context->arena.next_small;
    }
    return status;
}

void bf_lane_destroy(BfLane* lane)
{
    if (lane->device) {
        lane->device->free(lane->device);
    }
    bf_cpu_stage_free(lane->cpu_stage);
}
