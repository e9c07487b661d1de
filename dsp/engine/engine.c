#include "dsp/engine/engine.h"

#include "dsp/base/clock.h"
#include "dsp/base/memory.h"
#include "dsp/engine/state.h"

#include <string.h>

#define OFFLINE_CALL 4096U // frames, that an `after` is planned for if calls may have any length

// The part of a call that lies between two block boundaries.
typedef struct {
    const float* const* inputs; // null for silence
    float* const* outputs;      // null to discard
    size_t offset;
    uint32_t frames;
} Chunk;

static bool has_rung_out(const BfEngine* engine)
{
    return engine->quiet >= engine->ring_out;
}

static void take_input(BfEngine* engine, const Chunk* chunk)
{
    const size_t bytes = chunk->frames * sizeof(float);
    const BfLane* lanes = engine->lanes;
    engine->quiet += chunk->frames;
    for (size_t input = 0; input < engine->inputs; ++input) {
        float* clean = bf_lane_input(lanes) + input * lanes->slots.span;
        if (chunk->inputs && chunk->inputs[input]) {
            const BfAdmitted admitted = engine->context.kernels.admit(
                clean, chunk->inputs[input] + chunk->offset, chunk->frames);
            engine->quiet = admitted.loud ? 0 : engine->quiet;
            if (admitted.bad) {
                atomic_fetch_add_explicit(&engine->bad_samples, admitted.bad, memory_order_relaxed);
            }
        } else {
            memset(clean, 0, bytes);
        }
        for (uint32_t l = 1; l < engine->lane_count; ++l) {
            engine->context.kernels.mix(bf_lane_input(&lanes[l]) + input * lanes[l].slots.span,
                                        (const float* const*)&clean, 1, chunk->frames);
        }
    }
}

static void silence(const BfEngine* engine, float* const* outputs, size_t offset, size_t frames)
{
    for (uint32_t output = 0; outputs && output < engine->outputs; ++output) {
        memset(outputs[output] + offset, 0, frames * sizeof(float));
    }
}

static void give_output(BfEngine* engine, const Chunk* chunk)
{
    const float* sources[BF_MAX_STAGES];
    uint32_t strides[BF_MAX_STAGES];
    uint32_t count = 0;
    for (uint32_t l = 0; l < engine->lane_count; ++l) {
        sources[count] = bf_lane_output(&engine->lanes[l], chunk->frames);
        strides[count] = engine->lanes[l].slots.span;
        count += sources[count] != NULL;
    }
    if (!count || !chunk->outputs) {
        silence(engine, chunk->outputs, chunk->offset, chunk->frames);
        return;
    }
    for (uint32_t output = 0; output < engine->outputs; ++output) {
        for (uint32_t s = 0; output && s < count; ++s) {
            sources[s] += strides[s];
        }
        engine->context.kernels.mix(chunk->outputs[output] + chunk->offset, sources, count,
                                    chunk->frames);
    }
}

// All of a chunk's input is taken before any of its output is written, so they may alias.
BF_HOT static void run(BfEngine* engine, const float* const* inputs, float* const* outputs,
                       size_t frames)
{
    for (Chunk chunk = {inputs, outputs, 0, 0}; chunk.offset < frames;
         chunk.offset += chunk.frames) {
        size_t room = frames - chunk.offset;
        for (uint32_t l = 0; l < engine->lane_count && !engine->context.broken; ++l) {
            const uint32_t lane_room = bf_lane_prepare(&engine->lanes[l]);
            room = lane_room < room ? lane_room : room;
        }
        if (engine->context.broken) {
            silence(engine, outputs, chunk.offset, frames - chunk.offset);
            return;
        }
        chunk.frames = (uint32_t)room;
        take_input(engine, &chunk);
        give_output(engine, &chunk);
        for (uint32_t l = 0; l < engine->lane_count; ++l) {
            bf_lane_advance(&engine->lanes[l], chunk.frames);
        }
    }
    engine->frames += frames;
    atomic_store_explicit(&engine->clock, has_rung_out(engine) ? BF_STOPPED : engine->frames,
                          memory_order_relaxed);
}

static bool is_quiet(const BfEngine* engine, const float* const* inputs, size_t frames)
{
    for (uint32_t input = 0; inputs && input < engine->inputs; ++input) {
        if (inputs[input] && !engine->context.kernels.is_quiet(inputs[input], frames)) {
            return false;
        }
    }
    return true;
}

