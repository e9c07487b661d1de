// The groups of options that several commands share, and the requests that they stand for.
#pragma once

#include "cli/options.h"
#include "dsp/device/backend.h"
#include "dsp/load/load.h"

#include <math.h>
#include <stdint.h>

#define CLI_MOST_MS (1000.0 * BF_MAX_TAPS / BF_MIN_RATE)

// FILTER. All zeros is no option given.
typedef struct {
    CliList files;
    CliList then;
    BfLoadRequest request; // but for the files
    bool has_blend;
} CliFilter;

extern const CliOption cli_filter_options[];  // where it comes from, and how to read it
extern const CliOption cli_shaping_options[]; // what is done to it
extern const CliOption cli_sound_options[];   // and to a reverb or a cabinet
extern const CliOption cli_tone_options[];    // --slope, the shelves, --width
extern const CliOption cli_head_options[];    // --speakers, --yaw, --pitch, --roll
extern const CliOption cli_inputs_options[];  // --inputs, for commands that have no audio to ask
extern const CliOption cli_rate_options[];    // --rate, likewise

// The groups of FILTER, for a command whose settings have a CliFilter at `offset`.
// clang-format off
#define CLI_FILTER_GROUPS(offset) \
    {"FILTER, one or more of", cli_filter_options, (offset)}, \
    {"Reading and shaping the filter", cli_shaping_options, (offset)}, \
    {"Tone", cli_tone_options, (offset)}, \
    {"Reverbs and cabinets", cli_sound_options, (offset)}, \
    {"Surround on headphones, with a set of directions", cli_head_options, (offset)}
// clang-format on

// Fails unless the options name a file, a preset or a cut, and on one that would have no effect.
BfStatus cli_filter_check(const CliFilter* filter, BfError* error);

// The request, which points into `filter`. The caller sets `rate`, and `inputs` if it knows them.
BfLoadRequest cli_filter_request(const CliFilter* filter);

// Says the loader's warnings on standard error, and unless `quiet` its choices too.
void cli_say_notes(const BfLoaded* loaded, bool quiet);

// The parts of cli_filter_check() and cli_say_notes() for cli_sound_options.
BfStatus cli_sound_check(const CliFilter* filter, BfError* error);
void cli_say_shaped(const BfShaped* shaped);

typedef struct {
    BfBackendKind kind;
    int device;       // for bf_backend_new()
    uint32_t threads; // 0 for every core
    uint32_t latency;
} CliBackend;

#define CLI_BACKEND_DEFAULTS ((CliBackend){.device = BF_ANY_DEVICE})

extern const CliOption cli_backend_options[]; // --backend, --device, --threads, --latency

// Fails on a --device that the backend would not use.
BfStatus cli_backend_check(const CliBackend* backend, BfError* error);

#define CLI_MOST_BLOCK (1U << 20) // for --block

// In dB; minus infinity is off.
typedef struct {
    double wet;
    double dry;
} CliMix;

#define CLI_MIX_DEFAULTS ((CliMix){.wet = 0, .dry = -INFINITY})

extern const CliOption cli_mix_options[]; // --wet, --dry

static inline double cli_gain(double decibels)
{
    return pow(10, decibels / 20);
}

static inline double cli_decibels(double gain)
{
    return 20 * log10(gain);
}
