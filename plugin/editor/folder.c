#include "plugin/editor/folder.h"

#include "dsp/base/path.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

struct BfFolder {
    atomic_int owners; // the caller and the thread: the last to leave frees it
    atomic_bool is_read;
    bool follow_links;
    bool climbs;
    BfListing listing;
};

// A filter is told by its content and may have any name, so this can only rule names out.
static bool is_other_document(const char* name)
{
    static const char* const endings[] = {
        ".7z",   ".asd", ".bmp",  ".db",  ".doc", ".docx", ".exe",  ".gif", ".gz",       ".htm",
        ".html", ".ini", ".jpeg", ".jpg", ".md",  ".nfo",  ".pdf",  ".png", ".reapeaks", ".rar",
        ".rtf",  ".so",  ".svg",  ".tar", ".ttl", ".url",  ".webp", ".xml", ".xz",       ".zip",
    };
    const char* ending = strrchr(name, '.');
    for (size_t index = 0; ending && index < sizeof endings / sizeof *endings; index++) {
        if (strcasecmp(ending, endings[index]) == 0) {
            return true;
        }
    }
    return false;
}

bool bf_listing_add(BfListing* listing, const char* name, bool is_folder)
{
    // The array doubles each time that its count reaches a power of two.
    if ((listing->count & (listing->count - 1)) == 0) {
        BfFolderEntry* grown =
            reallocarray(listing->entries, 2 * listing->count + 1, sizeof *grown);
        if (!grown) {
            return false;
        }
        listing->entries = grown;
    }
    const size_t size = strlen(name) + 1;
    char* copy = malloc(2 * size);
    if (!copy) {
        return false;
    }
    for (size_t index = 0; index < size; index++) {
        const char letter = name[index];
        copy[index] = letter;
        copy[size + index] = (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
    }
    listing->entries[listing->count++] = (BfFolderEntry){copy, copy + size, is_folder};
    listing->folder_count += is_folder;
    return true;
}

static int compare_entries(const void* first, const void* second)
{
    const BfFolderEntry* one = first;
    const BfFolderEntry* other = second;
    if (one->is_folder != other->is_folder) {
        return one->is_folder ? -1 : 1;
    }
    const int order = strverscmp(one->key, other->key);
    return order ? order : strcmp(one->name, other->name);
}

// Returns an errno, or 0.
static int read_entries(BfListing* listing)
{
    DIR* directory = opendir(listing->path);
    if (!directory) {
        return errno;
    }
    int failure = 0;
    for (const struct dirent* entry; !failure && (entry = readdir(directory));) {
        struct stat facts;
        if (entry->d_name[0] == '.' || fstatat(dirfd(directory), entry->d_name, &facts, 0) != 0) {
            continue;
        }
        const bool is_folder = S_ISDIR(facts.st_mode);
        const bool is_candidate = S_ISREG(facts.st_mode) && !is_other_document(entry->d_name);
        if ((is_folder || is_candidate) && !bf_listing_add(listing, entry->d_name, is_folder)) {
            failure = ENOMEM;
        }
    }
    closedir(directory);
    if (listing->count) {
        qsort(listing->entries, listing->count, sizeof *listing->entries, compare_entries);
    }
    return failure;
}

// Divides `listing->path` into the folder and the origin.
static bool split_path(BfListing* listing, bool follow_links)
{
    char* target =
        follow_links && *bf_base_name(listing->path) ? realpath(listing->path, NULL) : NULL;
    if (target) {
        free(listing->path);
        listing->path = target;
    }
    const char* name = bf_base_name(listing->path);
    char* origin = strdup(name);
    if (!origin) {
        return false;
    }
    free(listing->origin);
    listing->origin = origin;
    listing->path[name - listing->path] = '\0';
    return true;
}

// A project may name a folder that is gone. The nearest one above it is the place to look.
static void climb_to_existing(char* path)
{
    while (path[0] == '/' && path[1] && access(path, F_OK) != 0 && errno == ENOENT) {
        path[strlen(path) - 1] = '\0';
        path[bf_folder_length(path)] = '\0';
    }
}

static void* read_folder(void* argument)
{
    BfFolder* folder = argument;
    BfListing* listing = &folder->listing;
    const bool is_split = split_path(listing, folder->follow_links);
    if (is_split && folder->climbs) {
        climb_to_existing(listing->path);
    }
    listing->failure = is_split ? read_entries(listing) : ENOMEM;
    atomic_store(&folder->is_read, true);
    bf_folder_close(folder);
    return NULL;
}

// Returns an errno, or 0.
static int read_sought(BfListing* listing)
{
    struct stat facts;
    if (stat(listing->path, &facts) != 0) {
        return errno;
    }
    if (!S_ISDIR(facts.st_mode)) {
        return !S_ISREG(facts.st_mode) ? ENODEV : split_path(listing, false) ? 0 : ENOMEM;
    }
    char* path = NULL;
    if (asprintf(&path, "%s%s", listing->path, *bf_base_name(listing->path) ? "/" : "") < 0) {
        return ENOMEM;
    }
    free(listing->path);
    listing->path = path;
    return read_entries(listing);
}

static void* seek(void* argument)
{
    BfFolder* folder = argument;
    folder->listing.failure = read_sought(&folder->listing);
    atomic_store(&folder->is_read, true);
    bf_folder_close(folder);
    return NULL;
}

void bf_listing_clear(BfListing* listing)
{
    for (size_t index = 0; index < listing->count; index++) {
        free(listing->entries[index].name);
    }
    free(listing->entries);
    free(listing->path);
    free(listing->origin);
    *listing = (BfListing){0};
}

static void free_folder(BfFolder* folder)
{
    bf_listing_clear(&folder->listing);
    free(folder);
}

static BfFolder* start(void* (*run)(void*), const char* path, bool follow_links, bool climbs)
{
    BfFolder* folder = calloc(1, sizeof *folder);
    if (!folder) {
        return NULL;
    }
    atomic_init(&folder->owners, 2);
    folder->follow_links = follow_links;
    folder->climbs = climbs;
    folder->listing.path = strdup(path);
    folder->listing.origin = strdup("");
    pthread_t thread;
    if (!folder->listing.path || !folder->listing.origin ||
        pthread_create(&thread, NULL, run, folder) != 0) {
        free_folder(folder);
        return NULL;
    }
    pthread_detach(thread);
    return folder;
}

BfFolder* bf_folder_open(const char* path, bool follow_links, bool climbs)
{
    return start(read_folder, path, follow_links, climbs);
}

BfFolder* bf_folder_seek(const char* path)
{
    return start(seek, path, false, false);
}

const BfListing* bf_folder_listing(const BfFolder* folder)
{
    return folder && atomic_load(&folder->is_read) ? &folder->listing : NULL;
}

void bf_folder_close(BfFolder* folder)
{
    if (folder && atomic_fetch_sub(&folder->owners, 1) == 1) {
        free_folder(folder);
    }
}

long bf_listing_find(const BfListing* listing, const char* name)
{
    for (size_t index = 0; index < listing->count; index++) {
        if (strcmp(listing->entries[index].name, name) == 0) {
            return (long)index;
        }
    }
    return -1;
}
