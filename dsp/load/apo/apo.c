// A config does not say what device it is for, so it is read for each that may suit it.
#include "dsp/load/apo/apo.h"

#include "dsp/base/speakers.h"
#include "dsp/load/apo/lines.h"
#include "dsp/load/formats/formats.h"

#define QUAD (BF_MASK_FRONTS | BF_MASK_BACKS)

typedef struct {
    BfApoConfig* config;
    BfLoader* loader;
    const char* path;
    const char* format;
    BfSpan text;
    uint32_t inputs;
    BfReportMark mark; // before the first reading
    uint32_t config_count;
} Reader;

static uint32_t usual_mask(const BfLoadRequest* request, uint32_t count)
{
    return bf_mask_fits(request->speakers, count) ? request->speakers
           : count == 4                           ? QUAD
                                                  : BF_MASK_7_1;
}

// One input goes to left and right, as on Windows, or to all of a plugin's outputs. The others go
// to their speakers. False if the device lacks one.
static bool feed(const Reader* reader, BfApoDevice* device, BfRoute* routes, uint32_t* count)
{
    const BfLoadRequest* request = reader->loader->request;
    const uint32_t inputs = reader->inputs;
    *count = inputs > 1 ? inputs : request->outputs || device->count == 1 ? device->count : 2;
    for (uint32_t c = 0; c < *count; ++c) {
        const BfSpeaker speaker = bf_speaker_at(usual_mask(request, inputs), c);
        uint32_t to = inputs > 1 && speaker && device->count > inputs ? 0 : c;
        while (to < device->count && inputs > 1 && speaker &&
               bf_speaker_at(device->mask, to) != speaker) {
            ++to;
        }
        if (to >= device->count) {
            return false;
        }
        routes[c] = (BfRoute){c % inputs, to, 1};
        device->has_sound[to] = true;
    }
    return true;
}

// Forgets any reading before it.
static BfStatus read_for(const Reader* reader, uint32_t channels, uint32_t file_rate)
{
    BfApoConfig* config = reader->config;
    BfLoader* loader = reader->loader;
    bf_report_go_back(loader, reader->mark);
    loader->config_count = reader->config_count;
    for (size_t stage = 0; stage < BF_APO_CAPTURE; ++stage) {
        bf_series_clear(&config->stages[stage].pipeline.series);
    }
    *config =
        (BfApoConfig){loader,
                      .scope = {loader, .channels = channels},
                      {channels, usual_mask(loader->request, channels), .only_rate = file_rate}};
    for (size_t stage = 0; stage < BF_APO_CAPTURE; ++stage) {
        bf_apo_channels_init(&config->stages[stage], loader, &config->output);
    }
    BfRoute routes[BF_MAX_CHANNELS];
    uint32_t count = 0;
    config->output.lacks_input = !feed(reader, &config->output, routes, &count);
    if (config->output.lacks_input) {
        return BF_OK;
    }
    if (channels > reader->inputs) {
        BfPipeline* pipeline = &config->stages[BF_APO_PRE_MIX].pipeline;
        pipeline->width = reader->inputs;
        BF_TRY(bf_pipeline_mix(pipeline, channels, routes, count));
    }
    return bf_apo_read_lines(config, reader->path, reader->format, reader->text);
}

static uint32_t channels_needed(const BfApoConfig* config)
{
    const uint32_t first = bf_apo_channels_needed(&config->stages[BF_APO_PRE_MIX]);
    const uint32_t second = bf_apo_channels_needed(&config->stages[BF_APO_POST_MIX]);
    return first > second ? first : second;
}

// Of the devices that have every speaker which is given sound, the first on which the fewest
// filters reach no sound. On another, a tweeter's high-pass could miss its channel. 0 if none has.
static BfStatus choose_channels(const Reader* reader, uint32_t least, uint32_t file_rate,
                                uint32_t* chosen)
{
    const BfApoDevice* device = &reader->config->output;
    const uint32_t needed = channels_needed(reader->config);
    const uint32_t counts[] = {6, 8, 4, needed > 8 ? needed : 0};
    uint32_t fewest = UINT32_MAX;
    *chosen = 0;
    for (size_t c = 0; fewest && c < sizeof counts / sizeof *counts; ++c) {
        if (counts[c] <= least) {
            continue;
        }
        BF_TRY(read_for(reader, counts[c], file_rate));
        const bool has_all = !device->lacks_input && channels_needed(reader->config) == counts[c] &&
                             (counts[c] >= 8 || !device->feeds_backs || !device->feeds_sides);
        if (has_all && device->idle_lines < fewest) {
            fewest = device->idle_lines;
            *chosen = counts[c];
        }
    }
    return BF_OK;
}

