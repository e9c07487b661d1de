#include "cli/filter.h"

#include "cli/message.h"

#include <string.h>

#define FILTER(member) offsetof(CliFilter, member)
#define IS_GIVEN(name) filter->is_given[BINFOLD_PARAM_##name]
#define VALUE(name) filter->values.of[BINFOLD_PARAM_##name]

void cli_filter_init(CliFilter* filter)
{
    *filter = (CliFilter){.device = binfold_default_config().device};
    binfold_default_values(&filter->values);
}

void cli_filter_init_live(CliFilter* filter)
{
    cli_filter_init(filter);
    VALUE(IR_GAIN) = VALUE(SECOND_GAIN) = BINFOLD_AUTO_GAIN;
}

BfStatus cli_set_param(const CliOption* option, const char* text, void* field, BfError* error)
{
    CliFilter* filter = field;
    const BinfoldParam param = (BinfoldParam)option->least;
    filter->is_given[param] = true;
    return binfold_param_parse(param, text ? text : "on", &filter->values, error);
}

static size_t count_steps(const CliFilter* filter, BinfoldStepKind kind)
{
    size_t count = 0;
    for (size_t s = 0; s < filter->step_count; ++s) {
        count += filter->steps[s].kind == kind;
    }
    return count;
}

// The order of the options is that of the series. `least` is the kind, and `most` how many.
static BfStatus add_step(const CliOption* option, const char* text, void* field, BfError* error)
{
    CliFilter* filter = field;
    const BinfoldStepKind kind = (BinfoldStepKind)option->least;
    if (kind == BINFOLD_STEP_FILE && cli_filter_step(filter, BINFOLD_STEP_THEN)) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "it must come before --then");
    }
    if (count_steps(filter, kind) == (size_t)option->most) {
        return option->most == 1
                   ? BF_FAIL(error, BF_BAD_ARGUMENT, "only one can be given")
                   : BF_FAIL(error, BF_BAD_ARGUMENT, "given more than %.0f times", option->most);
    }
    filter->steps[filter->step_count].kind = kind;
    return cli_set_text(option, text, &filter->steps[filter->step_count++].name, error);
}

const CliOption cli_step_options[] = {
    {"--ir", "FILE",
     "an impulse response: a sound, text or raw file, an EQ or a config; the channels of "
     "several lie side by side; {rate} in its name is the sample rate",
     add_step, 0, BINFOLD_STEP_FILE, BF_MAX_CHANNELS},
    {"--preset", "NAME", "a built-in filter from `binfold presets`", add_step, 0,
     BINFOLD_STEP_PRESET, 1},
    {"--then", "FILE", "another filter, in series after what precedes it; may be repeated",
     add_step, 0, BINFOLD_STEP_THEN, BF_MAX_CHANNELS},
    {0},
};

const CliOption cli_second_file_options[] = {
    {"--second", "FILE", "a second impulse response, to blend with the first", add_step, 0,
     BINFOLD_STEP_SECOND, 1},
    {0},
};

const CliOption cli_inputs_options[] = {
    {"--inputs", "N", "how many inputs, where the filter does not say (default 2)", cli_set_count,
     FILTER(inputs), 1, BF_MAX_CHANNELS},
    {0},
};

const CliOption cli_rate_options[] = {
    {"--rate", "HZ", "the engine's sample rate (default: the filter's own, else 48000)",
     cli_set_count, FILTER(rate), BF_MIN_RATE, BF_MAX_RATE},
    {0},
};

const CliOption cli_device_options[] = {
    {"--device", "N", "an index from `binfold devices`", cli_set_count, FILTER(device), 0, 1023},
    {0},
};

const char* cli_filter_step(const CliFilter* filter, BinfoldStepKind kind)
{
    for (size_t s = 0; s < filter->step_count; ++s) {
        if (filter->steps[s].kind == kind) {
            return filter->steps[s].name;
        }
    }
    return NULL;
}

const char* cli_filter_name(const CliFilter* filter, const char* otherwise)
{
    const char* name = cli_filter_step(filter, BINFOLD_STEP_FILE);
    name = name ? name : cli_filter_step(filter, BINFOLD_STEP_PRESET);
    return name ? name : otherwise;
}

void cli_filter_set_files(CliFilter* filter, const char* const* files, size_t count)
{
    size_t kept = 0;
    for (size_t s = 0; s < filter->step_count; ++s) {
        filter->steps[kept] = filter->steps[s];
        kept += filter->steps[s].kind != BINFOLD_STEP_FILE;
    }
    memmove(filter->steps + count, filter->steps, kept * sizeof *filter->steps);
    for (size_t f = 0; f < count; ++f) {
        filter->steps[f] = (BinfoldStep){BINFOLD_STEP_FILE, files[f]};
    }
    filter->step_count = count + kept;
}

