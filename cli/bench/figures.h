// What `binfold bench` finds out about the CPU or one device.
#pragma once

#include "cli/bench/paced.h"

#define CLI_BENCH_BLOCKS 3U
#define CLI_SHOWS 2U // a matrix, and many stereo instances
#define CLI_TRIP_BLOCK 256U
#define CLI_OFFLINE_FILTER_SECONDS 10U

// How many paths of 1 s, in a square matrix, run as fast as real time at zero latency.
typedef struct {
    uint32_t block;
    double paths;          // `tested_paths` times `tested_speed`
    uint32_t tested_paths; // in the matrix that came nearest to real time
    double tested_speed;
    double device_share; // of that matrix's taps
} CliCapacity;

typedef struct {
    double seconds; // for all but the shows; 0 to play only those
    CliShow shows[CLI_SHOWS];
} CliProgramme;

typedef struct {
    int device; // its index, or -1 for the CPU
    char name[128];
    bool is_gpu;
    bool has_speeds; // all from `residual_db` on
    bool has_failed; // then `failure` says why, and there are no figures
    BfError failure;

    CliPaced paced[CLI_SHOWS];

    double residual_db;
    double trip_median; // seconds
    double trip_99;
    double trip_worst;
    double offline_speed;    // times real time
    double filter_bandwidth; // bytes a second
    double copy_bandwidth;
    CliCapacity capacities[CLI_BENCH_BLOCKS];
} CliFigures;

// These take about the programme's seconds, or what the smallest trials take if that is more.
void cli_bench_cpu(const CliProgramme* programme, CliFigures* figures);
void cli_bench_device(const BfOpenclInfo* info, const CliProgramme* programme, CliFigures* figures);