// The device has the audio's channels, unless the config sends sound to more, as a crossover does.
static BfStatus read_for_its_device(const Reader* reader)
{
    BfLoader* loader = reader->loader;
    const BfLoadRequest* request = loader->request;
    const uint32_t own =
        reader->inputs == 1 && request->outputs ? request->outputs : reader->inputs;
    BF_TRY(read_for(reader, own, 0));
    const BfApoDevice* device = &reader->config->output;
    const uint32_t file_rate = device->has_several_rates ? device->nearest_rate : 0;
    const bool needs_more = channels_needed(reader->config) > own;
    uint32_t more = 0;
    BF_TRY(needs_more && !request->outputs ? choose_channels(reader, own, file_rate, &more)
                                           : BF_OK);
    BF_TRY(needs_more || file_rate ? read_for(reader, more ? more : own, file_rate) : BF_OK);
    if (more) {
        bf_note(loader, "%s: its copies are for a device with %u channels", reader->path, more);
    } else if (needs_more) {
        bf_warn(loader, "%s: it is for a device with more channels, and plays as on one with %u",
                reader->path, own);
    }
    if (file_rate) {
        bf_note(loader, "%s: it has files for several rates, and those for %u Hz are used",
                reader->path, file_rate);
    }
    return BF_OK;
}

static BfStatus conclude(BfApoConfig* config, const char* path)
{
    if (config->has_left_out && !config->has_sound) {
        return BF_FAIL(config->loader->error, BF_BAD_FILE,
                       "all its filters are for a microphone, and Equalizer APO would play none; "
                       "to hear them, remove the Stage: or Device: line above them");
    }
    if (config->has_left_out) {
        bf_note(config->loader, "%s: the filters for a microphone are left out", path);
    }
    BF_TRY(bf_apo_end_virtual(&config->stages[BF_APO_PRE_MIX]));
    return bf_apo_end_virtual(&config->stages[BF_APO_POST_MIX]);
}

BfStatus bf_apo_build(BfLoader* loader, const char* path, const char* format, BfSpan commands,
                      BfResponse** response)
{
    BfApoConfig* config = bf_loader_take(loader, 1, sizeof *config);
    if (!config) {
        return loader->refusal;
    }
    const uint32_t inputs = loader->request->inputs ? loader->request->inputs : 2;
    BfStatus status = read_for_its_device(&(Reader){config, loader, path, format, commands, inputs,
                                                    bf_report_mark(loader), loader->config_count});
    status = status != BF_OK ? status : conclude(config, path);
    BfPipeline* first = &config->stages[BF_APO_PRE_MIX].pipeline;
    status = bf_pipeline_append(first, &config->stages[BF_APO_POST_MIX].pipeline, status);
    return bf_pipeline_finish(first, status, response);
}

// A table of taps may have a title such as "Channel: left". Curves alone are a config's if they
// have options, such as in= and out=.
static bool is_apo(const BfContent* content)
{
    bool has_command = false;
    bool has_numbers = false;
    bool has_sound = false;
    bool has_curve = false;
    bool has_options = false;
    BfLines lines = {.rest = content->text};
    for (BfSpan text; bf_lines_next(&lines, &text);) {
        const BfApoParted line = bf_apo_part(text);
        if (bf_span_is(line.name, "Filter") && bf_apo_is_switched(line.rest) &&
            bf_span_after(line.rest, " Fc")) {
            return true;
        }
        has_numbers |= bf_span_begins_number(text) || bf_span_begins(text, "b0");
        const bool is_curve = bf_span_is(line.name, "GraphicEQ");
        has_command |= line.name.begin < line.name.end && !is_curve;
        has_sound |= bf_span_is_among(line.name, "Preamp Copy Convolution Include Eval If");
        has_curve |= is_curve;
        has_options |= is_curve && bf_span_has(bf_span_split(&text, '#'), '=');
    }
    return (has_command || (has_curve && !has_options)) && !has_numbers &&
           (has_sound || !bf_format_array.probe(content));
}

static BfStatus build(BfLoader* loader, const BfContent* content, BfResponse** response)
{
    return bf_apo_build(loader, content->file.path, BF_APO_FORMAT, content->text, response);
}

const BfFormat bf_format_apo = {is_apo, .build = build};