BfStatus cli_filter_check(const CliFilter* filter, BfError* error)
{
    const bool has_cut = IS_GIVEN(LOWCUT) || IS_GIVEN(HIGHCUT);
    const bool has_tone = VALUE(LOW_SHELF) != 0 || VALUE(HIGH_SHELF) != 0 || VALUE(WIDTH) != 100;
    const bool has_file = cli_filter_step(filter, BINFOLD_STEP_FILE);
    const bool has_then = cli_filter_step(filter, BINFOLD_STEP_THEN);
    const struct {
        bool is_wrong;
        const char* why;
    } rules[] = {
        {filter->device >= 0 && VALUE(BACKEND) == 1, "--device needs --backend auto or opencl"},
        {!cli_filter_name(filter, NULL) && !has_cut && !has_tone,
         "no filter: give --ir FILE, --preset NAME, --lowcut HZ or --highcut HZ"},
        {IS_GIVEN(SLOPE) && !has_cut,
         "--slope is for --lowcut and --highcut; a file or a preset has its own"},
        {VALUE(PHASE) > 0 && !has_cut,
         "--phase is for --lowcut and --highcut; a file or a preset has its own"},
        {!has_file && (VALUE(LAYOUT) > 0 || VALUE(WHOLE_SET) > 0 ||
                       (!has_then && (VALUE(RAW_FORMAT) > 0 || VALUE(FILE_RATE) > 0))),
         "--layout, --whole-set, --ir-format and --ir-rate are for a file: give --ir FILE too"},
        {!cli_filter_step(filter, BINFOLD_STEP_SECOND) &&
             (IS_GIVEN(BLEND) || IS_GIVEN(SECOND_GAIN) || VALUE(SECOND_PAN) != 0 ||
              VALUE(SECOND_DELAY) != 0 || VALUE(SECOND_INVERT) > 0 || VALUE(ALIGN) > 0),
         "--blend, --align, --second-gain, --second-pan, --second-invert and --second-delay are "
         "for "
         "a second file: give --second FILE too"},
        {VALUE(MATCH) > 0 && VALUE(NORMALIZE) > 0,
         "--match and --normalize both set the level: give one"},
    };
    for (size_t r = 0; r < sizeof rules / sizeof *rules; ++r) {
        if (rules[r].is_wrong) {
            return BF_FAIL(error, BF_BAD_ARGUMENT, "%s", rules[r].why);
        }
    }
    if (VALUE(PHASE) > 0 && VALUE(SLOPE) != binfold_param_info(BINFOLD_PARAM_SLOPE)->initial) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "a linear-phase cut is always steep: a slope of %g dB needs minimum phase",
                       VALUE(SLOPE));
    }
    return BF_OK;
}

void cli_take_values(BinfoldValues* to, const BinfoldValues* from, BinfoldScope scope)
{
    for (BinfoldParam param = 1; param < BINFOLD_PARAM_COUNT; ++param) {
        if (binfold_param_info(param)->scope == scope) {
            to->of[param] = from->of[param];
        }
    }
}

BinfoldRequest cli_filter_request(const CliFilter* filter)
{
    return (BinfoldRequest){sizeof(BinfoldRequest),
                            filter->steps,
                            filter->step_count,
                            &filter->values,
                            filter->rate,
                            filter->inputs,
                            .wording = BINFOLD_NAME_OPTIONS};
}

BfStatus cli_filter_load(const BinfoldRequest* request, BinfoldFilter** filter, BfError* error)
{
    BF_TRY(binfold_filter_load(request, filter, error));
    return binfold_filter_shape(filter, request->values, error);
}

void cli_say_choices(const BinfoldFilter* filter)
{
    const BinfoldFilterInfo* info = binfold_filter_info(filter);
    for (size_t n = 0; n < info->note_count; ++n) {
        if (!info->notes[n].is_warning) {
            cli_say("%s", info->notes[n].text);
        }
    }
    if (info->aligned_ms != 0 || info->is_flipped) {
        cli_say("aligned by delaying the %s filter by %.3f ms%s",
                info->aligned_ms < 0 ? "first" : "second", fabs(info->aligned_ms),
                info->is_flipped ? ", and inverting the second" : "");
    }
    for (size_t file = 0; file < 2; ++file) {
        if (info->kept[file].has_gain && info->gain_db[file] != 0) {
            cli_say("%s by %.1f dB, to the loudness of the %s; %s 0 plays it as it is",
                    !file                     ? "the filter is lowered"
                    : info->gain_db[file] < 0 ? "the second file is lowered"
                                              : "the second file is raised",
                    fabs(info->gain_db[file]), file ? "first" : "input",
                    file ? "--second-gain" : "--ir-gain");
        }
    }
    if (info->match_db != 0) {
        cli_say("matched the loudness with a gain of %+.1f dB", info->match_db);
    }
    if (info->headroom_db >= 0.05) {
        cli_say("the filter is lowered by the %.1f dB of headroom that it needs",
                info->headroom_db);
    }
}

void cli_say_warnings(const BinfoldFilter* filter)
{
    const BinfoldFilterInfo* info = binfold_filter_info(filter);
    for (size_t n = 0; n < info->note_count; ++n) {
        if (info->notes[n].is_warning) {
            cli_warn("%s", info->notes[n].text);
        }
    }
    if (info->is_silent) {
        cli_warn(CLI_SILENT_WARNING);
    }
}
