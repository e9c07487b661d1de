// The offline pass as render and verify run it: its options, its engine, and what is said of it.
#pragma once

#include "cli/audio/input.h"
#include "cli/groups.h"
#include "cli/json.h"
#include "dsp/player/offline.h"

#include <stdatomic.h>

// --backend direct, the word after those of BfBackendKind.
#define CLI_BACKEND_DIRECT (BF_BACKEND_OPENCL + 1)

// What render and verify both take.
typedef struct {
    CliFilter filter;
    CliBackend backend;
    CliMix mix;
    uint32_t block; // 0 for the offline plan
    bool no_tail;
    bool json;
    bool quiet;
} CliPassOptions;

extern const CliOption cli_pass_options[];  // --no-tail, --json, --quiet
extern const CliOption cli_block_options[]; // --block, into a uint32_t

// Fails if there is no filter, or on options that contradict each other.
BfStatus cli_pass_check(const CliPassOptions* options, BfError* error);

typedef struct {
    BfEngine* engine; // null for the direct sum
    BfChoice choice;
} CliEngine;

// Plans for an input of `frames`, or 0 if that is not known, and for `threads`, or 0 for every
// core.
BfStatus cli_engine_build(CliEngine* engine, const CliPassOptions* options, BfBackend* backend,
                          const BfResponse* response, uint64_t frames, uint32_t threads,
                          BfError* error);

// What it points to must outlive the pass.
typedef struct {
    const CliPassOptions* options;
    const BfResponse* response;
    const CliEngine* engine;
    CliInput* input;    // where there are several, the one being read
    BfReadFrames* read; // null reads `input`
    void* source;
    uint64_t frames; // of all the input, if it is as long as it says; else 0
    double gain_db;  // on top of --wet and --dry
    float ceiling;   // these two as in BfOfflineRequest
    bool is_checked;
    const BfScene* scene; // these two for --track, or null
    const BfTrack* track;
    const atomic_bool* is_watched; // progress is shown only while this is true, or is null
} CliPassRequest;

typedef struct {
    CliPassRequest request;
    BfOffline offline;
    uint64_t frames; // of output, or 0 if the input does not say
    uint64_t next_progress;
} CliPass;

BfStatus cli_pass_init(CliPass* pass, const CliPassRequest* request, BfError* error);

// Accepts a zeroed or failed pass.
void cli_pass_destroy(CliPass* pass);

// Shows progress on a terminal too.
BfStatus cli_pass_next(CliPass* pass, BfChunk* chunk, BfError* error);

// What is reported of a pass, which may be long after its end.
typedef struct {
    const char* backend;
    BfChoice choice;
    uint64_t device_jobs;
    uint32_t outputs;
    BfError take_over; // why the CPU took over from the device, or empty
} CliPassFacts;

CliPassFacts cli_pass_facts(const CliPass* pass);

// Says on standard error what was wrong with the input or the device.
void cli_pass_warn(const CliPassFacts* facts, const CliInput* input);

// Adds the members that render and verify both report.
void cli_pass_describe(const CliPassFacts* facts, const CliInput* input, CliJson* json);
