// What every convolver is given in a benchmark, and how it is timed and checked.
#pragma once

#include "cli/json.h"
#include "dsp/filter/response.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

enum {
    BENCH_RATE = 48000,
    BENCH_PRIORITY = 70, // of the thread that processes, where SCHED_FIFO is allowed
};

// White noise through filters of decaying noise. The first `lead` frames, which are not timed, are
// longer than the filter, so that every partition is at work for all the rest.
typedef struct {
    BfResponse* response;
    uint32_t block;
    size_t lead;
    size_t frames; // the lead included
    float** inputs;
    float** outputs;
} Workload;

typedef struct {
    uint32_t inputs;
    uint32_t outputs;
    bool is_parallel; // a path from each input to its own output, not to all
    uint32_t taps;
    uint32_t block;
    uint32_t timed_frames;
    uint32_t ringing; // frames by which what is heard may outlast the filter
} WorkloadSize;

// Says so and exits with 1 unless `is_true`.
void bench_require(bool is_true, const char* what);

// A positive number from the command line.
uint32_t bench_count(const char* text);

Workload workload_new(WorkloadSize size);
void workload_free(Workload* workload);

// As a WAV with a channel for each filter.
void workload_write_filter(const Workload* workload, float gain, const char* path);

// Of the timed output against the direct sum, at a spread of samples.
double workload_residual_db(const Workload* workload);

// In seconds.
typedef struct {
    double wall;
    double cpu; // on all threads
} Times;

Times times_now(void);
double cpu_seconds(clockid_t clock);

// The number after `field`, such as "VmRSS:", in /proc/self/status.
double process_status(const char* field);

// Adds the CPU and wall time since `start`, in percent of the timed audio's length.
void workload_report_times(const Workload* workload, Times start, Times end, CliJson* json);