BF_HOT static bool convolve(BfEngine* engine, const float* const* inputs, float* const* outputs,
                            size_t frames)
{
    if (engine->lane_count == 0 || (has_rung_out(engine) && is_quiet(engine, inputs, frames))) {
        silence(engine, outputs, 0, frames);
        engine->owed = (uint32_t)((engine->owed + frames) % engine->nominal_block);
        return !engine->context.broken;
    }
    for (uint32_t l = 0; l < engine->lane_count; ++l) {
        bf_lane_expect(&engine->lanes[l]);
    }
    const BfFloatMode mode = bf_flush_denormals();
    if (engine->owed) {
        run(engine, NULL, NULL, engine->owed);
        engine->owed = 0;
    }
    // So that a switch made during the silence is whole from the first sound.
    if (has_rung_out(engine)) {
        atomic_store_explicit(&engine->context.fades_from, 0, memory_order_relaxed);
        for (uint32_t l = 0; l < engine->lane_count; ++l) {
            bf_lane_forget(&engine->lanes[l]);
        }
    }
    run(engine, inputs, outputs, frames);
    for (uint32_t l = 0; l < engine->lane_count && !engine->context.broken; ++l) {
        bf_lane_tend(&engine->lanes[l], engine->nominal_block);
    }
    if (bf_float_mode() != mode) {
        bf_set_float_mode(mode);
    }
    return !engine->context.broken;
}

BF_HOT bool bf_engine_process(BfEngine* engine, const float* const* inputs, float* const* outputs,
                              size_t frames)
{
    bool works = true;
    for (; engine; engine = engine->after, inputs = (const float* const*)outputs) {
        works &= convolve(engine, inputs, outputs, frames);
    }
    return works;
}

void bf_engine_reset(BfEngine* engine)
{
    for (uint32_t l = 0; l < engine->lane_count; ++l) {
        BfLane* lane = &engine->lanes[l];
        bf_lane_reset(lane);
        if (engine->plan.block == 0) {
            lane->unplayed += lane->filled;
            lane->filled = 0;
        }
    }
    engine->quiet = engine->ring_out;
    atomic_store_explicit(&engine->clock, BF_STOPPED, memory_order_relaxed);
    if (engine->after) {
        bf_engine_reset(engine->after);
    }
}

void bf_engine_set_freewheel(BfEngine* engine, bool freewheel)
{
    for (; engine; engine = engine->after) {
        engine->context.freewheel = freewheel;
    }
}

void bf_engine_set_priority(BfEngine* engine, int priority)
{
    for (; engine; engine = engine->after) {
        bf_workers_set_priority(engine->context.workers, priority);
    }
}

BF_WARM bool bf_engine_is_broken(const BfEngine* engine)
{
    return engine->context.broken;
}

bool bf_engine_is_silent(const BfEngine* engine)
{
    return has_rung_out(engine) && (!engine->after || has_rung_out(engine->after));
}

const BfPlan* bf_engine_plan(const BfEngine* engine)
{
    return &engine->plan;
}

BF_WARM BfEngineStats bf_engine_stats(const BfEngine* engine)
{
    const BfLaneContext* context = &engine->context;
    BfEngineStats stats = {
        .late = atomic_load(&context->late),
        .bad_samples = atomic_load(&engine->bad_samples),
        .worker_time = bf_workers_time(context->workers),
        .device_jobs = atomic_load(&context->device_jobs),
        .failovers = atomic_load(&context->failovers),
    };
    if (engine->after) {
        stats.late += atomic_load(&engine->after->context.late);
        stats.worker_time += bf_workers_time(engine->after->context.workers);
    }
    for (uint32_t l = 0; l < engine->lane_count; ++l) {
        const BfLane* lane = &engine->lanes[l];
        if (!atomic_load(&lane->on_device)) {
            continue;
        }
        stats.device_share += (float)bf_stage_share(&lane->stage, engine->length);
        const float slack =
            (float)bf_plan_slack(&engine->plan, &lane->stage) / (float)engine->plan.rate;
        if (stats.slack == 0 || slack < stats.slack) {
            stats.slack = slack;
            stats.round_trip = (float)atomic_load(&lane->round_trip) / (float)BF_SECOND;
        }
    }
    return stats;
}

const char* bf_engine_device_failure(const BfEngine* engine)
{
    return atomic_load(&engine->context.has_failure) ? engine->context.failure.message : NULL;
}

