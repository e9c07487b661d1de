#include "tests/device/rig.h"

#include <dirent.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

// A tap in every partition, and few enough for the direct sum of every sample to be quick.
#define TAP_SPACING 61U

// The worst sample's error, relative to the signal's level. Rounding peaks near -120 dB.
#define WORST_SAMPLE_DB (-110.0)

Show show;
Control* control;

static void add_sparse_path(Random* random, uint32_t input, uint32_t output, uint32_t length)
{
    float* taps = add_silent_path(show.response, input, output, length);
    for (uint32_t k = (length - 1) % TAP_SPACING; k < length; k += TAP_SPACING) {
        taps[k] = 0.1F * random_sample(random);
        for (size_t t = k; t < SHOW_FRAMES; ++t) {
            show.exact[output][t] += (double)taps[k] * show.input.data[input][t - k];
        }
    }
}

void rig_set_up(void)
{
    // A helper opens the control through this process's descriptor, so there is no file to remove.
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(), memfd_create("control", 0));
    setenv(CONTROL_VARIABLE, path, true);
    control = control_open();

    Random random = random_new(0);
    show = (Show){
        .response = empty_response(SHOW_CHANNELS, SHOW_CHANNELS),
        .input = signal_noise(&random, SHOW_CHANNELS, SHOW_FRAMES),
    };
    show.response->rate = SHOW_RATE;
    for (size_t c = 0; c < SHOW_CHANNELS; ++c) {
        show.exact[c] = calloc(SHOW_FRAMES, sizeof(double));
        ck_assert_ptr_nonnull(show.exact[c]);
    }
    add_sparse_path(&random, 0, 0, SHOW_TAPS);
    add_sparse_path(&random, 0, 1, TAP_SPACING); // ends before the device's stages begin
    add_sparse_path(&random, 1, 1, SHOW_TAPS - 777);
}

void rig_tear_down(void)
{
    bf_response_free(show.response);
    signal_free(&show.input);
    for (size_t c = 0; c < SHOW_CHANNELS; ++c) {
        free(show.exact[c]);
    }
    assert_nothing_left();
}

void set_fault(const char* fault)
{
    strncpy(control->fault, fault, sizeof control->fault - 1);
}

BfRemote* open_any(void)
{
    BfRemote* remote = NULL;
    BfError error;
    assert_ok(bf_remote_open(BF_ANY_DEVICE, &remote, &error), error);
    return remote;
}

Take take_new(BfEngine* engine)
{
    bf_engine_set_freewheel(engine, true);
    return (Take){engine, signal_silent(SHOW_CHANNELS, SHOW_FRAMES), 0};
}

Take take_on(BfRemote* remote, uint32_t latency)
{
    const BfDeviceCosts costs = {.round_trip = 1e-3};
    const BfDimensions dimensions = bf_dimensions_of(show.response);
    const BfPlanRequest request = {SHOW_BLOCK, latency, 0, 2, &costs, .prefer_device = true};
    const BfPlan plan = bf_plan(&dimensions, &request);
    ck_assert_double_gt(bf_plan_device_share(&plan, SHOW_TAPS), latency ? 0.999 : 0.5);

    const BfEngineOptions options = {.device = &remote->device, .standby = true};
    BfEngine* engine = NULL;
    BfError error;
    assert_ok(bf_engine_new(show.response, &plan, &options, &engine, &error), error);
    return take_new(engine);
}

bool take_play(Take* take, size_t end)
{
    bool works = true;
    for (; take->played < end; take->played += SHOW_BLOCK) {
        const float* inputs[SHOW_CHANNELS];
        float* outputs[SHOW_CHANNELS];
        for (size_t c = 0; c < SHOW_CHANNELS; ++c) {
            inputs[c] = show.input.data[c] + take->played;
            outputs[c] = take->output.data[c] + take->played;
        }
        works = bf_engine_process(take->engine, inputs, outputs, SHOW_BLOCK);
    }
    return works;
}

void take_finish(Take* take)
{
    ck_assert(take_play(take, SHOW_FRAMES));
    const size_t latency = bf_engine_plan(take->engine)->latency;
    double energy = 0;
    double error = 0;
    double worst = 0;
    for (size_t c = 0; c < SHOW_CHANNELS; ++c) {
        for (size_t t = 0; t < SHOW_FRAMES; ++t) {
            const double exact = t < latency ? 0 : show.exact[c][t - latency];
            const double off = take->output.data[c][t] - exact;
            energy += exact * exact;
            error += off * off;
            worst = off * off > worst ? off * off : worst;
        }
    }
    ck_assert_double_le(10 * log10(error / energy), EXACT_DB);
    ck_assert_double_le(10 * log10(worst * SHOW_CHANNELS * SHOW_FRAMES / energy), WORST_SAMPLE_DB);
}

void take_free(Take* take)
{
    bf_engine_free(take->engine);
    signal_free(&take->output);
}

size_t count_lines(const char* path, const char* text)
{
    FILE* file = fopen(path, "re");
    size_t count = 0;
    char line[4096];
    while (file && fgets(line, sizeof line, file)) {
        count += strstr(line, text) != NULL;
    }
    if (file) {
        fclose(file);
    }
    return count;
}

// Counts the numbered entries of `folder` whose file `name` holds `text`, and gives one's number.
static size_t count_holding(const char* folder, const char* name, const char* text, pid_t* number)
{
    DIR* entries = opendir(folder);
    ck_assert_ptr_nonnull(entries);
    size_t count = 0;
    for (const struct dirent* entry = readdir(entries); entry; entry = readdir(entries)) {
        const pid_t found = (pid_t)strtol(entry->d_name, NULL, 10);
        char path[128];
        snprintf(path, sizeof path, "%s/%d/%s", folder, found, name);
        if (found > 0 && count_lines(path, text)) {
            *number = found;
            ++count;
        }
    }
    closedir(entries);
    return count;
}

size_t count_children(pid_t* child)
{
    char parent[32];
    snprintf(parent, sizeof parent, "PPid:\t%d\n", getpid());
    return count_holding("/proc", "status", parent, child);
}

pid_t own_helper(void)
{
    pid_t child = 0;
    ck_assert_uint_eq(count_children(&child), 1);
    return child;
}

// With a null `target`, all of them.
static size_t count_links(const char* folder, const char* target)
{
    DIR* entries = opendir(folder);
    ck_assert_ptr_nonnull(entries);
    size_t count = 0;
    for (const struct dirent* entry = readdir(entries); entry; entry = readdir(entries)) {
        char link[256] = "";
        const ssize_t length = readlinkat(dirfd(entries), entry->d_name, link, sizeof link - 1);
        count += target ? length > 0 && strstr(link, target) : entry->d_name[0] != '.';
    }
    closedir(entries);
    return count;
}

size_t count_entries(const char* folder)
{
    return count_links(folder, NULL);
}

void assert_nothing_left(void)
{
    siginfo_t child;
    ck_assert_msg(waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) < 0, "a child is left");
    ck_assert_uint_eq(count_lines("/proc/self/maps", "memfd:binfold"), 0);
    ck_assert_uint_eq(count_links("/proc/self/fd", "memfd:binfold"), 0);
    // A thread that has been joined can stay listed for a moment.
    pid_t thread = 0;
    assert_soon(count_holding("/proc/self/task", "comm", "binfold-supervisor", &thread) == 0);
}
