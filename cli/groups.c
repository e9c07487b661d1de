#include "cli/groups.h"

#include "cli/message.h"
#include "dsp/plan/plan.h"

#include <string.h>

#define FILTER(member) offsetof(CliFilter, member)
#define SHAPING(member) offsetof(CliFilter, request.shaping.member)

// The loader knows the rate, and so the real limits. These only keep nonsense out.
#define MOST_HZ (BF_MAX_RATE / 2.0)
#define MOST_DB 200.0

static BfStatus set_layout(const CliOption* option, const char* text, void* field, BfError* error)
{
    (void)option;
    return bf_layout_parse(text, field, error);
}

static BfStatus set_raw_format(const CliOption* option, const char* text, void* field,
                               BfError* error)
{
    (void)option;
    return bf_raw_format_parse(text, field, error);
}

// The order of the options is that of the series.
static BfStatus set_file(const CliOption* option, const char* text, void* field, BfError* error)
{
    CliFilter* filter = field;
    if (filter->then.count) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "it must come before --then");
    }
    return cli_set_list(option, text, &filter->files, error);
}

static BfStatus set_then(const CliOption* option, const char* text, void* field, BfError* error)
{
    CliFilter* filter = field;
    filter->request.then_before_preset += !filter->request.preset;
    return cli_set_list(option, text, &filter->then, error);
}

static BfStatus set_filter_latency(const CliOption* option, const char* text, void* field,
                                   BfError* error)
{
    if (strcmp(text, "peak") == 0) {
        *(uint32_t*)field = BF_LATENCY_AT_PEAK;
        return BF_OK;
    }
    if (cli_set_count(option, text, field, error) != BF_OK) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "%s, or peak", error->message);
    }
    return BF_OK;
}

const CliOption cli_filter_options[] = {
    {"--ir", "FILE",
     "an impulse response: a sound, text or raw file, an EQ or a config; the channels of "
     "several lie side by side; {rate} in its name is the sample rate",
     set_file, 0, 0, 0},
    {"--preset", "NAME", "a built-in filter from `binfold presets`", cli_set_once,
     FILTER(request.preset), 0, 0},
    {"--then", "FILE", "another filter, in series after what precedes it; may be repeated",
     set_then, 0, 0, 0},
    {"--lowcut", "HZ", "remove what is below this frequency", cli_set_number, SHAPING(lowcut_hz), 1,
     MOST_HZ},
    {"--highcut", "HZ", "remove what is above this frequency", cli_set_number, SHAPING(highcut_hz),
     1, MOST_HZ},
    {0},
};

const CliOption cli_shaping_options[] = {
    {"--layout", "NAME",
     "parallel, split, true-stereo, hesuvi, binaural, drivers, b-format, list, rows, circle or "
     "packed:N; by default the file and the channel counts decide",
     set_layout, FILTER(request.layout), 0, 0},
    {"--ir-format", "NAME",
     "for a raw file: f32le, f64le, s16le, s24le, s24le4, s32le or curve; the last is for a text "
     "of Hz and dB",
     set_raw_format, FILTER(request.raw_format), 0, 0},
    {"--ir-rate", "HZ", "the sample rate of a file that does not give its own", cli_set_count,
     FILTER(request.file_rate), BF_MIN_RATE, BF_MAX_RATE},
    {"--phase", "minimum|linear", "of --lowcut and --highcut (default minimum)", cli_set_choice,
     SHAPING(phase), 0, 0},
    {"--predelay", "MS", "delay the filter", cli_set_number, SHAPING(predelay_ms), 0, CLI_MOST_MS},
    {"--trim-start", "MS", "drop the filter's beginning", cli_set_number, SHAPING(trim_start_ms), 0,
     CLI_MOST_MS},
    {"--length", "MS", "shorten the filter, with a fade", cli_set_number, SHAPING(length_ms), 0.001,
     CLI_MOST_MS},
    {"--normalize", NULL, "scale to unit energy, with one gain for all paths", cli_set_flag,
     SHAPING(normalize), 0, 0},
    {"--filter-latency", "FRAMES|peak", "count this much of the file's own delay as latency",
     set_filter_latency, SHAPING(filter_latency), 0, BF_MAX_TAPS},
    {0},
};

const CliOption cli_inputs_options[] = {
    {"--inputs", "N", "how many inputs, where the filter does not say (default 2)", cli_set_count,
     FILTER(request.inputs), 1, BF_MAX_CHANNELS},
    {0},
};

const CliOption cli_rate_options[] = {
    {"--rate", "HZ", "the engine's sample rate (default: the filter's own, else 48000)",
     cli_set_count, FILTER(request.rate), BF_MIN_RATE, BF_MAX_RATE},
    {0},
};

