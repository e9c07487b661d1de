#include "dsp/load/config/finder.h"

#include "dsp/base/limits.h"
#include "dsp/base/path.h"
#include "dsp/load/formats/formats.h"

#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    HOME_COUNT = sizeof((BfFinder){0}).homes / sizeof(char*),
    WORKING_FOLDER = HOME_COUNT - 1,
};

typedef struct {
    uint64_t identity[2]; // device and inode, since one file can have many names
    BfSound sound;
} Item;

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

BfStatus bf_finder_open(BfLoader* loader, const char* config_path, BfFinder* finder)
{
    *finder = (BfFinder){.loader = loader, .homes = {"", "", ""}, .folder = ""};
    if (!config_path) {
        return BF_OK;
    }
    // Plugin hosts link a config into the project's folder and leave its sound files behind.
    char target[PATH_MAX];
    struct stat facts;
    const bool is_link =
        !lstat(config_path, &facts) && S_ISLNK(facts.st_mode) && realpath(config_path, target);
    finder->homes[0] = folder_of(loader, is_link ? target : config_path);
    finder->homes[1] = folder_of(loader, config_path);
    return finder->homes[0] && finder->homes[1] ? BF_OK : loader->refusal;
}

static void keep_item(void* item)
{
    (void)item; // it is in the loader's memory
}

void bf_finder_close(BfFinder* finder)
{
    tdestroy(finder->sounds, keep_item);
    finder->sounds = NULL;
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

// A name as Windows would mean it: backslashes between folders, and, unless it is UTF-8, Latin-1.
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
        if (!*at && find(finder, name, found)) {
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

// "C:\Filters\left.wav" has come from another machine, and "left.wav" with it.
static bool find_without_drive(const BfFinder* finder, const char* written, Found* found)
{
    const char* last = written[0] && written[1] == ':' ? written + strlen(written) : written;
    while (last > written && last[-1] != '\\' && last[-1] != '/') {
        --last;
    }
    return last > written && find_windows_name(finder, last, found);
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
    } else if (!find_without_drive(finder, name->written, found) &&
               !find_without_words(finder, name, found)) {
        join(finder, 0, name->text, found->path);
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

static int compare_items(const void* a, const void* b)
{
    return memcmp(((const Item*)a)->identity, ((const Item*)b)->identity,
                  sizeof((const Item*)a)->identity);
}

static BfStatus read_item(BfFinder* finder, Item key, const BfSound** sound)
{
    BfLoader* loader = finder->loader;
    Item* item = bf_loader_take(loader, 1, sizeof *item);
    if (!item) {
        return loader->refusal;
    }
    *item = key;
    bool has_routing = false;
    const BfStatus status = bf_format_read(loader, &item->sound, NULL, &has_routing);
    if (status != BF_OK) {
        return status;
    }
    if (has_routing) {
        return BF_FAIL(loader->error, BF_BAD_FILE,
                       "%s: this has its own routing, so it cannot be read as taps; put it in "
                       "series, with /then",
                       key.sound.file.path);
    }
    *sound = &item->sound;
    return tsearch(item, &finder->sounds, compare_items) ? BF_OK
                                                         : (BfStatus)BF_FAIL_MEMORY(loader->error);
}

BfStatus bf_finder_get(BfFinder* finder, const BfName* name, const BfSound** sound)
{
    Item key = {.sound.most_frames = (uint64_t)BF_MAX_TAPS * BF_MAX_CHANNELS};
    const BfStatus status = bf_finder_locate(finder, name, &key.sound.file);
    if (status != BF_OK) {
        return status;
    }
    struct stat facts = {0};
    stat(key.sound.file.path, &facts);
    key.identity[0] = facts.st_dev;
    key.identity[1] = facts.st_ino;
    Item* const* known = tfind(&key, &finder->sounds, compare_items);
    if (!known) {
        return read_item(finder, key, sound);
    }
    *sound = &(*known)->sound;
    return BF_OK;
}
