#include "plugin/editor/browser.h"

#include "plugin/editor/choice.h"
#include "plugin/editor/link.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// One more byte than a message takes, so that a path which was cut short is refused.
typedef struct {
    char text[BF_TEXT_SIZE + 1];
} EntryPath;

// `*folder` is null, with a complaint, on a failure.
static void replace(BfEditor* editor, BfFolder** folder, BfFolder* opened)
{
    bf_folder_close(*folder);
    *folder = opened;
    if (!opened) {
        bf_complain(editor, "The folder cannot be read: the system is out of memory or threads");
    }
}

// Starts to read the folder that a slot's file really lies in, in place of `*folder`.
static void open_beside(BfEditor* editor, BfSlot slot, bool climbs, BfFolder** folder)
{
    const BfCursor* cursor = &editor->files.cursors[slot];
    const char* real =
        editor->texts[slot == BF_SLOT_FIRST ? BF_TEXT_IR_LOCATION : BF_TEXT_SECOND_LOCATION];
    const bool is_located = !cursor->is_ours && !cursor->awaits_load && real[0] == '/';
    replace(editor, folder,
            bf_folder_open(is_located ? real : cursor->chosen.name, !cursor->is_ours, climbs));
}

// A folder's ends with a slash.
static EntryPath entry_path(const BfListing* listing, size_t index)
{
    const BfFolderEntry* entry = &listing->entries[index];
    EntryPath path;
    snprintf(path.text, sizeof path.text, "%s%s%s", listing->path, entry->name,
             entry->is_folder ? "/" : "");
    return path;
}

// From `index`, which is -1 for a place before the first and after the last.
static size_t wrap(long index, long steps, size_t count)
{
    const long target = (index < 0 && steps < 0 ? 0 : index) + steps;
    return (size_t)((target % (long)count + (long)count) % (long)count);
}

void bf_browser_step(BfEditor* editor, BfSlot slot, long steps)
{
    BfFiles* files = &editor->files;
    const BfChosen* chosen = &files->cursors[slot].chosen;
    const size_t presets = (size_t)bf_offered_count(editor);
    if (!chosen->name[0]) {
        return;
    }
    if (chosen->kind != BF_TEXT_PRESET) {
        if (!files->siblings || files->stepped != slot) {
            open_beside(editor, slot, false, &files->siblings);
            files->stepped = slot;
            files->steps = 0;
        }
        files->steps += steps;
    } else if (presets > 0) {
        const size_t next = wrap(bf_offered_index(editor, chosen->name), steps, presets);
        bf_choose_preset(editor, bf_offered_preset(editor, (long)next));
    }
}

static void take_steps(BfEditor* editor)
{
    BfFiles* files = &editor->files;
    const BfListing* listing = bf_folder_listing(files->siblings);
    if (!listing) {
        return;
    }
    const size_t count = listing->count - listing->folder_count;
    if (count == 0) {
        bf_complain(editor, listing->failure ? "The file's folder cannot be read"
                                             : "The file's folder holds no filters");
    } else if (files->steps) {
        const long found = bf_listing_find(listing, listing->origin) - (long)listing->folder_count;
        const size_t next =
            listing->folder_count + wrap(found < 0 ? -1 : found, files->steps, count);
        bf_choose_file(editor, files->stepped, entry_path(listing, next).text);
    }
    bf_folder_close(files->siblings);
    files->siblings = NULL;
}

static void show_folder(BfEditor* editor)
{
    BfBrowser* browser = &editor->browser;
    free(browser->matches);
    browser->matches = NULL;
    browser->match_count = 0;
    browser->query[0] = '\0';
    bf_popup_open(editor, browser->folder ? BF_POPUP_FILES : BF_POPUP_NONE,
                  browser->slot == BF_SLOT_FIRST ? BF_WIDGET_NAME : BF_WIDGET_SECOND_NAME);
}

static void go_to(BfEditor* editor, const char* path)
{
    replace(editor, &editor->browser.folder, bf_folder_open(path, false, false));
    show_folder(editor);
}

void bf_browser_go_home(BfEditor* editor)
{
    const char* home = getenv("HOME");
    EntryPath path;
    snprintf(path.text, sizeof path.text, "%s/", home && home[0] == '/' && home[1] ? home : "");
    go_to(editor, path.text);
}