const CliOption cli_backend_options[] = {
    {"--backend", "auto|cpu|opencl",
     "auto, the default, uses a GPU where the work repays it; opencl takes any OpenCL device",
     cli_set_choice, offsetof(CliBackend, kind), 0, 0},
    {"--device", "N", "an index from `binfold devices`", cli_set_count,
     offsetof(CliBackend, device), 0, 1023},
    {"--threads", "N", "the most threads that compute (default: one for each core)", cli_set_count,
     offsetof(CliBackend, threads), 1, BF_MAX_THREADS},
    {"--latency", "N", "frames of delay that a live plan may take, to save work (default 0)",
     cli_set_count, offsetof(CliBackend, latency), 0, BF_MAX_LATENCY},
    {0},
};

const CliOption cli_mix_options[] = {
    {"--wet", "DB", "gain of the filtered sound, or off (default 0)", cli_set_decibels,
     offsetof(CliMix, wet), -MOST_DB, MOST_DB},
    {"--dry", "DB", "gain of the unfiltered sound (default off)", cli_set_decibels,
     offsetof(CliMix, dry), -MOST_DB, MOST_DB},
    {0},
};

BfStatus cli_filter_check(const CliFilter* filter, BfError* error)
{
    const BfLoadRequest* request = &filter->request;
    const bool has_cut = request->shaping.lowcut_hz > 0 || request->shaping.highcut_hz > 0;
    const BfTone* tone = &request->shaping.tone;
    const bool has_tone =
        tone->low_shelf.db != 0 || tone->high_shelf.db != 0 || tone->widening != 0;
    if (!filter->files.count && !request->preset && !has_cut && !has_tone) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "no filter: give --ir FILE, --preset NAME, --lowcut HZ or --highcut HZ");
    }
    if (request->shaping.slope && !has_cut) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "--slope is for --lowcut and --highcut; a file or a preset has its own");
    }
    if (request->shaping.phase == BF_PHASE_LINEAR && !has_cut) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "--phase is for --lowcut and --highcut; a file or a preset has its own");
    }
    if (!filter->files.count &&
        (request->layout.kind != BF_LAYOUT_AUTO ||
         (!filter->then.count && (request->raw_format || request->file_rate)))) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "--layout, --ir-format and --ir-rate are for a file: give --ir FILE too");
    }
    return cli_sound_check(filter, error);
}

BfStatus cli_backend_check(const CliBackend* backend, BfError* error)
{
    if (backend->device != BF_ANY_DEVICE && backend->kind != BF_BACKEND_AUTO &&
        backend->kind != BF_BACKEND_OPENCL) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "--device needs --backend auto or opencl");
    }
    return BF_OK;
}

BfLoadRequest cli_filter_request(const CliFilter* filter)
{
    static const char* const remedies[BF_REMEDY_COUNT] = {
        [BF_REMEDY_RAW_FORMAT] =
            "name the format with --ir-format f32le, f64le, s16le, s24le, s24le4 or s32le",
        [BF_REMEDY_FILE_RATE] = "--ir-rate sets another",
        [BF_REMEDY_LAYOUT] = "--layout chooses one",
        [BF_REMEDY_LEVEL] = "--match scales it down",
        [BF_REMEDY_PRESET] = "`binfold presets` lists them",
        [BF_REMEDY_CURVE] = "--ir-format curve uses it as an EQ curve",
        [BF_REMEDY_LIST] = "--layout list reads all values as one filter",
        [BF_REMEDY_SPEAKERS] = "--speakers says where they stand, or that they are ambix",
        [BF_REMEDY_CIRCLE] = "give a SOFA file, or --layout circle for a WAV of a circle",
        [BF_REMEDY_ROWS] = ("--layout rows reads each row or block as a channel, list all as one "
                            "filter, and any other layout each column"),
    };
    BfLoadRequest request = filter->request;
    request.remedies = remedies;
    if (!filter->has_blend) {
        request.shaping.second.blend_percent = 50;
    }
    request.files = filter->files.items;
    request.file_count = filter->files.count;
    request.then = filter->then.items;
    request.then_count = filter->then.count;
    return request;
}

void cli_say_notes(const BfLoaded* loaded, bool quiet)
{
    for (size_t i = 0; i < loaded->note_count; ++i) {
        if (loaded->notes[i].is_warning) {
            cli_warn("%s", loaded->notes[i].text);
        } else if (!quiet) {
            cli_say("%s", loaded->notes[i].text);
        }
    }
    if (!quiet) {
        cli_say_shaped(&loaded->shaped);
    }
    if (bf_dimensions_of(loaded->response).length == 0) {
        cli_warn("the filter is silent: it has no tap but zeros");
    }
}
