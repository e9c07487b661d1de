// The levels of a session, which outlast any convolver: the mix, each output's trim, the meters,
// and the rule that keeps them and the filter from harming the drivers behind a crossover.
#pragma once

#include "cli/filter.h"

typedef struct {
    double gain_db;
    bool is_muted;
    bool is_inverted;
    double delay_ms;
} CliJackTrim;

// What the user has set.
typedef struct {
    BinfoldValues values; // those of the mix and of the engine
    CliJackTrim trims[BF_MAX_CHANNELS];
} CliJackKnobs;

#define CLI_JACK_KNOB(knobs, name) ((knobs)->values.of[BINFOLD_PARAM_##name])

// Since the start, or since they were cleared. Levels are linear.
typedef struct {
    float input_peaks[BF_MAX_CHANNELS];
    float output_peaks[BF_MAX_CHANNELS];
    uint64_t clips[BF_MAX_CHANNELS];
    uint64_t limited;
} CliJackPeaks;

// Start with zeros, and set the first two and `knobs.values`.
typedef struct {
    uint32_t inputs;
    uint32_t outputs;
    Binfold* convolver;
    CliJackKnobs knobs;

    BinfoldBand playing[BF_MAX_CHANNELS];
    const BinfoldBand* incoming; // of a filter that is about to play, or null
    // Once a crossover has played, drivers are taken to be behind the outputs for good.
    bool feeds_drivers;
    bool is_guarded[BF_MAX_CHANNELS];
    double most_bass_db[BF_MAX_CHANNELS]; // of the filter and the gains together

    CliJackPeaks peaks;
    float recent_input; // the highest of any channel since the terminal's meters took them
    float recent_output;
    // The convolver's counts, as far as they have been added to `peaks`.
    uint64_t counted_clips[BF_MAX_CHANNELS];
    uint64_t counted_limited;
    uint64_t untold_limited;
    uint64_t next_warning;
} CliJackDesk;

// Sets `convolver` up as the desk stands, and makes it the desk's. A failure changes nothing.
BfStatus cli_jack_desk_attach(CliJackDesk* desk, Binfold* convolver, BfError* error);

// Moves to `knobs`, unless that would harm a driver.
BfStatus cli_jack_desk_turn(CliJackDesk* desk, const CliJackKnobs* knobs, BfError* error);

// Fails if a filter with these bands would harm a driver.
BfStatus cli_jack_desk_check(const CliJackDesk* desk, const BinfoldBand* bands, BfError* error);

// A filter with these bands now plays.
void cli_jack_desk_adopt(CliJackDesk* desk, const BinfoldBand* bands);

// Brings the peaks up to date, and warns now and then while the ceiling acts.
void cli_jack_desk_meter(CliJackDesk* desk);
