#include "tests/lv2/fixtures.h"

#include "tests/support/suite.h"

#include <sndfile.h>

#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char folder_path[] = "/tmp/binfold-lv2-XXXXXX";

void enter_folder(void)
{
    memcpy(strrchr(folder_path, '-'), "-XXXXXX", sizeof "-XXXXXX");
    ck_assert(mkdtemp(folder_path) && chdir(folder_path) == 0);
}

static int remove_entry(const char* path, const struct stat* status, int kind, struct FTW* place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void remove_folder(void)
{
    ck_assert_int_eq(nftw(folder_path, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
}

Path path_of(const char* name)
{
    Path path;
    snprintf(path.text, sizeof path.text, "%s/%s", folder_path, name);
    return path;
}

void write_text(const char* name, const char* text)
{
    FILE* file = fopen(name, "w");
    ck_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

BfResponse* write_filter(const char* name, const BfVariant* variant, uint32_t length)
{
    Random random = random_new(length);
    BfResponse* response = dense_response(&random, variant->inputs, variant->outputs, length);
    const uint32_t channels = response->filter_count;
    Signal frames = signal_silent(1, (size_t)length * channels);
    for (size_t n = 0; n < frames.frames; ++n) {
        frames.data[0][n] = response->filters[n % channels].taps[n / channels];
    }
    SF_INFO info = {.samplerate = HOST_RATE,
                    .channels = (int)channels,
                    .format = SF_FORMAT_WAV | SF_FORMAT_FLOAT};
    SNDFILE* file = sf_open(name, SFM_WRITE, &info);
    ck_assert(file && sf_writef_float(file, frames.data[0], length) == length);
    sf_close(file);
    signal_free(&frames);
    return response;
}

void choose_file(Host* host, const char* name)
{
    host_send_text(host, BF_TEXT_IR, path_of(name).text);
    host_settle(host);
    host_reactivate(host);
}

void write_project(const char* folder, const BfVariant* variant, const char* name)
{
    Host* host = host_open(variant->uri, HOST_EXPORTING);
    choose_file(host, name);
    assert_status(host, BF_FILTER_READY);
    host_save(host, path_of(folder).text);
    host_close(host);
}

BfLoaded* load_for(const Host* host, const char* name, BfLoadRequest request)
{
    request.files = &name;
    request.file_count = name ? 1 : 0;
    request.rate = HOST_RATE;
    request.inputs = host->variant->inputs;
    request.outputs = host->variant->outputs;
    BfLoaded* loaded = NULL;
    BfError error;
    assert_ok(bf_load(&request, &loaded, &error), error);
    return loaded;
}

double play_noise(Host* host, const BfResponse* response, uint32_t latency, size_t frames)
{
    Random random = random_new(frames);
    Signal input = signal_noise(&random, host->variant->inputs, frames);
    Signal output = host_render(host, &input, 0, true);
    const double residual = residual_db(response, &input, &output, latency);
    signal_free(&output);
    signal_free(&input);
    return residual;
}

float peak_for_noise(Host* host)
{
    Random random = random_new(0);
    Signal input = signal_noise(&random, host->variant->inputs, HOST_RATE / 10);
    Signal output = host_render(host, &input, 0, true);
    float peak = 0;
    for (uint32_t o = 0; o < output.channels; ++o) {
        for (size_t n = 0; n < output.frames; ++n) {
            peak = isnan(output.data[o][n]) ? INFINITY : fmaxf(peak, fabsf(output.data[o][n]));
        }
    }
    signal_free(&output);
    signal_free(&input);
    return peak;
}
