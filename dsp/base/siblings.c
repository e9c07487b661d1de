#include "dsp/base/siblings.h"

#include "dsp/base/path.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

// A word for a side, or two of them for a path from an input to an output.
typedef struct {
    size_t length;
    size_t count; // of files in its set; 0 if there is no such mark
    size_t place; // among them
} Mark;

// These take no account of the host's locale, and any byte of a longer character for a letter.
static bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

static bool is_lower(char c)
{
    return (c >= 'a' && c <= 'z') || (unsigned char)c > 127;
}

// Whether a word may end before `name[at]`: not within "Large" or "HALL", but within "HallL".
static bool is_word_edge(const char* name, size_t at)
{
    if (at == 0) {
        return true;
    }
    const char before = name[at - 1];
    return !(is_lower(name[at]) && (is_lower(before) || is_upper(before))) &&
           !(is_upper(name[at]) && is_upper(before));
}

static Mark side_at(const char* text)
{
    static const char* const words[] = {"left", "right", "links", "rechts", "l", "r"};
    for (size_t w = 0; w < sizeof words / sizeof *words; ++w) {
        if (strncasecmp(text, words[w], strlen(words[w])) == 0) {
            return (Mark){strlen(words[w]), 2, w % 2};
        }
    }
    return (Mark){0};
}

// What may stand between two sides: "L-R", "L to R", "L2R", "L->R".
static size_t link_length(const char* text)
{
    static const char gaps[] = " _-.>";
    size_t length = strspn(text, gaps);
    length += strncasecmp(text + length, "to", 2) == 0 ? 2 : text[length] == '2';
    return length + strspn(text + length, gaps);
}

static Mark mark_at(const char* name, size_t at, size_t count)
{
    Mark mark = is_word_edge(name, at) ? side_at(name + at) : (Mark){0};
    if (mark.count && count == 4) {
        const size_t second = mark.length + link_length(name + at + mark.length);
        const Mark to = side_at(name + at + second);
        mark = (Mark){second + to.length, 2 * to.count, 2 * mark.place + to.place};
    }
    return mark.count && is_word_edge(name, at + mark.length) ? mark : (Mark){0};
}

static bool is_file(DIR* folder, const char* name)
{
    struct stat status;
    return fstatat(dirfd(folder), name, &status, 0) == 0 && S_ISREG(status.st_mode);
}

// Collects the files whose names have another mark at `at`, and are otherwise alike but for case.
// Two for one place leave it open which is meant, so they make no set.
static bool collect(DIR* folder, const char* path, size_t at, size_t count, BfSiblings* set)
{
    const char* name = bf_base_name(path);
    const Mark own = mark_at(name, at, count);
    if (!own.count) {
        return false;
    }
    size_t found[4] = {0};
    rewinddir(folder);
    for (const struct dirent* entry = readdir(folder); entry; entry = readdir(folder)) {
        const char* other = entry->d_name;
        const Mark mark = strncasecmp(name, other, at) == 0 ? mark_at(other, at, count) : (Mark){0};
        if (mark.count && strcasecmp(name + at + own.length, other + at + mark.length) == 0 &&
            (mark.place != own.place || strcmp(name, other) == 0) && is_file(folder, other)) {
            const int length = snprintf(set->paths[mark.place], PATH_MAX, "%.*s%s",
                                        bf_folder_length(path), path, other);
            found[mark.place] += length < PATH_MAX;
        }
    }
    for (set->count = 0; set->count < count && found[set->count] == 1;) {
        ++set->count;
    }
    return set->count == count;
}

bool bf_find_siblings(const char* path, BfSiblings* set)
{
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%.*s.", bf_folder_length(path), path);
    DIR* folder = opendir(name);
    bool is_found = false;
    // The side most often comes last, after an "L" that means large.
    for (size_t count = 4; folder && !is_found && count >= 2; count /= 2) {
        for (size_t at = strlen(bf_base_name(path)); !is_found && at-- > 0;) {
            is_found = collect(folder, path, at, count, set);
        }
    }
    if (folder) {
        closedir(folder);
    }
    set->count = is_found ? set->count : 0;
    return is_found;
}
