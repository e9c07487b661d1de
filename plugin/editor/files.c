#include "plugin/editor/files.h"

#include "plugin/editor/link.h"
#include "plugin/editor/presets.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// One more than a message takes, so that a path which was cut short is refused.
#define PATH_SIZE (BF_TEXT_SIZE + 1)

static void complain(BfEditor* editor, const char* complaint)
{
    editor->complaint = complaint;
    bf_damage(editor, BF_BOX_WINDOW);
}

static void open_folder(BfEditor* editor, BfFolder** slot, const char* path, bool follow_links)
{
    BfFolder* folder = bf_folder_open(path, follow_links);
    bf_folder_close(*slot);
    *slot = folder;
    if (!folder) {
        complain(editor, "The folder cannot be read: the system is out of memory or threads");
    }
}

static void show(BfEditor* editor, const char* path, bool follow_links)
{
    open_folder(editor, &editor->files.browsed, path, follow_links);
    editor->popup = (BfPopup){.kind = editor->files.browsed ? BF_POPUP_FILES : BF_POPUP_NONE,
                              .owner = BF_WIDGET_NAME,
                              .selected = -1,
                              .awaits_rows = true};
    bf_damage(editor, BF_BOX_WINDOW);
}

void bf_files_go_home(BfEditor* editor)
{
    const char* home = getenv("HOME");
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "%s/", home && home[0] == '/' && home[1] ? home : "");
    show(editor, path, false);
}

void bf_files_browse(BfEditor* editor)
{
    const BfFiles* files = &editor->files;
    const BfListing* last = bf_folder_listing(files->browsed);
    if (files->cursor[0] == '/') {
        show(editor, files->cursor, !files->cursor_is_ours);
    } else if (last) {
        show(editor, last->path, false);
    } else {
        bf_files_go_home(editor);
    }
}

void bf_files_go_up(BfEditor* editor)
{
    const BfListing* listing = bf_folder_listing(editor->files.browsed);
    if (listing && strlen(listing->path) > 1) {
        char path[PATH_SIZE];
        snprintf(path, sizeof path, "%.*s", (int)strlen(listing->path) - 1, listing->path);
        show(editor, path, false);
    }
}

static bool take_entry(BfEditor* editor, const BfListing* listing, size_t index)
{
    const BfFolderEntry* entry = &listing->entries[index];
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "%s%s%s", listing->path, entry->name, entry->is_folder ? "/" : "");
    if (entry->is_folder) {
        show(editor, path, false);
        return false;
    }
    bf_link_load(editor, BF_TEXT_IR, path);
    return true;
}

bool bf_files_choose(BfEditor* editor, size_t index)
{
    const BfListing* listing = bf_folder_listing(editor->files.browsed);
    return listing && index < listing->count && take_entry(editor, listing, index);
}

// From `index`, which is -1 for a place before the first and after the last.
static size_t wrap(long index, long steps, size_t count)
{
    const long target = (index < 0 && steps < 0 ? 0 : index) + steps;
    return (size_t)((target % (long)count + (long)count) % (long)count);
}

void bf_files_step(BfEditor* editor, long steps)
{
    BfFiles* files = &editor->files;
    if (files->cursor[0]) {
        files->steps += steps;
        if (!files->siblings) {
            open_folder(editor, &files->siblings, files->cursor, !files->cursor_is_ours);
        }
    } else if (editor->texts[BF_TEXT_PRESET][0]) {
        const size_t count = (size_t)bf_offered_count(editor);
        bf_offered_load(editor, (long)wrap(bf_offered_current(editor), steps, count));
    }
}

void bf_files_tick(BfEditor* editor)
{
    BfFiles* files = &editor->files;
    const BfListing* listing = bf_folder_listing(files->siblings);
    if (!listing) {
        return;
    }
    const size_t count = listing->count - listing->folder_count;
    if (count == 0) {
        complain(editor, listing->failure ? "The file's folder cannot be read"
                                          : "The file's folder holds no filters");
    } else if (files->steps) {
        const long found = bf_listing_find(listing, listing->origin) - (long)listing->folder_count;
        take_entry(editor, listing,
                   listing->folder_count + wrap(found < 0 ? -1 : found, files->steps, count));
    }
    bf_folder_close(files->siblings);
    files->siblings = NULL;
    files->steps = 0;
}

void bf_files_free(BfEditor* editor)
{
    bf_folder_close(editor->files.browsed);
    bf_folder_close(editor->files.siblings);
}
