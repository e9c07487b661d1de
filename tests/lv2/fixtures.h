// Filter files for the plugin to load, and what it should then play. Each test runs in an empty
// working folder of its own.
#pragma once

#include "tests/lv2/host.h"
#include "tests/support/loading.h"
#include "tests/support/suite.h"

#include <check.h>

// What the live stage must reach against the same cuts and shelves in the taps.
#define LIVE_DB (-110.0)

// A checked fixture: makes that folder, and removes it.
void enter_folder(void);
void remove_folder(void);

typedef struct {
    char text[BF_TEXT_SIZE];
} Path;

// The absolute path of `name` in the working folder.
Path path_of(const char* name);

void write_text(const char* name, const char* text);

// As a float WAV at the host's rate.
void write_sound(const char* name, const Signal* signal);
Signal read_sound(const char* name);

// Writes a WAV of noise that decays by 60 dB after a little silence, a channel for each output.
void write_room(const char* name, const BfVariant* variant, uint32_t length);

// Writes a WAV of noise with a channel from every input to every output, and returns its taps.
// Past two inputs, it has a channel for each output, from the input of that number.
BfResponse* write_filter(const char* name, const BfVariant* variant, uint32_t length);

// Saves a project in `folder` that plays the file `name` with the initial controls.
void write_project(const char* folder, const BfVariant* variant, const char* name);

// What the library makes of a request for this plugin; `name` may be null.
BfLoaded* load_for(const Host* host, const char* name, Loading request);

// Chooses the file by message, waits for it, and forgets the past.
void choose_file(Host* host, const char* name);

// Chooses it with a gain of 0 dB, for the next call.
void send_as_it_is(Host* host, BfText text, const char* name);

// The residual in dB of `frames` of noise, in place and in random calls, against `response` delayed
// by `latency`. The plugin must have no tail to ring out.
double play_noise(Host* host, const BfResponse* response, uint32_t latency, size_t frames);

#define PINK_PERIOD 4800U // a tenth of a second

// One period of pink noise on the first two channels, weighted as loudness is. The
// power of what a filter makes of it is therefore a loudness.
Signal weighted_pink(uint32_t channels);

// Over all channels, in dB.
double power_db(const Signal* signal, size_t first, size_t frames);

// The largest output sample for a tenth of a second of noise.
float peak_for_noise(Host* host);

#define assert_plays(host, response)                                                               \
    ck_assert_double_lt(play_noise((host), (response), 0, 12000), EXACT_DB)

#define assert_plays_live(host, response)                                                          \
    ck_assert_double_lt(play_noise((host), (response), 0, 12000), LIVE_DB)

#define assert_status(host, status)                                                                \
    ck_assert_int_eq((int)(host)->controls[BF_PARAM_STATUS], (status))
