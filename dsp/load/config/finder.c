#include "dsp/load/config/finder.h"

#include "dsp/base/limits.h"
#include "dsp/base/path.h"
#include "dsp/load/formats/formats.h"

#include <ctype.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    HOME_COUNT = sizeof((BfFinder){0}).homes / sizeof(char*),
    WORKING_FOLDER = HOME_COUNT - 1,
};

struct BfKnownSound {
    uint64_t identity[2]; // device and inode, since one file can have many names
    BfSound sound;
    BfKnownSound* next;
};

typedef struct {
    char path[PATH_MAX];
    char name[PATH_MAX]; // as find_windows_name() changed it
    bool is_in_working_folder;
} Found;

// With its last slash, or "".
static const char* folder_of(BfLoader* loader, const char* path)
{
    return bf_loader_print(loader, "%.*s", bf_folder_length(path), path);
}

BfStatus bf_finder_open(BfLoader* loader, const char* name, const char* format, BfFinder* finder)
{
    *finder = (BfFinder){.loader = loader, .homes = {"", "", ""}, .folder = ""};
    if (format) {
        // Plugin hosts link a config into the project's folder and leave its sound files behind.
        char target[PATH_MAX];
        struct stat facts;
        const bool is_link =
            !lstat(name, &facts) && S_ISLNK(facts.st_mode) && realpath(name, target);
        finder->homes[0] = folder_of(loader, is_link ? target : name);
        finder->homes[1] = folder_of(loader, name);
    }
    const BinfoldFile source = {.path = name, .format = format ? format : "preset"};
    return finder->homes[0] && finder->homes[1] ? bf_loader_add_source(loader, source)
                                                : loader->refusal;
}

static bool join(const BfFinder* finder, size_t home, const char* name, char* path)
{
    const char* folder = *name == '/' ? "" : finder->folder;
    const char* start = *name == '/' || *folder == '/' ? "" : finder->homes[home];
    return snprintf(path, PATH_MAX, "%s%s%s%s", start, folder, *folder ? "/" : "", name) < PATH_MAX;
}

static bool find(const BfFinder* finder, const char* name, Found* found)
{
    for (size_t home = 0; home < HOME_COUNT; ++home) {
        if (join(finder, home, name, found->path) && bf_exists_at_some_rate(found->path)) {
            found->is_in_working_folder = home == WORKING_FOLDER;
            return true;
        }
    }
    return false;
}

// The one file whose name differs from `name` only in the case of its letters.
static bool find_in_any_case(const BfFinder* finder, const char* name, Found* found)
{
    for (size_t home = 0; home < HOME_COUNT && join(finder, home, name, found->path); ++home) {
        char pattern[4 * PATH_MAX];
        char* out = pattern;
        const char* const own = found->path + strlen(found->path) - strlen(name);
        for (const char* at = found->path; *at; ++at) {
            const int byte = (uint8_t)*at;
            out += at >= own && isalpha(byte)
                       ? sprintf(out, "[%c%c]", tolower(byte), toupper(byte))
                       : sprintf(out, strchr("\\*?[", byte) ? "\\%c" : "%c", byte);
        }
        glob_t matches;
        if (out > pattern && glob(pattern, 0, NULL, &matches) == 0) {
            const bool is_one = matches.gl_pathc == 1;
            snprintf(found->path, sizeof found->path, "%s", matches.gl_pathv[0]);
            found->is_in_working_folder = home == WORKING_FOLDER;
            globfree(&matches);
            return is_one;
        }
    }
    return false;
}

// A name as Windows would mean it: backslashes between folders, letters of either case, and, unless
// it is UTF-8, Latin-1.
static bool find_windows_name(const BfFinder* finder, const char* written, Found* found)
{
    char* name = found->name;
    for (int is_latin = 0; is_latin < 2; ++is_latin) {
        size_t length = 0;
        const char* at = written;
        for (; *at && length + 2 < sizeof found->name; ++at) {
            const uint8_t byte = *at == '\\' ? '/' : (uint8_t)*at;
            const bool widens = is_latin && byte >= 0x80;
            if (widens) {
                name[length++] = (char)(0xC0 | byte >> 6);
            }
            name[length++] = (char)(widens ? byte & 0xBF : byte);
        }
        name[length] = '\0';
        if (!*at && (find(finder, name, found) || find_in_any_case(finder, name, found))) {
            return true;
        }
    }
    return false;
}

