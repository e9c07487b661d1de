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

void write_sound(const char* name, const Signal* signal)
{
    Signal frames = signal_silent(1, signal->frames * signal->channels);
    for (uint32_t c = 0; c < signal->channels; ++c) {
        for (size_t n = 0; n < signal->frames; ++n) {
            frames.data[0][n * signal->channels + c] = signal->data[c][n];
        }
    }
    SF_INFO info = {.samplerate = HOST_RATE,
                    .channels = (int)signal->channels,
                    .format = SF_FORMAT_WAV | SF_FORMAT_FLOAT};
    SNDFILE* file = sf_open(name, SFM_WRITE, &info);
    const sf_count_t count = (sf_count_t)signal->frames;
    ck_assert(file && sf_writef_float(file, frames.data[0], count) == count);
    sf_close(file);
    signal_free(&frames);
}

Signal read_sound(const char* name)
{
    SF_INFO info = {0};
    SNDFILE* file = sf_open(name, SFM_READ, &info);
    ck_assert_ptr_nonnull(file);
    Signal signal = signal_silent((uint32_t)info.channels, (size_t)info.frames);
    Signal frames = signal_silent(1, signal.frames * signal.channels);
    ck_assert(sf_readf_float(file, frames.data[0], info.frames) == info.frames);
    sf_close(file);
    for (size_t n = 0; n < frames.frames; ++n) {
        signal.data[n % signal.channels][n / signal.channels] = frames.data[0][n];
    }
    signal_free(&frames);
    return signal;
}

void write_room(const char* name, const BfVariant* variant, uint32_t length)
{
    Random random = random_new(length);
    Signal room = signal_noise(&random, variant->outputs, length);
    for (uint32_t c = 0; c < room.channels; ++c) {
        for (uint32_t n = 0; n < length; ++n) {
            const double gain = 6 / sqrt(length) * pow(10, -3.0 * n / length);
            room.data[c][n] *= n < length / 50 ? 0 : (float)gain;
        }
    }
    write_sound(name, &room);
    signal_free(&room);
}

BfResponse* write_filter(const char* name, const BfVariant* variant, uint32_t length)
{
    Random random = random_new(length);
    const bool is_dense = variant->inputs <= 2;
    BfResponse* response = is_dense
                               ? dense_response(&random, variant->inputs, variant->outputs, length)
                               : empty_response(variant->inputs, variant->outputs);
    for (uint32_t o = 0; !is_dense && o < variant->outputs; ++o) {
        add_noise_path(response, &random, o, o, length);
    }
    Signal taps = {.channels = response->fir_count, .frames = length};
    for (uint32_t c = 0; c < taps.channels; ++c) {
        taps.data[c] = response->firs[c].taps;
    }
    write_sound(name, &taps);
    return response;
}

void choose_file(Host* host, const char* name)
{
    host_send_text(host, BF_TEXT_IR, path_of(name).text);
    host_settle(host);
    host_reactivate(host);
}

void send_as_it_is(Host* host, BfText text, const char* name)
{
    host_send_choice(host, text, path_of(name).text, &(BfFileSettings){.gain_kind = BF_GAIN_FIXED});
}

void write_project(const char* folder, const BfVariant* variant, const char* name)
{
    Host* host = host_open(variant->uri, HOST_EXPORTING);
    choose_file(host, name);
    assert_status(host, BF_FILTER_READY);
    host_save(host, path_of(folder).text);
    host_close(host);
}

BfLoaded* load_for(const Host* host, const char* name, Loading request)
{
    request.files = &name;
    request.file_count = name ? 1 : 0;
    request.rate = HOST_RATE;
    request.inputs = host->variant->inputs;
    request.outputs = host->variant->outputs;
    BfLoaded* loaded = NULL;
    BfError error;
    assert_ok(load_and_shape(&request, &loaded, &error), error);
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

// ITU-R BS.1770's shelf and high-pass, as the analogue filters that they stand for.
static double k_weight(double hz)
{
    const double shelf = pow(hz / 1682, 4);
    const double low = pow(hz / 38.1, 2);
    return (1 + 2.51 * shelf) / (1 + shelf) * pow(low / (1 + low), 2);
}

Signal weighted_pink(uint32_t channels)
{
    Random random = random_new(0);
    Signal pink = signal_silent(channels, PINK_PERIOD);
    double wave[PINK_PERIOD];
    for (uint32_t n = 0; n < PINK_PERIOD; ++n) {
        wave[n] = sin(2 * M_PI * n / PINK_PERIOD);
    }
    for (uint32_t c = 0; c < channels && c < 2; ++c) {
        for (uint32_t line = 2; line <= 2000; ++line) {
            const double size = sqrt(k_weight(10.0 * line) / line) / 20;
            const uint32_t phase = random_below(&random, PINK_PERIOD);
            for (uint32_t n = 0; n < PINK_PERIOD; ++n) {
                pink.data[c][n] += (float)(size * wave[(line * n + phase) % PINK_PERIOD]);
            }
        }
    }
    return pink;
}

double power_db(const Signal* signal, size_t first, size_t frames)
{
    double energy = 0;
    for (uint32_t c = 0; c < signal->channels; ++c) {
        for (size_t n = first; n < first + frames; ++n) {
            energy += (double)signal->data[c][n] * signal->data[c][n];
        }
    }
    return 10 * log10(energy / (double)frames + 1e-30);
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
