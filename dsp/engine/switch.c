// The side of a movable engine's bank that loads and drops sets, off the audio thread.
#include "dsp/engine/engine.h"
#include "dsp/engine/state.h"
#include "dsp/filter/levels.h"

#include <math.h>

#define LONGEST_FADE (1U << 24) // frames: as far as a float counts

// The energy that a mixture of early new taps and late old ones may have, against the greater and
// the lesser of the two filters'.
#define LOUDEST_MIXTURE 1.2
#define FAINTEST_MIXTURE 0.4

// One stage's part in a switch.
typedef struct {
    BfChange change;
    uint32_t set;
    bool is_on_device;
} Arrival;

// Once a device has been given up it may still be at work on any set, so it keeps them all.
static bool has_device(const BfLane* lane)
{
    return atomic_load(&lane->on_device);
}

static void drop(BfLane* lane, uint32_t set, bool is_on_device)
{
    if (lane->cpu_stage) {
        bf_cpu_stage_drop(lane->cpu_stage, set);
    }
    if (is_on_device && has_device(lane)) {
        lane->device->drop(lane->device, set);
    }
}

void bf_engine_collect(BfEngine* engine)
{
    for (BfLane* lane = engine->lanes; lane < engine->lanes + engine->lane_count; ++lane) {
        const uint32_t retired = bf_bank_take_retired(&lane->bank);
        for (uint32_t set = 0; set < BF_MAX_SETS; ++set) {
            if (retired & 1U << set) {
                drop(lane, set, lane->bank.offers[set].is_on_device);
            }
        }
    }
}

// Where the device refuses and the CPU stands by, the CPU takes over when the set's turn comes.
static BfStatus load(BfLane* lane, const BfResponse* response, Arrival* arrival, BfError* error)
{
    const uint32_t like = arrival->change == BF_CHANGE_PATHS ? lane->bank.newest : BF_NO_SET;
    arrival->set = bf_bank_vacancy(&lane->bank);
    BfStatus status = BF_OK;
    if (lane->cpu_stage) {
        status = bf_cpu_stage_load(lane->cpu_stage, arrival->set, response, like, error);
    }
    if (status != BF_OK || !has_device(lane) || lane->is_refused) {
        return status;
    }
    status = lane->device->load(lane->device, arrival->set, response, like,
                                lane->cpu_stage ? lane->refusal : error);
    arrival->is_on_device = status == BF_OK;
    lane->is_refused = status != BF_OK && lane->cpu_stage;
    return lane->is_refused ? BF_OK : status;
}

static BfStatus check_fit(const BfEngine* engine, const BfResponse* response, BfError* error)
{
    if (!engine->plan.reach || response->inputs != engine->inputs ||
        response->outputs != engine->outputs ||
        bf_response_sounding_length(response) > engine->plan.reach) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "the engine was not made to switch to this filter");
    }
    return BF_OK;
}

// For each stage, of its taps and all later ones. A last entry is 0.
static void energies_from(const BfEngine* engine, const BfResponse* response, double* energies)
{
    uint32_t end = UINT32_MAX;
    energies[engine->lane_count] = 0;
    for (uint32_t l = engine->lane_count; l-- > 0;) {
        const uint32_t first = (uint32_t)fmax(engine->lanes[l].stage.first_tap, 0);
        energies[l] = energies[l + 1];
        for (const BfFir* fir = response->firs; fir < response->firs + response->fir_count; ++fir) {
            const uint32_t last = fir->length < end ? fir->length : end;
            energies[l] +=
                last > first ? bf_filter_energy(&(BfFir){fir->taps + first, last - first}) : 0;
        }
        end = first;
    }
}

