// The offline pass as render and verify run it: its options, its convolver, and what is said of it.
#pragma once

#include "cli/audio/input.h"
#include "cli/filter.h"
#include "cli/json.h"

#include <stdatomic.h>

// What render and verify both take.
typedef struct {
    CliFilter filter;
    uint32_t block; // 0 for the offline plan
    bool is_direct;
    bool no_tail;
    bool json;
    bool quiet;
} CliPassOptions;

extern const CliOption cli_pass_options[];  // --no-tail, --json, --quiet
extern const CliOption cli_block_options[]; // --block, into a uint32_t

// Fails if there is no filter, or on options that contradict each other.
BfStatus cli_pass_check(const CliPassOptions* options, BfError* error);

bool cli_has_ceiling(const CliPassOptions* options);

// An offline convolver for a shaped filter. It plans for an input of `frames`, or 0 if that is not
// known, and for `threads`, or 0 for every core. The caller frees it, also after a failure.
BfStatus cli_convolver_new(const CliPassOptions* options, BinfoldFilter* filter, uint64_t frames,
                           uint32_t threads, Binfold** convolver, BfError* error);

// What it points to must outlive the pass.
typedef struct {
    const CliPassOptions* options;
    const BinfoldFilter* filter;
    Binfold* convolver;
    CliInput* input;         // where there are several, the one being read
    BinfoldReadFrames* read; // null reads `input`
    void* source;
    uint64_t frames; // of all the input, if it is as long as it says; else 0
    double gain_db;  // on top of --wet and --dry
    bool no_ceiling;
    bool holds_full_scale;         // the ceiling is on, and no higher than that
    bool is_checked;               // as in BinfoldPass
    const atomic_bool* is_watched; // progress is shown only while this is true, or is null
} CliPassRequest;

typedef struct {
    CliPassRequest request;
    BinfoldExtent extent;
    uint64_t frames; // of output, or 0 if the input does not say
    uint64_t next_progress;
} CliPass;

// It ends with the next, with binfold_render_end(), or with its convolver.
BfStatus cli_pass_begin(CliPass* pass, const CliPassRequest* request, BfError* error);

// Shows progress on a terminal too.
BfStatus cli_pass_next(CliPass* pass, BinfoldChunk* chunk, BfError* error);

// What is reported of a pass, which may be long after its end.
typedef struct {
    const char* backend;
    BinfoldEngineInfo engine;
    uint64_t device_jobs;
    uint32_t outputs;
} CliPassFacts;

CliPassFacts cli_pass_facts(const CliPass* pass);

// Says on standard error what was wrong with the input or the device.
void cli_pass_warn(const CliPassFacts* facts, const CliInput* input);

// Adds the members that render and verify both report.
void cli_pass_describe(const CliPassFacts* facts, const CliInput* input, CliJson* json);
