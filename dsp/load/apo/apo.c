// Which lines of a config count: its includes, devices, stages and conditions.
#include "dsp/load/apo/apo.h"

#include "dsp/base/speakers.h"
#include "dsp/load/apo/commands.h"
#include "dsp/load/apo/expression.h"
#include "dsp/load/formats/formats.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define FORMAT "Equalizer APO config"
#define FLOW "Include Device Stage If ElseIf Else EndIf Eval"

// A playback device runs the first two, one after the other.
enum {
    PRE_MIX,
    POST_MIX,
    CAPTURE,
};

typedef struct {
    BfLoader* loader;
    BfApoChannels stages[CAPTURE];
    BfApoScope scope;
    BfSpan device; // the one that has filters of its own, or null
    bool has_sound;
    bool has_left_out; // sound that is for a microphone
} Config;

// What an included file starts with, and cannot change for the one that includes it.
typedef struct {
    uint32_t stages; // a bit for each
    BfSpan device;   // or null for all
} Target;

// One of the config's files.
typedef struct {
    Config* config;
    const char* path;
    BfFinder finder;
    Target target;
    uint32_t stages_before; // the last Device: line
    bool is_microphones;    // that device
    uint32_t open_ifs;
    uint32_t false_ifs; // the innermost of those, from the first whose lines do not count
    bool awaits_else;   // that one has had no true branch yet
    bool is_above;      // the first command
} File;

typedef struct {
    BfSpan name; // empty unless the line is a command
    BfSpan rest;
} Parted;

static BfStatus read_file(Config* config, const char* path, const char* format, BfSpan text,
                          Target target);

// As a filter's line is, and a title or a note is not.
static bool is_switched(BfSpan rest)
{
    return bf_span_is_among(bf_words_next(&(BfWords){.rest = rest}), "ON OFF");
}

// Anything may follow "Filter", such as a number.
static Parted part(BfSpan line)
{
    const bool has_colon = bf_span_has(line, ':');
    BfSpan name = bf_span_trim(bf_span_split(&line, ':'));
    const BfSpan rest = bf_span_trim(line);
    if (bf_span_begins(name, "Filter") &&
        (is_switched(rest) || bf_span_begins_number(bf_span_skip(name, strlen("Filter"))))) {
        name.end = name.begin + strlen("Filter");
    }
    name.end =
        has_colon && (bf_apo_command(name) || bf_span_is_among(name, FLOW)) ? name.end : name.begin;
    return (Parted){name, rest};
}

static bool is_same(BfSpan a, BfSpan b)
{
    return bf_span_length(a) == bf_span_length(b) &&
           (a.begin == a.end || strncasecmp(a.begin, b.begin, bf_span_length(a)) == 0);
}

// Windows begins a device's name with its connection's.
static bool names_microphones(BfSpan devices)
{
    bool does = devices.begin < devices.end;
    while (devices.begin < devices.end) {
        BfWords words = {.rest = bf_span_trim(bf_span_split(&devices, ';'))};
        does &= bf_span_is_among(bf_words_next(&words), "mic microphone mikrofon microfone "
                                                        "microfono microfoon micr\xC3\xB3"
                                                        "fono");
    }
    return does;
}

static void choose_device(File* file, BfSpan devices)
{
    // The device that plays never saw the Stage: lines of another.
    if (file->target.device.begin && !is_same(file->target.device, file->config->device)) {
        file->target.stages = file->stages_before;
    }
    file->stages_before = file->target.stages;
    file->is_microphones = names_microphones(devices);
    file->target.device = bf_span_is(devices, "all") ? (BfSpan){0} : devices;
}

static BfStatus choose_stages(File* file, BfWords* words)
{
    file->target.stages = 0;
    while (!bf_words_at_end(words)) {
        const BfSpan word = bf_words_next(words);
        if (!bf_span_is_among(word, "pre-mix post-mix capture")) {
            bf_words_refuse(words, "a stage is pre-mix, post-mix or capture, not '%.*s'",
                            bf_span_shown(word), word.begin);
        }
        file->target.stages |= 1U << (bf_span_is(word, "pre-mix")    ? PRE_MIX
                                      : bf_span_is(word, "post-mix") ? POST_MIX
                                                                     : CAPTURE);
    }
    return words->status;
}

