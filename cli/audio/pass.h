// The offline pass as render and verify run it: its options, its engine, and what is said of it.
#pragma once

#include "cli/audio/input.h"
#include "cli/groups.h"
#include "cli/json.h"
#include "dsp/player/offline.h"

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
    BfOffline offline;
    BfChoice choice;
    uint64_t frames; // of output, if the input is as long as it says; 0 if it does not say

    const CliPassOptions* options;
    CliInput* input;
    BfEngine* engine; // null for the direct sum
    uint64_t next_progress;
} CliPass;

// Builds the engine. `options`, `response` and `input` must outlive the pass. `is_checked` is that
// of BfOfflineRequest.
BfStatus cli_pass_init(CliPass* pass, const CliPassOptions* options, BfBackend* backend,
                       const BfResponse* response, CliInput* input, bool is_checked,
                       BfError* error);

// Accepts a zeroed or failed pass.
void cli_pass_destroy(CliPass* pass);

// Shows progress on a terminal too.
BfStatus cli_pass_next(CliPass* pass, BfChunk* chunk, BfError* error);

// At the end, says on standard error what was wrong with the input or the device.
void cli_pass_warn(const CliPass* pass);

// Adds the members that render and verify both report.
void cli_pass_describe(const CliPass* pass, CliJson* json);
