// A plan's stages, what they are planned from, and what follows from them.
#pragma once

#include "dsp/filter/response.h"

#include <stdbool.h>
#include <stdint.h>

#define BF_MIN_BLOCK 64U
#define BF_MAX_BLOCK (1U << 18)
#define BF_MAX_STAGES 14U
#define BF_MAX_BATCH 16U  // of a tier
#define BF_DEVICE_SETS 4U // of spectra, that a movable stage has room for on a device
#define BF_TILE_BINS 32U  // of a spectrum on the CPU
#define BF_OCTAVES 25U    // powers of two up to the longest filter

typedef enum {
    BF_PLACE_HEAD,     // in the call that brings the input: no latency
    BF_PLACE_CALLBACK, // on the calling thread, in even shares over the calls of its slack
    BF_PLACE_THREADS,
    BF_PLACE_DEVICE,
} BfPlace;

// A uniformly partitioned convolver for taps [first_tap, first_tap + partitions * block).
// A step takes one block of input and gives one block of output. A job is `steps` steps.
typedef struct {
    uint32_t block; // a power of two from BF_MIN_BLOCK to BF_MAX_BLOCK
    uint32_t partitions;
    uint32_t steps;    // 1 in live plans
    int32_t first_tap; // the head's is minus the latency; taps outside the filter are zeros
    BfPlace place;
    // For the CPU, when a job is one step: the sum of any of 2, 4, 8 and 16. Each is a tier of
    // later partitions whose products are done that many steps at a time (dsp/cpu/set.h).
    uint32_t tiers;
    bool is_movable; // it can switch to another set of spectra
    bool is_shared;  // a head's: the workers do some of it, while the caller waits for them
    float allowance; // seconds that a device may take over a live job
    uint32_t spare;  // of the partitions, those at the end that are only room to grow into
} BfStage;

// A part of a device.
typedef struct {
    double load;     // of its time, as in bf_device_load()
    uint64_t memory; // bytes
} BfDeviceShare;

// Stages cover the taps without overlap. Each but the head has
// first_tap + latency >= steps * block, and what is over is its slack.
typedef struct {
    uint32_t rate;
    uint32_t block;   // the nominal call length; 0 offline
    uint32_t latency; // frames by which the engine's output follows the convolution sum
    uint32_t workers; // threads beside the caller's
    uint32_t stage_count;
    BfStage stages[BF_MAX_STAGES];
    double load;          // estimated CPU seconds for a second of audio, on all threads
    double callback_load; // the part of that which only the calling thread can do
    double time;          // estimated wall seconds for a second of audio when run flat out
    uint32_t reach;       // as in BfDimensions
    uint64_t memory;      // estimated bytes of spectra and buffers in this process
    BfDeviceShare device;
    bool is_cramped; // with more of the device to spare, it would use more
} BfPlan;

// All that the planner needs to know of a response.
typedef struct {
    uint32_t rate;
    uint32_t inputs;
    uint32_t outputs;
    uint32_t lead;   // taps before the first that is not zero on any path
    uint32_t length; // taps up to the last that is not zero
    // How many paths, and how many distinct filters, are longer than 2^k taps.
    uint32_t paths_past[BF_OCTAVES];
    uint32_t filters_past[BF_OCTAVES];
    uint32_t paths;
    uint32_t filters;
    uint32_t reach;     // the most taps that a movable engine can switch to; 0 for a still one
    uint64_t idle_taps; // in filters that a movable engine holds though no path uses them now
    bool is_turning;    // it follows a head, so any job may switch
} BfDimensions;

// Times are measured on the device, in seconds.
typedef struct {
    double round_trip;       // a near-worst trivial job, from submitting to collecting
    double host_job;         // CPU time that each job costs this machine
    double transfer_byte;    // to or from the device
    double fft_frame;        // one transform, for each frame of its block
    double multiply_byte;    // for each of bf_multiply_bytes()
    double launch;           // for each command, however little it does
    uint32_t width;          // work-items that it takes to keep the device busy
    bool is_integrated;      // its memory is the computer's
    uint64_t memory;         // bytes that stages may take; 0 for any number
    uint64_t largest_buffer; // likewise
} BfDeviceCosts;

typedef struct {
    uint32_t block;   // live: the nominal call length. 0 asks for an offline plan
    uint32_t latency; // live: the plan has exactly this latency, whatever the block or device
    uint64_t frames;  // offline: the input's length if known, else 0
    uint32_t threads; // offline, with the caller; live, workers beside it. With 1 there are none
    const BfDeviceCosts* device; // null for the CPU alone
    bool prefer_device;  // give it all that it has the slack for, even where the CPU is cheaper
    BfDeviceShare taken; // of the device, by other engines
    bool no_standby;     // the CPU will not be kept ready to take over the device's stages
} BfPlanRequest;

BfDimensions bf_dimensions_of(const BfResponse* response);

// For an engine that starts with `response`, and can switch to any other of up to `reach` taps. The
// reach is at least the longest filter. With less than 2 there is no history to keep, and the
// engine is still.
BfDimensions bf_dimensions_to_move(const BfResponse* response, uint32_t reach);

// The part of the filter's length that a stage has, and that the device has: from 0 to 1.
double bf_stage_share(const BfStage* stage, uint32_t length);
double bf_plan_device_share(const BfPlan* plan, uint32_t length);

// The partitions of the stage's tier of `batch` steps, which begin at partition `batch` - 1.
// The first tier, which every stage has, is that of 1 step.
uint32_t bf_tier_partitions(const BfStage* stage, uint32_t batch);

// The most steps that a tier of the stage does at a time.
uint32_t bf_largest_batch(const BfStage* stage);

// Frames between the call that submits a stage's job and the call that needs its result.
uint32_t bf_plan_slack(const BfPlan* plan, const BfStage* stage);

// Frames of silence that the first job of stage `index` begins with. Engines with different values
// of `stagger` do their large partitions in different calls.
uint32_t bf_plan_head_start(const BfPlan* plan, uint32_t index, uint32_t stagger);

// "head", "callback", "threads" or "device".
const char* bf_place_name(BfPlace place);
