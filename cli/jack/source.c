#include "cli/jack/source.h"

#include "cli/jack/parse.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

// --- Notices that a filter's files have changed, and whether they are whole.
//
// It looks at them a few times a second. Unlike inotify, that sees through every way of saving:
// in place, by renaming, by replacing a folder, by moving a symbolic link, or over a network.

static uint64_t stir(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ (hash >> 32);
}

static uint64_t stir_file(uint64_t hash, const char* path)
{
    struct stat file;
    if (stat(path, &file) != 0) {
        file = (struct stat){0};
    }
    hash = stir(stir(hash, file.st_dev), file.st_ino);
    hash = stir(hash, (uint64_t)file.st_size);
    return stir(stir(hash, (uint64_t)file.st_ctim.tv_sec), (uint64_t)file.st_ctim.tv_nsec);
}

static uint64_t fingerprint(const CliJackWatch* watch)
{
    uint64_t hash = 0;
    for (size_t p = 0; p < watch->count; ++p) {
        hash = stir_file(hash, watch->paths[p]);
    }
    return hash;
}

// These refuse a lease whenever their server has given them none to pass on.
static bool is_on_a_network(int file)
{
    struct statfs system;
    const uint32_t kind = fstatfs(file, &system) == 0 ? (uint32_t)system.f_type : 0;
    return kind == NFS_SUPER_MAGIC || kind == CIFS_SUPER_MAGIC || kind == SMB2_SUPER_MAGIC;
}

// A copy may stall for longer than any wait, and text and raw files have no header to show that
// they are cut. But the kernel refuses a read lease on a file that anyone has open for writing.
// It tells only the file's owner. A writer that comes just then causes SIGIO, which is blocked.
static bool has_writer(const char* path)
{
    struct stat facts;
    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode)) {
        return false;
    }
    const int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0) {
        return false;
    }
    const bool is_written =
        fcntl(file, F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN && !is_on_a_network(file);
    close(file);
    return is_written;
}

static const char* file_with_writer(const CliJackWatch* watch)
{
    for (size_t p = 0; p < watch->count; ++p) {
        if (has_writer(watch->paths[p])) {
            return watch->paths[p];
        }
    }
    return NULL;
}

void cli_jack_watch_clear(CliJackWatch* watch)
{
    for (size_t p = 0; p < watch->count; ++p) {
        free(watch->paths[p]);
    }
    free(watch->paths);
    *watch = (CliJackWatch){0};
}

// Out of memory, the file goes unwatched; the load is then about to fail too.
static const char* note_file(void* context, const char* config, const char* name, const char* path)
{
    (void)config, (void)name;
    CliJackWatch* watch = context;
    for (size_t p = watch->count; p-- > 0;) {
        if (strcmp(watch->paths[p], path) == 0) {
            return path;
        }
    }
    char** paths = reallocarray(watch->paths, watch->count + 1, sizeof *paths);
    watch->paths = paths ? paths : watch->paths;
    if (paths && (paths[watch->count] = strdup(path))) {
        ++watch->count;
        watch->tried = stir_file(watch->tried, path);
    }
    return path;
}

static BfStatus check_still(CliJackWatch* watch, BfError* error)
{
    // In this order, a writer cannot finish unseen between the two.
    const char* written = file_with_writer(watch);
    watch->is_unread = written || fingerprint(watch) != watch->tried;
    if (written) {
        return BF_FAIL(error, BF_BAD_FILE, "%s is still being written", written);
    }
    return watch->is_unread ? BF_FAIL(error, BF_BAD_FILE, "a file changed while it was being read")
                            : BF_OK;
}

BfStatus cli_jack_watch_load(CliJackWatch* watch, BinfoldRequest request, BinfoldFilter** filter,
                             BfError* error)
{
    cli_jack_watch_clear(watch);
    request.locate = note_file;
    request.locate_context = watch;
    BfStatus status = binfold_filter_load(&request, filter, error);
    if (check_still(watch, error) != BF_OK) {
        status = BF_BAD_FILE;
    }
    for (size_t s = 0; status == BF_OK && s < binfold_filter_info(*filter)->file_count; ++s) {
        const BinfoldFile* source = &binfold_filter_info(*filter)->files[s];
        if (source->is_cut_short) {
            status = BF_FAIL(error, BF_BAD_FILE,
                             "%s is cut short, and --watch plays only whole files", source->path);
        }
    }
    if (status != BF_OK) {
        binfold_filter_unref(*filter);
        *filter = NULL;
    }
    return status;
}

bool cli_jack_watch_poll(CliJackWatch* watch)
{
    const uint64_t now = fingerprint(watch);
    const bool is_still = now == watch->seen;
    watch->seen = now;
    return is_still && (now != watch->tried || watch->is_unread) && !file_with_writer(watch);
}

// All that a CliFilter points to: the words of its options, and a whole path for each file.
#define MOST_STRINGS (2 * BF_MAX_CHANNELS + 8)

struct CliJackSource {
    CliFilter filter;
    CliJackWatch watch;
    BinfoldKept kept[2];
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
    BF_TRY(words ? cli_jack_parse_filter(words, filter, error) : BF_FAIL_MEMORY(error));
    return keep_paths(source, folder, filter->step_count) ? BF_OK : BF_FAIL_MEMORY(error);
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
        made->kept[1].rate = base->kept[1].rate;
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

CliJackTurn cli_jack_source_turn(const CliJackSource* source)
{
    const bool* is_given = source->filter.is_given;
    const double* of = source->filter.values.of;
    return (CliJackTurn){
        {is_given[BINFOLD_PARAM_YAW], is_given[BINFOLD_PARAM_PITCH], is_given[BINFOLD_PARAM_ROLL]},
        {of[BINFOLD_PARAM_YAW], of[BINFOLD_PARAM_PITCH], of[BINFOLD_PARAM_ROLL]}};
}

void cli_jack_source_set_values(CliJackSource* source, const BinfoldValues* values)
{
    bool* is_given = source->filter.is_given;
    source->filter.values = *values;
    is_given[BINFOLD_PARAM_YAW] = is_given[BINFOLD_PARAM_PITCH] = is_given[BINFOLD_PARAM_ROLL] =
        false;
}

CliJackWatch* cli_jack_source_watch(CliJackSource* source)
{
    return &source->watch;
}

BinfoldKept* cli_jack_source_kept(CliJackSource* source)
{
    return source->kept;
}

const char* cli_jack_source_name(const CliJackSource* source)
{
    return cli_filter_name(&source->filter, "the cut filter");
}