void bf_browser_open(BfEditor* editor, BfSlot slot, bool is_locating)
{
    BfBrowser* browser = &editor->browser;
    const BfCursor* cursors = editor->files.cursors;
    const BfListing* last = bf_folder_listing(browser->folder);
    const BfSlot beside = cursors[slot].chosen.name[0] == '/' ? slot : BF_SLOT_FIRST;
    browser->slot = slot;
    browser->is_locating = is_locating;
    if (cursors[beside].chosen.name[0] == '/') {
        open_beside(editor, beside, true, &browser->folder);
        show_folder(editor);
    } else if (last) {
        go_to(editor, last->path);
    } else {
        bf_browser_go_home(editor);
    }
}

void bf_browser_go_up(BfEditor* editor)
{
    const BfListing* listing = bf_folder_listing(editor->browser.folder);
    if (listing && strlen(listing->path) > 1) {
        EntryPath path;
        snprintf(path.text, sizeof path.text, "%.*s", (int)strlen(listing->path) - 1,
                 listing->path);
        go_to(editor, path.text);
    }
}

void bf_browser_ask_host(BfEditor* editor)
{
    editor->wants_dialog = true;
    editor->files.cursors[editor->browser.slot].awaits_dialog = !editor->browser.is_locating;
    bf_popup_close(editor);
}

const BfFolderEntry* bf_browser_entry(const BfEditor* editor, long row)
{
    return &bf_folder_listing(editor->browser.folder)->entries[editor->browser.matches[row]];
}

static EntryPath path_of_row(const BfEditor* editor, long row)
{
    return entry_path(bf_folder_listing(editor->browser.folder), editor->browser.matches[row]);
}

bool bf_browser_is_current(const BfEditor* editor, long row)
{
    const BfCursor* cursor = &editor->files.cursors[editor->browser.slot];
    const BfFolderEntry* entry = bf_browser_entry(editor, row);
    if (cursor->is_ours && !entry->is_folder) {
        return strcmp(path_of_row(editor, row).text, cursor->chosen.name) == 0;
    }
    return (entry->is_folder || cursor->chosen.name[0]) &&
           strcmp(entry->name, bf_folder_listing(editor->browser.folder)->origin) == 0;
}

void bf_browser_take(BfEditor* editor, long row)
{
    const BfSlot slot = editor->browser.slot;
    const EntryPath path = path_of_row(editor, row);
    if (bf_browser_entry(editor, row)->is_folder) {
        go_to(editor, path.text);
    } else if (editor->browser.is_locating) {
        bf_choose_file(editor, slot, path.text);
    } else if (strcmp(path.text, bf_wanted(editor, slot).name) != 0 ||
               editor->texts[BF_TEXT_ERROR][0]) {
        bf_choose_file(editor, slot, path.text);
    }
}

// Every word of the query must be somewhere in the name, in either case.
static bool is_match(const char* name, const char* query)
{
    char words[BF_TYPED_SIZE];
    snprintf(words, sizeof words, "%s", query);
    char* rest = NULL;
    for (const char* word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        if (!strcasestr(name, word)) {
            return false;
        }
    }
    return true;
}

static void narrow(BfEditor* editor)
{
    BfBrowser* browser = &editor->browser;
    const BfListing* listing = bf_folder_listing(browser->folder);
    browser->match_count = 0;
    for (size_t index = 0; browser->matches && index < listing->count; index++) {
        if (is_match(listing->entries[index].name, browser->query)) {
            browser->matches[browser->match_count++] = index;
        }
    }
    bf_popup_open(editor, BF_POPUP_FILES, editor->popup.owner);
}

void bf_browser_type(BfEditor* editor, int key)
{
    if (key == BF_KEY_BACK && !editor->browser.query[0]) {
        bf_browser_go_up(editor);
    } else if (bf_edit_typed(editor->browser.query, key)) {
        narrow(editor);
    }
}

void bf_browser_tick(BfEditor* editor)
{
    take_steps(editor);
    BfBrowser* browser = &editor->browser;
    const BfListing* listing = bf_folder_listing(browser->folder);
    if (editor->popup.kind != BF_POPUP_FILES || !listing || browser->matches) {
        return;
    }
    browser->matches = calloc(listing->count + 1, sizeof *browser->matches);
    if (browser->matches) {
        narrow(editor);
    } else {
        bf_popup_close(editor);
        bf_complain(editor, "The folder cannot be listed: the system is out of memory");
    }
}

void bf_browser_free(BfEditor* editor)
{
    bf_folder_close(editor->browser.folder);
    free(editor->browser.matches);
    bf_folder_close(editor->files.siblings);
}
