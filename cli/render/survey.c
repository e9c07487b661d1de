#include "cli/render/survey.h"

#include "dsp/base/limits.h"
#include "dsp/base/path.h"

#include <dirent.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define ASK_FOR_RATE "; say which it was made for with --ir-rate HZ"

BfStatus cli_filter_of_line(const CliRenderOptions* options, char* files, CliFilter* filter,
                            BfError* error)
{
    const char* names[BF_MAX_CHANNELS];
    size_t count = 0;
    for (char *rest = NULL, *name = strtok_r(files, "\t", &rest); name;
         name = strtok_r(NULL, "\t", &rest)) {
        if (count == BF_MAX_CHANNELS) {
            return BF_FAIL(error, BF_OVER_LIMIT, "more than %u filter files", BF_MAX_CHANNELS);
        }
        names[count++] = name;
    }
    *filter = options->pass.filter;
    if (count) {
        cli_filter_set_files(filter, names, count);
    }
    return BF_OK;
}

enum {
    MOST_RATES = 64,
    SOME_RATE = 48000,
};

typedef struct {
    CliRegistry* registry;
    const char* input;
    bool has_looked; // at the input, for the next two
    CliInput sound;  // closed; its rate is 0 if it could not be read
    bool is_stream;  // so it cannot be looked at

    char digits[16];            // of the rate that is being tried, if others are sought; or empty
    uint32_t rates[MOST_RATES]; // for which there may be files too
    size_t rate_count;

    uint64_t reader; // of the files
    BfStatus status;
    BfError* error;
} Survey;

static void look_at_input(Survey* survey)
{
    struct stat about;
    if (!survey->has_looked && survey->input && stat(survey->input, &about) == 0) {
        BfError error; // the job will report it
        survey->is_stream = !S_ISREG(about.st_mode) && !S_ISDIR(about.st_mode);
        const bool is_read = !survey->is_stream &&
                             cli_input_open(&survey->sound, survey->input, false, &error) == BF_OK;
        cli_input_close(&survey->sound);
        survey->sound = is_read ? survey->sound : (CliInput){0};
    }
    survey->has_looked = true;
}

// Adds each rate that a name in the folder has in the place where `path` has the one at `at`.
static void find_rates(Survey* survey, const char* path, const char* at)
{
    char start[PATH_MAX];
    snprintf(start, sizeof start, "%.*s", (int)(at - path), path);
    const size_t folder_length = (size_t)bf_folder_length(start);
    const size_t length = strlen(start) - folder_length;
    start[folder_length] = '\0';
    DIR* folder = opendir(*start ? start : ".");
    for (const struct dirent* entry = NULL; folder && (entry = readdir(folder));) {
        const unsigned long rate = strncmp(entry->d_name, path + folder_length, length) == 0
                                       ? strtoul(entry->d_name + length, NULL, 10)
                                       : 0;
        size_t r = 0;
        while (r < survey->rate_count && survey->rates[r] != rate) {
            ++r;
        }
        if (rate >= BF_MIN_RATE && rate <= BF_MAX_RATE && r == survey->rate_count &&
            r < MOST_RATES) {
            survey->rates[survey->rate_count++] = (uint32_t)rate;
        }
    }
    if (folder) {
        closedir(folder);
    }
}

// What a config or {rate} leads to must not appear in the course of the run either.
static const char* note_file(void* context, const char* config, const char* name, const char* path)
{
    Survey* survey = context;
    for (const char* at = path; *survey->digits && (at = strstr(at, survey->digits)); ++at) {
        find_rates(survey, path, at);
    }
    if (config || strcmp(name, path) != 0) {
        const uint64_t writer = cli_writer_of(survey->registry, path);
        if (writer) {
            survey->status = BF_FAIL(survey->error, BF_BAD_FILE,
                                     "%s: is the output of line %" PRIu64, path, writer);
        }
        cli_note_sought(survey->registry, path, survey->reader);
    } else {
        cli_note_read(survey->registry, path, survey->reader);
    }
    return path;
}

enum {
    IS_KNOWN = 1,
    LACKS_RATE = 2,
    FOLLOWS_RATE = 4,
};

// Only the loader knows these. `key` stands for the request's steps.
static uint64_t find_traits(Survey* survey, const BinfoldRequest* request, uint64_t key)
{
    key = cli_mix(cli_mix(cli_mix(key, request->rate), request->inputs), request->mask);
    uint64_t traits = cli_recall(survey->registry, key);
    if (!traits) {
        BinfoldFilter* filter = NULL;
        binfold_filter_load(request, &filter, NULL); // the job will report a failure
        const BinfoldFilterInfo* info = filter ? binfold_filter_info(filter) : NULL;
        traits = IS_KNOWN | (info && info->kept[0].rate ? LACKS_RATE : 0) |
                 (info && info->follows_rate ? FOLLOWS_RATE : 0);
        binfold_filter_unref(filter);
        if (survey->status == BF_OK) {
            cli_remember(survey->registry, key, traits);
        }
    }
    return traits;
}

// A sound file has a rate, and names no other file.
static bool is_plain(const char* path)
{
    CliFileFormat format;
    BfError error;
    return cli_has_sound_extension(path) && !strchr(path, '{') &&
           cli_choose_format(path, CLI_DEFAULT_FORMAT, &format, &error) == BF_OK &&
           !cli_is_raw(format);
}