BfStatus bf_finder_change_folder(BfFinder* finder, const BfName* name)
{
    Found found;
    finder->folder = "";
    const bool is_windows = *name->text && !find(finder, name->text, &found) &&
                            find_windows_name(finder, name->written, &found);
    finder->folder = bf_loader_print(finder->loader, "%s", is_windows ? found.name : name->text);
    return finder->folder ? BF_OK : finder->loader->refusal;
}

// A name that starts from a drive, a share, a home or the root may have come from another machine,
// and its file with it. The longest end of it that is found is taken. It may also
// start from the folder above, since people keep configs/ beside coeffs/.
static bool find_moved(const BfFinder* finder, const char* written, Found* found)
{
    if (!*written || !(strchr("/\\~", *written) || written[1] == ':')) {
        return false;
    }
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s../", finder->homes[0]);
    const BfFinder above = {.homes = {folder, folder, folder}, .folder = ""};
    for (const char* at = written; (at = strpbrk(at, "/\\")) != NULL;) {
        at += strspn(at, "/\\");
        if (*at && (find_windows_name(finder, at, found) || find_windows_name(&above, at, found))) {
            return true;
        }
    }
    return false;
}

// jconvolver ends a name at its first blank, and ignores the rest; mcfx does not.
static bool find_without_words(const BfFinder* finder, const BfName* name, Found* found)
{
    char* text = found->name;
    snprintf(text, sizeof found->name, "%s", name->is_quoted ? "" : name->text);
    for (size_t end = strlen(text); end-- > 1;) {
        if (text[end] == ' ' || text[end] == '\t') {
            text[end] = '\0';
            if (strchr(bf_base_name(text), '.') && find(finder, text, found)) {
                return true;
            }
        }
    }
    return false;
}

static void search(const BfFinder* finder, const BfName* name, Found* found)
{
    found->is_in_working_folder = false;
    if (find(finder, name->text, found) || find_windows_name(finder, name->written, found)) {
        if (found->is_in_working_folder) {
            bf_note(finder->loader,
                    "%s is not beside the config, and was found from the working folder",
                    found->path);
        }
    } else if (!find_moved(finder, name->written, found) &&
               !find_without_words(finder, name, found)) {
        // For the message, backslashes between folders stay.
        const char* backslash = strchr(name->written, '\\');
        join(finder, 0, backslash && isalnum((uint8_t)backslash[1]) ? name->written : name->text,
             found->path);
    } else {
        bf_note(finder->loader, "'%s' is taken to mean %s", name->written, found->path);
    }
}

BfStatus bf_finder_locate(BfFinder* finder, const BfName* name, BfLocation* location)
{
    Found found;
    search(finder, name, &found);
    const char* folder = *name->text == '/' ? "" : finder->folder;
    char whole[2 * PATH_MAX];
    snprintf(whole, sizeof whole, "%s%s%s", folder, *folder ? "/" : "", name->text);
    return bf_locate(finder->loader, whole, found.path, location);
}

BfStatus bf_finder_get(BfFinder* finder, const BfName* name, const BfSound** sound)
{
    BfLoader* loader = finder->loader;
    BfLocation file;
    BF_TRY(bf_finder_locate(finder, name, &file));
    struct stat facts = {0};
    stat(file.path, &facts);
    BfKnownSound** list = &finder->sounds[facts.st_ino % BF_SOUND_LISTS];
    for (const BfKnownSound* known = *list; known; known = known->next) {
        if (known->identity[0] == facts.st_dev && known->identity[1] == facts.st_ino) {
            *sound = &known->sound;
            return BF_OK;
        }
    }
    BfKnownSound* fresh = bf_loader_take(loader, 1, sizeof *fresh);
    if (!fresh) {
        return loader->refusal;
    }
    const BfSound unread = {.file = file, .most_frames = (uint64_t)BF_MAX_TAPS * BF_MAX_CHANNELS};
    *fresh = (BfKnownSound){{facts.st_dev, facts.st_ino}, unread, *list};
    *list = fresh;
    *sound = &fresh->sound;
    bool has_routing = false;
    BF_TRY(bf_format_read(loader, &fresh->sound, NULL, &has_routing));
    if (has_routing) {
        return BF_FAIL(loader->error, BF_BAD_FILE,
                       "%s: this has its own routing, so it cannot be read as taps; put it in "
                       "series, with /then",
                       file.path);
    }
    return BF_OK;
}
