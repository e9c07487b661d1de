#include "bench/workload.h"

#include "cli/audio/samples.h"
#include "dsp/base/clock.h"
#include "dsp/base/planes.h"
#include "dsp/filter/direct.h"

#include <errno.h>
#include <math.h>
#include <sndfile.h>
#include <stdlib.h>
#include <string.h>

enum {
    CHECKED_SAMPLES = 256
};

void bench_require(bool is_true, const char* what)
{
    if (!is_true) {
        fprintf(stderr, "%s: %s\n", program_invocation_short_name, what);
        exit(EXIT_FAILURE);
    }
}

uint32_t bench_count(const char* text)
{
    char* end = NULL;
    const unsigned long count = strtoul(text, &end, 10);
    bench_require(!*end && count > 0 && count <= UINT32_MAX, "a count must be a positive number");
    return (uint32_t)count;
}

static void fill_with_noise(float* samples, size_t count, uint32_t* drawn)
{
    for (size_t i = 0; i < count; ++i) {
        samples[i] = (float)cli_random((*drawn)++) * 0x1p-32F - 0.5F;
    }
}

// About unit gain, and 60 dB down at the end.
static void add_path(BfResponse* response, BfPath path, uint32_t length, uint32_t* drawn)
{
    BfError error;
    path.fir = response->fir_count;
    bench_require(bf_response_add_fir(response, length, &error) == BF_OK &&
                      bf_response_add_path(response, path, &error) == BF_OK,
                  error.message);
    float* taps = response->firs[path.fir].taps;
    fill_with_noise(taps, length, drawn);
    const double decay = pow(1e-3, 1.0 / length);
    double level = 12 / sqrt(length);
    for (uint32_t i = 0; i < length; ++i) {
        taps[i] *= (float)level;
        level *= decay;
    }
}

Workload workload_new(WorkloadSize size)
{
    Workload workload = {.block = size.block,
                         .lead = ((size.taps + size.ringing) / size.block + 1) * size.block};
    workload.frames = workload.lead + size.timed_frames / size.block * size.block;
    bench_require(workload.frames > workload.lead, "there is less than a block to time");
    BfError error;
    bench_require(
        bf_response_new(BENCH_RATE, size.inputs, size.outputs, &workload.response, &error) == BF_OK,
        error.message);
    workload.inputs = bf_planes_new(size.inputs, workload.frames);
    workload.outputs = bf_planes_new(size.outputs, workload.frames);
    bench_require(workload.inputs && workload.outputs, "out of memory");

    uint32_t drawn = 0;
    for (uint32_t input = 0; input < size.inputs; ++input) {
        fill_with_noise(workload.inputs[input], workload.frames, &drawn);
        for (uint32_t output = 0; output < size.outputs; ++output) {
            if (!size.is_parallel || input == output) {
                add_path(workload.response, (BfPath){input, output, 0}, size.taps, &drawn);
            }
        }
    }
    return workload;
}

void workload_free(Workload* workload)
{
    bf_response_free(workload->response);
    bf_planes_free(workload->inputs);
    bf_planes_free(workload->outputs);
}

void workload_write_filter(const Workload* workload, float gain, const char* path)
{
    const BfResponse* response = workload->response;
    const uint32_t channels = response->fir_count;
    const uint32_t length = bf_response_length(response);
    float* samples = calloc((size_t)length * channels, sizeof *samples);
    SF_INFO info = {.samplerate = BENCH_RATE,
                    .channels = (int)channels,
                    .format = SF_FORMAT_WAV | SF_FORMAT_FLOAT};
    SNDFILE* file = sf_open(path, SFM_WRITE, &info);
    bench_require(samples && file, "cannot write the filter");
    for (size_t s = 0; samples && s < (size_t)length * channels; ++s) {
        samples[s] = gain * response->firs[s % channels].taps[s / channels];
    }
    bench_require(sf_writef_float(file, samples, length) == length && !sf_close(file),
                  "cannot write the filter");
    free(samples);
}

double workload_residual_db(const Workload* workload)
{
    double exact_energy = 0;
    double error_energy = 0;
    for (uint32_t i = 0; i < CHECKED_SAMPLES; ++i) {
        const uint32_t output = i % workload->response->outputs;
        const size_t frame = workload->lead + cli_random(i) % (workload->frames - workload->lead);
        const double exact =
            bf_direct_sample(workload->response, (const float* const*)workload->inputs,
                             workload->frames, output, (int64_t)frame);
        const double error = workload->outputs[output][frame] - exact;
        exact_energy += exact * exact;
        error_energy += error * error;
    }
    return 10 * log10(error_energy / exact_energy);
}

double cpu_seconds(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / BF_SECOND;
}

Times times_now(void)
{
    return (Times){(double)bf_now() / BF_SECOND, cpu_seconds(CLOCK_PROCESS_CPUTIME_ID)};
}

double process_status(const char* field)
{
    char line[256] = "";
    FILE* file = fopen("/proc/self/status", "re");
    while (strncmp(line, field, strlen(field)) != 0) {
        bench_require(file && fgets(line, sizeof line, file), "cannot read /proc/self/status");
    }
    fclose(file);
    return strtod(line + strlen(field), NULL);
}

void workload_report_times(const Workload* workload, Times start, Times end, CliJson* json)
{
    const double seconds = (double)(workload->frames - workload->lead) / BENCH_RATE;
    cli_json_number(json, "cpu_percent", 100 * (end.cpu - start.cpu) / seconds);
    cli_json_number(json, "wall_percent", 100 * (end.wall - start.wall) / seconds);
}
