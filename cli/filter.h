// The options that say which filter plays and how, which most commands share.
#pragma once

#include "cli/options.h"

#include <math.h>

#define CLI_MOST_STEPS (2 * BF_MAX_CHANNELS + 2)
#define CLI_MOST_BLOCK (1U << 20) // for --block
#define CLI_SILENT_WARNING "the filter is silent: it has no tap but zeros"

typedef struct {
    BinfoldStep steps[CLI_MOST_STEPS];
    size_t step_count;
    BinfoldValues values;
    bool is_given[BINFOLD_PARAM_COUNT];
    uint32_t rate; // these two are 0 unless they are given
    uint32_t inputs;
    int device; // as in BinfoldConfig
} CliFilter;

// As with no option.
void cli_filter_init(CliFilter* filter);
void cli_filter_init_live(CliFilter* filter); // for sound that is played: the gains are auto

// Each of these is for a CliFilter. Those of the first line are made from the table of parameters.
extern const CliOption cli_cut_options[], cli_reading_options[], cli_shaping_options[],
    cli_tone_options[], cli_sound_options[], cli_second_options[], cli_head_options[],
    cli_mix_options[], cli_ceiling_options[], cli_headroom_options[], cli_engine_options[];
extern const CliOption cli_step_options[];        // --ir, --preset, --then
extern const CliOption cli_second_file_options[]; // --second
extern const CliOption cli_inputs_options[];      // for commands that have no audio to ask
extern const CliOption cli_rate_options[];        // likewise
extern const CliOption cli_device_options[];

CliSetter cli_set_param; // in a CliFilter, the parameter that the option's `least` is

// The groups of FILTER, for a command whose settings have a CliFilter at `offset`.
// clang-format off
#define CLI_FILTER_GROUPS(offset) \
    {"FILTER, one or more of", cli_step_options, (offset)}, \
    {NULL, cli_cut_options, (offset)}, \
    {"Reading and shaping the filter", cli_reading_options, (offset)}, \
    {NULL, cli_shaping_options, (offset)}, \
    {"Tone", cli_tone_options, (offset)}, \
    {"Reverbs and cabinets", cli_sound_options, (offset)}, \
    {NULL, cli_second_file_options, (offset)}, \
    {NULL, cli_second_options, (offset)}, \
    {"Surround on headphones, with a set of directions", cli_head_options, (offset)}
#define CLI_ENGINE_GROUPS(title, offset) \
    {(title), cli_engine_options, (offset)}, \
    {NULL, cli_device_options, (offset)}
// clang-format on

// The name of the first step of that kind, or null.
const char* cli_filter_step(const CliFilter* filter, BinfoldStepKind kind);

// Its first file, or its preset, or else `otherwise`.
const char* cli_filter_name(const CliFilter* filter, const char* otherwise);

// Puts these in place of the files of --ir. There are at most BF_MAX_CHANNELS.
void cli_filter_set_files(CliFilter* filter, const char* const* files, size_t count);

// Fails unless the options name a file, a preset or a cut, and on one that would have no effect.
BfStatus cli_filter_check(const CliFilter* filter, BfError* error);

// Copies those of one scope.
void cli_take_values(BinfoldValues* to, const BinfoldValues* from, BinfoldScope scope);

static inline bool cli_wants_opencl(const CliFilter* filter)
{
    return filter->values.of[BINFOLD_PARAM_BACKEND] == 2;
}

// The request, which points into `filter`.
BinfoldRequest cli_filter_request(const CliFilter* filter);

// Reads and shapes.
BfStatus cli_filter_load(const BinfoldRequest* request, BinfoldFilter** filter, BfError* error);

// On standard error: the choices that were made for a shaped filter, and its warnings.
void cli_say_choices(const BinfoldFilter* filter);
void cli_say_warnings(const BinfoldFilter* filter);

static inline double cli_gain(double decibels)
{
    return pow(10, decibels / 20);
}

static inline double cli_decibels(double gain)
{
    return 20 * log10(gain);
}