static BfStatus branch(File* file, Parted line)
{
    const bool opens = bf_span_is(line.name, "If");
    if (!opens && !file->open_ifs) {
        return BF_FAIL(file->config->loader->error, BF_BAD_FILE, "'%.*s:' has no If: before it",
                       bf_span_shown(line.name), line.name.begin);
    }
    if (bf_span_is(line.name, "EndIf")) {
        --file->open_ifs;
        file->false_ifs -= file->false_ifs > 0;
        return BF_OK;
    }
    file->open_ifs += opens;
    if (opens && file->false_ifs) {
        ++file->false_ifs;
    } else if (!opens && !file->false_ifs) {
        file->false_ifs = 1;
        file->awaits_else = false;
    } else if (opens || (file->false_ifs == 1 && file->awaits_else)) {
        bool is_met = true;
        if (!bf_span_is(line.name, "Else")) {
            BF_TRY(bf_apo_evaluate(&file->config->scope, line.rest, &is_met));
        }
        file->false_ifs = !is_met;
        file->awaits_else = !is_met;
    }
    return BF_OK;
}

static bool is_played(const File* file)
{
    return file->target.stages & ~(1U << CAPTURE);
}

// The file starts with this one's selection, which comes back after it.
static BfStatus include(File* file, BfWords* words)
{
    if (bf_words_at_end(words)) { // as the editor leaves it until a file is chosen
        return BF_OK;
    }
    Config* config = file->config;
    BfLoader* loader = config->loader;
    BfName name;
    bf_words_name(words, "the file name", true, &name);
    BfLocation location;
    BF_TRY(bf_apo_finish(words));
    BF_TRY(bf_finder_locate(&file->finder, &name, &location));
    struct stat facts;
    const bool exists = stat(location.path, &facts) == 0;
    if (!exists && !is_played(file)) {
        return BF_OK;
    }
    BfSpan text = bf_span_of("");
    BfStatus status = exists && S_ISREG(facts.st_mode) && !facts.st_size
                          ? BF_OK
                          : bf_format_read_text(loader, location.path, &text);
    BfNesting nesting;
    status = status != BF_OK ? status : bf_enter_config(loader, &location, &nesting);
    if (status == BF_OK) {
        const BfSelection selected[] = {config->stages[0].selected, config->stages[1].selected};
        status = read_file(config, location.path, FORMAT, text, file->target);
        config->stages[0].selected = selected[0];
        config->stages[1].selected = selected[1];
        bf_leave_config(loader);
    }
    return bf_loader_blame(loader, status, location.path);
}

// The device that has filters of its own is taken for the one that plays.
static BfStatus claim_device(const File* file)
{
    Config* config = file->config;
    const BfSpan device = file->target.device;
    if (device.begin && !config->device.begin) {
        config->device = device;
        bf_note(config->loader, "%s: playing the filters for the device '%.*s'", file->path,
                bf_span_shown(device), device.begin);
    } else if (device.begin && !is_same(device, config->device)) {
        return BF_FAIL(config->loader->error, BF_BAD_FILE,
                       "the file has filters for several devices, '%.*s' and '%.*s'; keep only "
                       "those of one",
                       bf_span_shown(config->device), config->device.begin, bf_span_shown(device),
                       device.begin);
    }
    return BF_OK;
}

static BfStatus run_command(File* file, Parted line, const char* place)
{
    Config* config = file->config;
    const bool sounds = !bf_span_is(line.name, "Channel");
    if (!is_played(file)) {
        config->has_left_out |= sounds;
        return BF_OK;
    }
    config->has_sound |= sounds;
    BF_TRY(sounds ? claim_device(file) : BF_OK);
    for (size_t stage = 0; stage < CAPTURE; ++stage) {
        BfApoLine command = {config->loader, &config->stages[stage],
                             &file->finder,  file->path,
                             place,          {line.rest, .error = config->loader->error}};
        BF_TRY(file->target.stages & 1U << stage ? bf_apo_command(line.name)(&command) : BF_OK);
    }
    return BF_OK;
}

