// The levels of a session, which outlast any convolver: the mix, each output's trim, the meters,
// and the rule that keeps them and the filter from harming the drivers behind a crossover.
#pragma once

#include "cli/filter.h"
#include "cli/jack/guard.h"

#define CLI_JACK_MOST_SPARES 6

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
    // On top of those. Its mute is not used: one output may be let out of a mute of all.
    CliJackTrim all;
    bool is_muted_with_all[BF_MAX_CHANNELS];
    bool is_hushed; // by the desktop's mute
} CliJackKnobs;

// An output's own trim with that of all.
CliJackTrim cli_jack_heard_trim(const CliJackKnobs* knobs, uint32_t output);

// What is known of a filter that has been read.
typedef struct {
    uint32_t rate;
    uint32_t taps;
    uint32_t undeclared; // on the desktop: frames from its latency to its peak
    double headroom_db;  // that was taken off it
    double gain_db[2];   // of its files
    BinfoldKept kept[2];
    bool turns; // with the head
    bool follows_rate;
    BinfoldBand bands[BF_MAX_CHANNELS];
} CliJackFacts;

// The filter that plays, ready at another rate.
typedef struct {
    Binfold* convolver; // or null
    CliJackFacts facts;
} CliJackSpare;

#define CLI_JACK_KNOB(knobs, name) ((knobs)->values.of[BINFOLD_PARAM_##name])

// Since the start, or since they were cleared. Levels are linear.
typedef struct {
    float input_peaks[BF_MAX_CHANNELS];
    float output_peaks[BF_MAX_CHANNELS];
    uint64_t clips[BF_MAX_CHANNELS];
    uint64_t limited;
} CliJackPeaks;

// Start with zeros, and set the first three and `knobs.values`.
typedef struct {
    uint32_t inputs;
    uint32_t outputs;
    bool is_desktop;
    Binfold* convolver;
    CliJackSpare spares[CLI_JACK_MOST_SPARES];
    CliJackKnobs knobs;

    BinfoldBand playing[BF_MAX_CHANNELS];
    const BinfoldBand* incoming; // of a filter that is about to play, or null
    // Once a crossover has played, drivers are taken to be behind the outputs.
    bool feeds_drivers;
    CliJackGuard guards[BF_MAX_CHANNELS];
    char keeper[256];   // the client whose `forget` drops the guards
    bool is_forgotten;  // and no filter has come since
    bool forgets_trims; // likewise, nor has a trim been set
    bool is_unsaved;

    CliJackPeaks peaks;
    float recent_input; // the highest of any channel since the terminal's meters took them
    float recent_output;
    // The convolver's counts, as far as they have been added to `peaks`.
    uint64_t counted_clips[BF_MAX_CHANNELS];
    uint64_t counted_limited;
    uint64_t untold_limited;
    uint64_t next_warning;
} CliJackDesk;

// Sets `convolver` up as the desk stands.
BfStatus cli_jack_desk_prepare(const CliJackDesk* desk, Binfold* convolver, BfError* error);

// Makes such a one the desk's.
void cli_jack_desk_attach(CliJackDesk* desk, Binfold* convolver);

// Passes on the values of `knobs` as they stand.
void cli_jack_desk_mix(const CliJackDesk* desk);

// Moves to `knobs`, unless that would harm a driver.
BfStatus cli_jack_desk_turn(CliJackDesk* desk, const CliJackKnobs* knobs, BfError* error);

// Fails if a filter with these bands would harm a driver.
BfStatus cli_jack_desk_check(const CliJackDesk* desk, const BinfoldBand* bands, BfError* error);

// A filter with these bands now plays.
void cli_jack_desk_adopt(CliJackDesk* desk, const BinfoldBand* bands);

// Drops the guards, and changes nothing that is heard.
void cli_jack_desk_forget(CliJackDesk* desk);

// Brings the peaks up to date, and warns now and then while the ceiling acts.
void cli_jack_desk_meter(CliJackDesk* desk);