static BfStatus start(BfEngine* engine, const BfResponse* response, const BfEngineOptions* options,
                      BfError* error)
{
    const BfPlan* plan = &engine->plan;
    uint32_t largest = 0;
    for (uint32_t s = 0; s < plan->stage_count; ++s) {
        const BfStage* stage = &plan->stages[s];
        if (stage->place == BF_PLACE_DEVICE && !options->device) {
            return BF_FAIL(error, BF_NO_DEVICE, "the plan needs a device, and none was given");
        }
        const int64_t rung = stage->first_tap + (int64_t)plan->latency +
                             (int64_t)(stage->partitions + 2 * stage->steps) * stage->block;
        engine->ring_out = (uint64_t)rung > engine->ring_out ? (uint64_t)rung : engine->ring_out;
        largest = stage->block > largest ? stage->block : largest;
    }
    engine->quiet = engine->ring_out;
    atomic_init(&engine->clock, BF_STOPPED);

    BfLaneContext* context = &engine->context;
    context->kernels = *(options->kernels ? options->kernels : bf_kernels_best());
    context->freewheel = plan->block == 0;
    context->broken = options->is_broken;
    context->has_retired = options->has_retired;
    const BfDemand demand = {plan->workers, 2 * largest,
                             plan->block ? plan->load - plan->callback_load : 0,
                             options->worker_priority};
    context->workers = bf_workers_new(demand, &context->arena);
    if (!context->workers) {
        return BF_FAIL_MEMORY(error);
    }
    context->scratch = bf_workers_caller_scratch(context->workers);

    for (uint32_t s = 0; s < plan->stage_count; ++s) {
        const BfLaneSetup setup = {response, plan, options,
                                   bf_plan_head_start(plan, s, options->stagger)};
        BF_TRY(bf_lane_init(&engine->lanes[engine->lane_count++], context, &plan->stages[s], &setup,
                            error));
    }
    return bf_workers_start(context->workers, error);
}

static BfStatus add_after(BfEngine* engine, const BfResponse* after, BfEngineOptions options,
                          BfError* error)
{
    const BfDimensions dimensions = bf_dimensions_of(after);
    const BfPlanRequest request = {engine->plan.block ? engine->plan.block : OFFLINE_CALL,
                                   .threads = options.build_threads ? options.build_threads : 1};
    const BfPlan plan = bf_plan(&dimensions, &request);
    options.device = NULL;
    BF_TRY(bf_engine_new(after, &plan, &options, &engine->after, error));
    engine->after->context.freewheel = engine->context.freewheel;
    engine->plan.memory += plan.memory;
    engine->plan.load += plan.load;
    engine->plan.callback_load += plan.callback_load;
    return BF_OK;
}

BfStatus bf_engine_new(const BfResponse* response, const BfPlan* plan,
                       const BfEngineOptions* options, BfEngine** engine, BfError* error)
{
    *engine = NULL;
    BF_TRY(bf_memory_check(plan->memory, "the filter", error));
    BfArena arena = {.is_tight =
                         plan->block == 0 && !plan->workers && plan->memory > BF_MOST_SHARED,
                     .expected = (size_t)plan->memory + sizeof **engine,
                     .threads = options->build_threads};
    BfEngine* self = bf_arena_take(&arena, 1, sizeof *self);
    if (!self) {
        return BF_FAIL_MEMORY(error);
    }
    self->context.arena = arena;
    self->inputs = response->inputs;
    self->outputs = response->outputs;
    self->nominal_block = plan->block ? plan->block : 1;
    self->length = plan->reach ? plan->reach : bf_response_length(response);
    self->plan = *plan;

    const BfFloatMode mode = bf_flush_denormals();
    BfStatus status = start(self, response, options, error);
    bf_set_float_mode(mode);
    if (status == BF_OK && response->after) {
        status = add_after(self, response->after, *options, error);
    }
    if (status != BF_OK) {
        bf_engine_free(self);
        return status;
    }
    *engine = self;
    return BF_OK;
}

void bf_engine_free(BfEngine* engine)
{
    if (!engine) {
        return;
    }
    bf_engine_free(engine->after);
    bf_workers_stop(engine->context.workers);
    for (uint32_t l = 0; l < engine->lane_count; ++l) {
        bf_lane_destroy(&engine->lanes[l]);
    }
    bf_arena_free(&engine->context.arena);
}