static BfStatus meet_rate(Survey* survey, const char* name, uint64_t key)
{
    const uint32_t rate = survey->sound.rate;
    const uint64_t met = cli_recall(survey->registry, key);
    if (survey->is_stream) {
        return BF_FAIL(survey->error, BF_BAD_ARGUMENT,
                       "%s gives no sample rate, and that of the pipe %s may be any" ASK_FOR_RATE,
                       name, survey->input);
    }
    if (met && rate && met != rate) {
        return BF_FAIL(survey->error, BF_BAD_ARGUMENT,
                       "%s gives no sample rate, and is for inputs at both %" PRIu64
                       " and %u Hz" ASK_FOR_RATE,
                       name, met, rate);
    }
    if (rate) {
        cli_remember(survey->registry, key, rate);
    }
    return BF_OK;
}

// The files for a rate that no input has are the filter's too. No job reads them, so none fails
// because of them.
static void note_other_rates(Survey* survey, BinfoldRequest request, uint64_t key)
{
    const Survey before = *survey;
    BfError error;
    survey->error = &error;
    key = cli_mix(key, FOLLOWS_RATE);
    request.rate = request.rate ? request.rate : SOME_RATE;
    snprintf(survey->digits, sizeof survey->digits, "%u", request.rate);
    find_traits(survey, &request, key);
    *survey->digits = '\0';
    for (size_t r = 0; r < survey->rate_count; ++r) {
        request.rate = survey->rates[r];
        survey->status = BF_OK;
        find_traits(survey, &request, key);
    }
    *survey = before;
}

// The files of --ir are loaded together, as the job will. Each later file is loaded alone.
static BfStatus survey_steps(Survey* survey, BinfoldRequest request, bool is_first)
{
    static const uint32_t usual_rates[] = {8000,  16000,  22050,  32000,  44100,  48000,  88200,
                                           96000, 176400, 192000, 352800, 384000, 705600, 768000};
    uint64_t key = is_first;
    bool are_plain = request.values->of[BINFOLD_PARAM_WHOLE_SET] <= 0;
    for (size_t s = 0; s < request.step_count; ++s) {
        cli_note_read(survey->registry, request.steps[s].name, survey->reader);
        key = cli_mix_text(cli_mix(key, s), request.steps[s].name);
        are_plain &= is_plain(request.steps[s].name);
    }
    if (are_plain || !request.step_count) {
        return BF_OK;
    }
    look_at_input(survey);
    request.rate = survey->sound.rate;
    request.inputs = is_first ? survey->sound.channels : 0;
    request.mask = is_first ? survey->sound.speakers.mask : 0;
    request.locate = note_file;
    request.locate_context = survey;
    const uint64_t traits = find_traits(survey, &request, key);
    if (traits & FOLLOWS_RATE) {
        note_other_rates(survey, request, key);
    }
    for (size_t r = 0;
         survey->is_stream && traits & FOLLOWS_RATE && r < sizeof usual_rates / sizeof *usual_rates;
         ++r) {
        request.rate = usual_rates[r];
        find_traits(survey, &request, key);
    }
    BF_TRY(survey->status);
    return traits & LACKS_RATE ? meet_rate(survey, request.steps->name, key) : BF_OK;
}

static BfStatus survey_filter(Survey* survey, const CliFilter* filter)
{
    BinfoldStep files[BF_MAX_CHANNELS];
    size_t count = 0;
    for (size_t s = 0; s < filter->step_count; ++s) {
        if (filter->steps[s].kind == BINFOLD_STEP_FILE) {
            files[count++] = filter->steps[s];
        }
    }
    BF_TRY(survey_steps(
        survey, (BinfoldRequest){sizeof(BinfoldRequest), files, count, .values = &filter->values},
        true));
    survey->reader = CLI_THE_COMMAND;
    BinfoldValues values;
    binfold_default_values(&values);
    values.of[BINFOLD_PARAM_RAW_FORMAT] = filter->values.of[BINFOLD_PARAM_RAW_FORMAT];
    values.of[BINFOLD_PARAM_FILE_RATE] = filter->values.of[BINFOLD_PARAM_FILE_RATE];
    for (size_t s = 0; s < filter->step_count; ++s) {
        const BinfoldStep* step = &filter->steps[s];
        if (step->kind == BINFOLD_STEP_THEN || step->kind == BINFOLD_STEP_SECOND) {
            files[0] = (BinfoldStep){BINFOLD_STEP_FILE, step->name};
            BF_TRY(survey_steps(
                survey, (BinfoldRequest){sizeof(BinfoldRequest), files, 1, .values = &values},
                false));
        }
    }
    return BF_OK;
}

BfStatus cli_survey(CliRegistry* registry, const CliRenderOptions* options, const char* input,
                    const char* files, uint64_t job, BfError* error)
{
    char* names = strdup(files ? files : "");
    if (!names) {
        return BF_FAIL_MEMORY(error);
    }
    Survey survey = {registry, input, .reader = files ? job : CLI_THE_COMMAND, .error = error};
    CliFilter filter;
    const bool is_filter = cli_filter_of_line(options, names, &filter, error) == BF_OK;
    const BfStatus status = is_filter ? survey_filter(&survey, &filter) : BF_OK;
    free(names);
    return status;
}

BfStatus cli_check_other_rates_are_spared(const CliRenderOptions* options, const char* input,
                                          const char* output, BfError* error)
{
    CliRegistry registry = {.file = memfd_create("files", MFD_CLOEXEC)};
    BfError ignored; // the filter has been loaded for this input, so it does suit it
    cli_survey(&registry, options, input, NULL, 1, &ignored);
    const bool is_read = cli_reader_of(&registry, output);
    close(registry.file);
    BF_TRY(cli_check_registry(&registry, "memory", error));
    return is_read ? cli_refuse_filter_file(output, error) : BF_OK;
}
