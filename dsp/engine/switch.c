// The side of a movable engine's bank that loads and drops sets, off the audio thread.
#include "dsp/engine/engine.h"
#include "dsp/engine/state.h"

#define LONGEST_FADE (1U << 24) // frames: as far as a float counts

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

BfStatus bf_engine_switch(BfEngine* engine, const BfResponse* before, const BfResponse* after,
                          uint32_t fade_frames, BfError* error)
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
