#include "dsp/load/apo/lines.h"

#include "dsp/load/apo/commands.h"
#include "dsp/load/formats/formats.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define FLOW "Include Device Stage If ElseIf Else EndIf Eval"

// What an included file starts with, and cannot change for the one that includes it.
typedef struct {
    uint32_t stages; // a bit for each
    BfSpan device;   // or null for all
} Target;

// One of the config's files.
typedef struct {
    BfApoConfig* config;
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

static BfStatus read_file(BfApoConfig* config, const char* path, const char* format, BfSpan text,
                          Target target);

bool bf_apo_is_switched(BfSpan rest)
{
    return bf_span_is_among(bf_words_next(&(BfWords){.rest = rest}), "ON OFF");
}

// Anything may follow "Filter", such as a number.
BfApoParted bf_apo_part(BfSpan line)
{
    const bool has_colon = bf_span_has(line, ':');
    BfSpan name = bf_span_trim(bf_span_split(&line, ':'));
    const BfSpan rest = bf_span_trim(line);
    if (bf_span_begins(name, "Filter") &&
        (bf_apo_is_switched(rest) || bf_span_begins_number(bf_span_skip(name, strlen("Filter"))))) {
        name.end = name.begin + strlen("Filter");
    }
    name.end =
        has_colon && (bf_apo_command(name) || bf_span_is_among(name, FLOW)) ? name.end : name.begin;
    return (BfApoParted){name, rest};
}

static bool is_same(BfSpan a, BfSpan b)
{
    return bf_span_length(a) == bf_span_length(b) &&
           (a.begin == a.end || strncasecmp(a.begin, b.begin, bf_span_length(a)) == 0);
}

// A device's name has that of its connection, and a microphone may have a socket for headphones.
static bool names_microphone(BfSpan device)
{
    bool records = bf_span_after(device, "line in") || bf_span_after(device, "stereo mix");
    for (BfWords words = {.rest = bf_span_trim(device)}; !bf_words_at_end(&words);) {
        BfSpan word = bf_words_next(&words);
        word.begin += *word.begin == '(';
        word.end -= word.begin < word.end && word.end[-1] == ')';
        if (bf_span_is_among(word, "speaker speakers headphone headphones earphone lautsprecher")) {
            return false;
        }
        records |= bf_span_is_among(word, "mic microphone mikrofon microfone microfono microfoon "
                                          "micr\xC3\xB3"
                                          "fono line-in capture");
    }
    return records;
}

static bool names_microphones(BfSpan devices)
{
    bool does = devices.begin < devices.end;
    while (devices.begin < devices.end) {
        does &= names_microphone(bf_span_split(&devices, ';'));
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
        file->target.stages |= 1U << (bf_span_is(word, "pre-mix")    ? BF_APO_PRE_MIX
                                      : bf_span_is(word, "post-mix") ? BF_APO_POST_MIX
                                                                     : BF_APO_CAPTURE);
    }
    return words->status;
}

static BfStatus branch(File* file, BfApoParted line)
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
    return file->target.stages & ~(1U << BF_APO_CAPTURE);
}

// The file starts with this one's selection, which comes back after it.
static BfStatus include(File* file, BfWords* words)
{
    if (bf_words_at_end(words)) { // as the editor leaves it until a file is chosen
        return BF_OK;
    }
    BfApoConfig* config = file->config;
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
        status = read_file(config, location.path, BF_APO_FORMAT, text, file->target);
        config->stages[0].selected = selected[0];
        config->stages[1].selected = selected[1];
        bf_leave_config(loader);
    }
    return bf_loader_blame(loader, status, location.path);
}

// The device that has filters of its own is taken for the one that plays.
static BfStatus claim_device(const File* file)
{
    BfApoConfig* config = file->config;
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

static BfStatus run_command(File* file, BfApoParted line, const char* place)
{
    BfApoConfig* config = file->config;
    const bool sounds = !bf_span_is(line.name, "Channel");
    if (!is_played(file)) {
        config->has_left_out |= sounds;
        return BF_OK;
    }
    config->has_sound |= sounds;
    BF_TRY(sounds ? claim_device(file) : BF_OK);
    for (size_t stage = 0; stage < BF_APO_CAPTURE; ++stage) {
        BfApoLine command = {config->loader, &config->stages[stage],
                             &file->finder,  file->path,
                             place,          {line.rest, .error = config->loader->error}};
        if (file->target.stages & 1U << stage) {
            config->output.idle_lines +=
                !bf_span_is_among(line.name, "Channel Copy") && !bf_apo_is_heard(command.channels);
            BF_TRY(bf_apo_command(line.name)(&command));
        }
    }
    return BF_OK;
}

// Equalizer APO passes over what it does not know, and REW writes its notes above the filters.
static BfStatus pass_over(const File* file, BfSpan text, const char* place)
{
    BfLoader* loader = file->config->loader;
    const bool is_switch = bf_apo_is_switched(bf_apo_part(text).rest);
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
    BfApoConfig* config = file->config;
    BfApoParted line = bf_apo_part(text);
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

static BfStatus read_file(BfApoConfig* config, const char* path, const char* format, BfSpan text,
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
        if (strcmp(format, BF_APO_FORMAT) == 0) {
            snprintf(place + before, 128, "line %u", lines.number);
        } else {
            snprintf(place + before, 128, "'%.*s'", bf_span_shown(line), line.begin);
        }
        BF_TRY(bf_loader_blame(config->loader, run_line(&file, line, place), place + before));
    }
    return file.false_ifs
               ? BF_FAIL(config->loader->error, BF_BAD_FILE,
                         "an If: has no EndIf:, and would switch off all that follows it")
               : BF_OK;
}

BfStatus bf_apo_read_lines(BfApoConfig* config, const char* path, const char* format, BfSpan text)
{
    return read_file(config, path, format, text, (Target){.stages = 1U << BF_APO_POST_MIX});
}
