// Engines as they run live: built by a backend, with deadlines and standby, and called by a
// clock.
#pragma once

#include "dsp/base/limits.h"
#include "dsp/device/remote.h"
#include "dsp/plan/noise.h"

#define CLI_PACED_BLOCK 256U
#define CLI_MOST_INSTANCES 256U

typedef struct {
    BfNoiseShape shape;
    uint32_t instances;
    uint32_t latency; // frames
    double seconds;
} CliShow;

typedef struct {
    CliShow show;
    bool is_beyond_cpu; // so it was not played, and there are no figures
    bool is_realtime;   // the calls had real-time priority
    bool has_standby;
    double device_share; // of the taps, at the start
    uint64_t late_calls; // that ended after the next should have begun
    uint64_t late_jobs;
    uint32_t take_overs; // stages that went to the CPU, and engines that fell silent
    double host_load;    // cores: this process and the helper
    double audio_load;   // cores: the calling thread
} CliPaced;

typedef struct {
    float* inputs[BF_MAX_CHANNELS]; // free() the first to release them all
    float* outputs[BF_MAX_CHANNELS];
} CliChannels;

// Replaces the channels with ones that are `frames` long. The inputs are noise.
BfStatus cli_make_channels(CliChannels* channels, const BfResponse* response, size_t frames,
                           BfError* error);

// `remote` is device `index`, or null for the CPU.
BfStatus cli_play_paced(const CliShow* show, const BfRemote* remote, int index, CliPaced* paced,
                        BfError* error);