// Equalizer APO passes over what it does not know, and REW writes its notes above the filters.
static BfStatus pass_over(const File* file, BfSpan text, const char* place)
{
    BfLoader* loader = file->config->loader;
    const bool is_switch = is_switched(part(text).rest);
    if ((bf_span_after(text, " Fc ") &&
         (!file->is_above || !bf_span_has(text, ':') || is_switch)) ||
        bf_span_begins(text, "/design/") || bf_span_begins(text, "/impulse/")) {
        return BF_FAIL(loader->error, BF_BAD_FILE, "'%.*s' is not one of Equalizer APO's commands",
                       bf_span_shown(text), text.begin);
    }
    if (!file->is_above && bf_span_begins_number(text)) {
        return BF_FAIL(
            loader->error, BF_BAD_FILE,
            "taps follow Equalizer APO's commands; if those are only a title, put a # before each");
    }
    if (!file->is_above) {
        bf_warn(loader, "%s: '%.*s' is not a command, and is ignored", place, bf_span_shown(text),
                text.begin);
    }
    return BF_OK;
}

// In the order in which Equalizer APO asks each of these about a line.
static BfStatus run_line(File* file, BfSpan text, const char* place)
{
    Config* config = file->config;
    Parted line = part(text);
    const bool is_command = line.name.begin < line.name.end;
    file->is_above &= !is_command;
    if (bf_span_is(line.name, "Device")) {
        choose_device(file, line.rest);
        return BF_OK;
    }
    if (file->is_microphones) {
        config->has_left_out |= is_command;
        return BF_OK;
    }
    if (bf_span_is_among(line.name, "If ElseIf Else EndIf")) {
        return branch(file, line);
    }
    if (file->false_ifs) {
        return BF_OK;
    }
    if (!is_command) {
        return pass_over(file, text, place);
    }
    BF_TRY(bf_apo_expand(&config->scope, &line.rest));
    BfWords words = {line.rest, .error = config->loader->error};
    return bf_span_is(line.name, "Eval") ? bf_apo_evaluate(&config->scope, line.rest, &(bool){0})
           : bf_span_is(line.name, "Include") ? include(file, &words)
           : bf_span_is(line.name, "Stage")   ? choose_stages(file, &words)
                                              : run_command(file, line, place);
}

static bool is_comment(BfSpan line)
{
    return line.begin == line.end || strchr("#*;", *line.begin) || bf_span_begins(line, "//");
}

static BfStatus read_file(Config* config, const char* path, const char* format, BfSpan text,
                          Target target)
{
    File file = {config, path, .target = target, target.stages, .is_above = true};
    BF_TRY(bf_finder_open(config->loader, path, format, &file.finder));
    BfLines lines = {.rest = text};
    for (BfSpan line; bf_lines_next(&lines, &line);) {
        if (is_comment(line)) {
            continue;
        }
        char place[PATH_MAX + 128];
        const int before = snprintf(place, PATH_MAX, "%.*s: ", PATH_MAX - 3, path);
        if (strcmp(format, FORMAT) == 0) {
            snprintf(place + before, 128, "line %u", lines.number);
        } else {
            snprintf(place + before, 128, "'%.*s'", bf_span_shown(line), line.begin);
        }
        BF_TRY(bf_loader_blame(config->loader, run_line(&file, line, place), place + before));
    }
    return BF_OK;
}

// One input goes to left and right, as on Windows, or to all of a plugin's outputs.
static BfStatus start(Config* config, BfLoader* loader, uint32_t inputs, uint32_t count)
{
    const BfLoadRequest* request = loader->request;
    const uint32_t mask = bf_mask_fits(request->speakers, count) ? request->speakers : BF_MASK_7_1;
    *config = (Config){loader, .scope = {loader, .channels = count}};
    bf_apo_channels_init(&config->stages[PRE_MIX], loader, count, mask);
    bf_apo_channels_init(&config->stages[POST_MIX], loader, count, mask);
    const uint32_t fed = inputs > 1 ? inputs : request->outputs ? count : 2;
    BfRoute routes[BF_MAX_CHANNELS];
    for (uint32_t c = 0; c < fed; ++c) {
        routes[c] = (BfRoute){c % inputs, c, 1};
    }
    BfPipeline* pipeline = &config->stages[PRE_MIX].pipeline;
    pipeline->width = inputs;
    return count > inputs ? bf_pipeline_mix(pipeline, count, routes, fed) : BF_OK;
}

