#include "cli/jack/source.h"

#include "cli/jack/parse.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// All that a CliFilter points to: the words of its options, and a whole path for each file.
#define MOST_STRINGS (2 * BF_MAX_CHANNELS + 8)

struct CliJackSource {
    CliFilter filter;
    CliJackWatch watch;
    // The source whose options these are, and whose strings `filter` may point into; or null.
    CliJackSource* origin;
    size_t users;
    char* strings[MOST_STRINGS];
    size_t string_count;
};

CliJackSource* cli_jack_source_new(const CliFilter* filter)
{
    CliJackSource* source = calloc(1, sizeof *source);
    if (source) {
        source->filter = *filter;
        source->users = 1;
    }
    return source;
}

void cli_jack_source_free(CliJackSource* source)
{
    if (!source || --source->users) {
        return;
    }
    for (size_t s = 0; s < source->string_count; ++s) {
        free(source->strings[s]);
    }
    cli_jack_watch_clear(&source->watch);
    cli_jack_source_free(source->origin);
    free(source);
}

// A copy of `text` that lasts as long as `source`, after `folder` unless that is null.
static char* keep(CliJackSource* source, const char* folder, const char* text)
{
    char* kept = NULL;
    if (asprintf(&kept, "%s%s%s", folder ? folder : "", folder ? "/" : "", text) < 0) {
        return NULL;
    }
    return source->strings[source->string_count++] = kept;
}

// For the first `count` steps.
static bool keep_paths(CliJackSource* source, const char* folder, size_t count)
{
    for (BinfoldStep* step = source->filter.steps; step < source->filter.steps + count; ++step) {
        if (step->kind != BINFOLD_STEP_PRESET &&
            !(step->name = keep(source, step->name[0] == '/' ? NULL : folder, step->name))) {
            return false;
        }
    }
    return true;
}

static BfStatus take_options(CliJackSource* source, const char* text, const char* folder,
                             BfError* error)
{
    CliFilter* filter = &source->filter;
    char* words = keep(source, NULL, text);
    const BfStatus status =
        words ? cli_jack_parse_filter(words, filter, error) : (BfStatus)BF_FAIL_MEMORY(error);
    if (status != BF_OK) {
        return status;
    }
    return keep_paths(source, folder, filter->step_count) ? BF_OK : (BfStatus)BF_FAIL_MEMORY(error);
}

BfStatus cli_jack_source_derive(CliJackSource* base, const char* text, const char* folder,
                                CliJackSource** source, BfError* error)
{
    CliJackSource* made = cli_jack_source_new(&base->filter);
    BfStatus status = BF_OK;
    if (!made) {
        status = BF_FAIL_MEMORY(error);
    } else if (cli_jack_is_options(text)) {
        status = take_options(made, text, folder, error);
    } else {
        made->origin = base->origin ? base->origin : base;
        ++made->origin->users;
        cli_filter_set_files(&made->filter, &text, 1);
        if (!keep_paths(made, folder, 1)) {
            status = BF_FAIL_MEMORY(error);
        }
    }
    if (status != BF_OK) {
        cli_jack_source_free(made);
        made = NULL;
    }
    *source = made;
    return status;
}

CliFilter* cli_jack_source_filter(CliJackSource* source)
{
    return &source->filter;
}

CliJackWatch* cli_jack_source_watch(CliJackSource* source)
{
    return &source->watch;
}

const char* cli_jack_source_name(const CliJackSource* source)
{
    return cli_filter_name(&source->filter, "the cut filter");
}
