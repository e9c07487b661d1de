// One pass of an input through a filter, offline, chunk by chunk. What comes out is in time with
// what went in: the plan's latency and the filter's are removed, and the dry signal is mixed in.
#pragma once

#include "cli/audio/input.h"
#include "cli/audio/window.h"
#include "cli/groups.h"
#include "cli/json.h"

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

// It is valid until the next one.
typedef struct {
    float* samples; // interleaved
    size_t frames;  // 0 at the end
    uint64_t first; // the first frame's number
} CliChunk;

typedef struct {
    BfChoice choice;
    size_t chunk_frames; // at most
    uint64_t frames;     // of output, if the input is as long as it says; 0 if it does not say

    const CliPassOptions* options;
    const BfResponse* response;
    CliInput* input;
    BfEngine* engine; // null for the direct sum
    CliWindow window;
    float** planes;
    float* samples;
    double wet;
    double dry;
    uint64_t delay; // by which the engine's output follows the result
    uint64_t tail;
    uint64_t fed; // frames given to the engine, silence after the input included
    bool input_has_ended;
    uint64_t next_progress;
} CliPass;

// Builds the engine. `options`, `response` and `input` must outlive the pass. With `is_checked`,
// cli_pass_exact() may be called and `window` holds each chunk's input.
BfStatus cli_pass_init(CliPass* pass, const CliPassOptions* options, BfBackend* backend,
                       const BfResponse* response, CliInput* input, bool is_checked,
                       BfError* error);

// Accepts a zeroed or failed pass.
void cli_pass_destroy(CliPass* pass);

// Shows progress on a terminal too.
BfStatus cli_pass_next(CliPass* pass, CliChunk* chunk, BfError* error);

// What a sample of the latest chunk should be, by the direct sum.
double cli_pass_exact(const CliPass* pass, uint32_t output, uint64_t frame);

// At the end, says on standard error what was wrong with the input or the device.
void cli_pass_warn(const CliPass* pass);

// Adds the members that render and verify both report.
void cli_pass_describe(const CliPass* pass, CliJson* json);