static uint32_t channels_needed(const Config* config)
{
    const uint32_t first = bf_apo_channels_needed(&config->stages[PRE_MIX]);
    const uint32_t second = bf_apo_channels_needed(&config->stages[POST_MIX]);
    return first > second ? first : second;
}

// The device has the audio's channels, unless the config sends sound to more, as a crossover does.
// Then it is read again for those.
static BfStatus read_for_device(Config* config, BfLoader* loader, const char* path,
                                const char* format, BfSpan text)
{
    const BfLoadRequest* request = loader->request;
    const uint32_t inputs = request->inputs ? request->inputs : 2;
    const uint32_t count = inputs == 1 && request->outputs ? request->outputs : inputs;
    const Target everywhere = {.stages = 1U << POST_MIX};
    const BfReportMark mark = bf_report_mark(loader);
    BF_TRY(start(config, loader, inputs, count));
    BF_TRY(read_file(config, path, format, text, everywhere));
    const uint32_t needed = channels_needed(config);
    if (needed == count) {
        return BF_OK;
    }
    const uint32_t mask = config->stages[PRE_MIX].mask;
    if (request->outputs ||
        (inputs > 1 && bf_speaker_at(mask, inputs - 1) != bf_speaker_at(BF_MASK_7_1, inputs - 1))) {
        bf_warn(loader, "%s: it is for a device with %u channels, and plays as on one with %u",
                path, needed, count);
        return BF_OK;
    }
    bf_report_go_back(loader, mark);
    bf_series_clear(&config->stages[PRE_MIX].pipeline.series);
    bf_series_clear(&config->stages[POST_MIX].pipeline.series);
    bf_note(loader, "%s: its copies are for a device with %u channels", path, needed);
    BF_TRY(start(config, loader, inputs, needed));
    return read_file(config, path, format, text, everywhere);
}

static BfStatus conclude(Config* config, const char* path)
{
    if (config->has_left_out && !config->has_sound) {
        return BF_FAIL(config->loader->error, BF_BAD_FILE,
                       "all its filters are for a microphone, and Equalizer APO would play none; "
                       "to hear them, remove the Stage: or Device: line above them");
    }
    if (config->has_left_out) {
        bf_note(config->loader, "%s: the filters for a microphone are left out", path);
    }
    BF_TRY(bf_apo_end_virtual(&config->stages[PRE_MIX]));
    return bf_apo_end_virtual(&config->stages[POST_MIX]);
}

BfStatus bf_apo_build(BfLoader* loader, const char* path, const char* format, BfSpan commands,
                      BfResponse** response)
{
    Config* config = bf_loader_take(loader, 1, sizeof *config);
    if (!config) {
        return loader->refusal;
    }
    BfStatus status = read_for_device(config, loader, path, format, commands);
    status = status != BF_OK ? status : conclude(config, path);
    BfPipeline* first = &config->stages[PRE_MIX].pipeline;
    status = bf_pipeline_append(first, &config->stages[POST_MIX].pipeline, status);
    return bf_pipeline_finish(first, status, response);
}

// A table of taps may have a title such as "Channel: left". Curves alone are a config's if they
// have options, such as in= and out=.
static bool is_apo(const BfContent* content)
{
    bool has_command = false;
    bool has_numbers = false;
    bool has_curve = false;
    bool has_options = false;
    BfLines lines = {.rest = content->text};
    for (BfSpan text; bf_lines_next(&lines, &text);) {
        const Parted line = part(text);
        if (bf_span_is(line.name, "Filter") && is_switched(line.rest) &&
            bf_span_after(line.rest, " Fc")) {
            return true;
        }
        has_numbers |= bf_span_begins_number(text) || bf_span_begins(text, "b0");
        const bool is_curve = bf_span_is(line.name, "GraphicEQ");
        has_command |= line.name.begin < line.name.end && !is_curve;
        has_curve |= is_curve;
        has_options |= is_curve && bf_span_has(bf_span_split(&text, '#'), '=');
    }
    return (has_command || (has_curve && !has_options)) && !has_numbers &&
           !bf_format_array.probe(content);
}

static BfStatus build(BfLoader* loader, const BfContent* content, BfResponse** response)
{
    return bf_apo_build(loader, content->file.path, FORMAT, content->text, response);
}

const BfFormat bf_format_apo = {is_apo, .build = build};