// Stages that fade as soon as each can do so from the first to the last.
static bool would_lurch(const BfEngine* engine, const BfResponse* before, const BfResponse* after)
{
    double old[BF_MAX_STAGES + 1];
    double next[BF_MAX_STAGES + 1];
    energies_from(engine, before, old);
    energies_from(engine, after, next);
    for (uint32_t l = 1; l < engine->lane_count; ++l) {
        const double mixture = next[0] - next[l] + old[l];
        if (mixture > LOUDEST_MIXTURE * fmax(old[0], next[0]) ||
            mixture < FAINTEST_MIXTURE * fmin(old[0], next[0])) {
            return true;
        }
    }
    return false;
}

// Holds all fades back until the slowest of these arrivals can begin its own.
static void hold_fades(BfEngine* engine, const Arrival* arrivals)
{
    const uint64_t now = atomic_load(&engine->clock);
    uint64_t from = 0;
    for (uint32_t l = 0; now != BF_STOPPED && l < engine->lane_count; ++l) {
        const uint64_t own = bf_lane_next_fade(&engine->lanes[l], engine->plan.latency, now);
        from = arrivals[l].change != BF_CHANGE_NONE && own > from ? own : from;
    }
    atomic_store(&engine->context.fades_from, from);
}

bool bf_engine_has_room(BfEngine* engine)
{
    bf_engine_collect(engine);
    bool has_room = true;
    for (const BfLane* lane = engine->lanes; lane < engine->lanes + engine->lane_count; ++lane) {
        has_room &=
            !has_device(lane) || __builtin_popcount(lane->bank.loaded) < (int)BF_DEVICE_SETS;
    }
    return has_room;
}

bool bf_engine_is_holding(BfEngine* engine)
{
    const uint64_t now = atomic_load(&engine->clock);
    return now < atomic_load(&engine->context.fades_from) ||
           (now != BF_STOPPED && !bf_engine_has_room(engine));
}

static BfStatus switch_sets(BfEngine* engine, const BfResponse* before, const BfResponse* after,
                            uint32_t fade_frames, bool is_together, BfError* error)
{
    BfStatus status = check_fit(engine, after, error);
    if (status != BF_OK) {
        return status;
    }
    bf_engine_collect(engine);
    Arrival arrivals[BF_MAX_STAGES] = {0};
    const BfFloatMode mode = bf_flush_denormals();
    for (uint32_t l = 0; l < engine->lane_count && status == BF_OK; ++l) {
        arrivals[l].change = bf_stage_change(&engine->lanes[l].stage, before, after);
        if (arrivals[l].change != BF_CHANGE_NONE) {
            status = load(&engine->lanes[l], after, &arrivals[l], error);
        }
    }
    bf_set_float_mode(mode);

    if (status == BF_OK && is_together) {
        hold_fades(engine, arrivals);
    }
    fade_frames = fade_frames < 1 ? 1 : fade_frames < LONGEST_FADE ? fade_frames : LONGEST_FADE;
    for (uint32_t l = 0; l < engine->lane_count; ++l) {
        const Arrival arrival = arrivals[l];
        if (arrival.change != BF_CHANGE_NONE && status == BF_OK) {
            bf_bank_offer(&engine->lanes[l].bank, arrival.set,
                          (BfSetOffer){fade_frames, arrival.is_on_device});
        } else if (arrival.change != BF_CHANGE_NONE) {
            drop(&engine->lanes[l], arrival.set, arrival.is_on_device);
        }
    }
    bf_engine_collect(engine);
    return status;
}

BfStatus bf_engine_switch(BfEngine* engine, const BfResponse* before, const BfResponse* after,
                          uint32_t fade_frames, BfError* error)
{
    return switch_sets(engine, before, after, fade_frames, false, error);
}

BfStatus bf_engine_move(BfEngine* engine, const BfResponse* before, const BfResponse* after,
                        uint32_t fade_frames, BfError* error)
{
    const bool is_together = !bf_engine_is_holding(engine) && would_lurch(engine, before, after);
    return switch_sets(engine, before, after, fade_frames, is_together, error);
}
