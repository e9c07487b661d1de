// An engine with filters of noise, on the CPU or a device, run as fast as it goes.
#pragma once

#include "dsp/base/limits.h"
#include "dsp/engine/engine.h"
#include "dsp/plan/noise.h"

typedef enum {
    CLI_TRIAL_OFFLINE,
    CLI_TRIAL_LIVE,      // at zero latency, with all on the device that it has the slack for
    CLI_TRIAL_ONE_STAGE, // with no slack, so that each call waits for one whole job
} CliTrialKind;

typedef struct {
    BfResponse* response;
    BfEngine* engine;
    uint32_t call; // frames
    float* inputs[BF_MAX_CHANNELS];
    float* outputs[BF_MAX_CHANNELS];
} CliTrial;

// `device` is null for the CPU. `block` is not used offline. Call cli_trial_destroy() even if
// this fails.
BfStatus cli_trial_init(CliTrial* trial, BfDevice* device, BfNoiseShape dimensions,
                        CliTrialKind kind, uint32_t block, BfError* error);
void cli_trial_destroy(CliTrial* trial);

// Plays at least `frames` frames. The input is the same in every call.
BfStatus cli_trial_play(CliTrial* trial, uint64_t frames, BfError* error);

// Plays until every partition is at work.
BfStatus cli_trial_fill(CliTrial* trial, BfError* error);

// Fills, then plays for about `seconds`. `speed` is seconds of audio for each second.
BfStatus cli_trial_speed(CliTrial* trial, double seconds, double* speed, BfError* error);

// Plays fresh noise through a new trial, and compares a spread of the output with the direct sum.
BfStatus cli_trial_residual(CliTrial* trial, double* residual_db, BfError* error);
