#include "dsp/load/locate.h"

#include "dsp/base/limits.h"
#include "dsp/base/path.h"

#include <glob.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define RATE_MARK "{rate}"

enum {
    DEEPEST_CONFIG = 8,
    MOST_CONFIGS = 1024, // a few that each read the next many times would never end
};

// Copies `path` with `filling` for each mark, and a backslash before each of the `escaped`. False
// if that is too long.
static bool fill_marks(const char* path, const char* filling, const char* escaped, char* out)
{
    const char* const end = out + PATH_MAX - strlen(filling) - 2;
    while (*path && out < end) {
        if (strncmp(path, RATE_MARK, strlen(RATE_MARK)) == 0) {
            out = stpcpy(out, filling);
            path += strlen(RATE_MARK);
            continue;
        }
        if (strchr(escaped, *path)) {
            *out++ = '\\';
        }
        *out++ = *path++;
    }
    *out = '\0';
    return !*path;
}

static bool fill_rate(const char* path, uint32_t rate, char* out)
{
    char digits[16];
    snprintf(digits, sizeof digits, "%u", rate);
    return fill_marks(path, digits, "", out);
}

static bool exists(const char* path)
{
    struct stat facts;
    return stat(path, &facts) == 0;
}

// The rate, nearest by ratio to `wanted`, for which there is a file. 0 if there is none.
static uint32_t nearest_rate(const char* path, uint32_t wanted)
{
    const char* mark = strstr(path, RATE_MARK);
    char filled[PATH_MAX];
    glob_t matches;
    if (!mark || !fill_marks(path, "[1-9][0-9][0-9][0-9]*", "\\*?[", filled) ||
        glob(filled, 0, NULL, &matches)) {
        return 0;
    }
    uint32_t nearest = 0;
    double least = INFINITY;
    for (size_t m = 0; m < matches.gl_pathc; ++m) {
        const char* match = matches.gl_pathv[m];
        const size_t start = (size_t)(mark - path);
        const unsigned long rate = start < strlen(match) ? strtoul(match + start, NULL, 10) : 0;
        if (rate < BF_MIN_RATE || rate > BF_MAX_RATE) {
            continue;
        }
        // Of two that are as near, the higher has the whole band.
        const double distance = fabs(log((double)rate / wanted) - 1e-9);
        if (distance < least && fill_rate(path, (uint32_t)rate, filled) && exists(filled)) {
            least = distance;
            nearest = (uint32_t)rate;
        }
    }
    globfree(&matches);
    return nearest;
}

bool bf_exists_at_some_rate(const char* path)
{
    return exists(path) || nearest_rate(path, BF_MAX_RATE);
}

// What the front end would have read in place of `path`.
static const char* ask(const BfLoader* loader, const char* name, const char* path)
{
    const BfLoadRequest* request = loader->request;
    const BfNesting* outermost = loader->nesting;
    while (outermost && outermost->outer) {
        outermost = outermost->outer;
    }
    return request->locate ? request->locate(request->locate_context,
                                             outermost ? outermost->name : NULL, name, path)
                           : path;
}

// A name in a config that another config reads starts with the folder of that one's name.
static const char* full_name(BfLoader* loader, const char* name)
{
    const BfNesting* nesting = loader->nesting;
    const char* outer = nesting && nesting->outer && *name != '/' ? nesting->name : "";
    char filled[PATH_MAX];
    if (nesting && fill_rate(name, bf_loader_rate(loader), filled)) {
        name = filled;
    }
    return bf_loader_print(loader, "%.*s%s", bf_folder_length(outer), outer, name);
}

BfStatus bf_locate(BfLoader* loader, const char* name, const char* path, BfLocation* location)
{
    *location = (BfLocation){.name = full_name(loader, name)};
    if (!location->name) {
        return loader->refusal;
    }
    const uint32_t rate = bf_loader_rate(loader);
    char filled[PATH_MAX];
    const bool has_mark = strstr(path, RATE_MARK) && !exists(path) && fill_rate(path, rate, filled);
    const char* chosen = ask(loader, location->name, has_mark ? filled : path);
    const uint32_t nearest = has_mark && !exists(chosen) ? nearest_rate(path, rate) : 0;
    loader->loaded->follows_rate |= has_mark;
    location->rate = nearest ? nearest : has_mark ? rate : 0;
    if (nearest) {
        fill_rate(path, nearest, filled);
        bf_note(loader, "%s: there is no file for %u Hz, so that for %u Hz is used", path, rate,
                nearest);
        chosen = ask(loader, location->name, filled);
    }
    location->path = bf_loader_print(loader, "%s", chosen);
    return location->path ? BF_OK : loader->refusal;
}

BfStatus bf_enter_config(BfLoader* loader, const BfLocation* location, BfNesting* nesting)
{
    struct stat facts = {0};
    stat(location->path, &facts);
    const BfNesting* outer = loader->nesting;
    *nesting = (BfNesting){
        {facts.st_dev, facts.st_ino}, location->name, outer ? outer->depth + 1 : 0, outer};
    for (; outer; outer = outer->outer) {
        if (memcmp(outer->identity, nesting->identity, sizeof outer->identity) == 0) {
            return BF_FAIL(loader->error, BF_BAD_FILE, "the config includes itself");
        }
    }
    if (nesting->depth > DEEPEST_CONFIG || ++loader->config_count > MOST_CONFIGS) {
        return BF_FAIL(
            loader->error, BF_OVER_LIMIT,
            "the configs that read each other are over the limit of %d in depth or %d in all",
            DEEPEST_CONFIG, MOST_CONFIGS);
    }
    loader->nesting = nesting;
    return BF_OK;
}

void bf_leave_config(BfLoader* loader)
{
    loader->nesting = loader->nesting->outer;
}
