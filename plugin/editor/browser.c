#include "plugin/editor/browser.h"

#include "dsp/base/path.h"
#include "plugin/editor/address.h"
#include "plugin/editor/link.h"
#include "plugin/editor/recall.h"

#include <errno.h>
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
    snprintf(path.text, sizeof path.text, "%s%s%s", listing->path ? listing->path : "", entry->name,
             entry->is_folder && *bf_base_name(entry->name) ? "/" : "");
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

static void forget_rows(BfBrowser* browser)
{
    free(browser->matches);
    browser->matches = NULL;
    browser->match_count = 0;
}

static void stop_seeking(BfBrowser* browser)
{
    bf_folder_close(browser->sought);
    browser->sought = NULL;
}

// False if no news of the places will come.
static bool show_list(BfEditor* editor, bool shows_favourites)
{
    BfBrowser* browser = &editor->browser;
    forget_rows(browser);
    stop_seeking(browser);
    browser->query[0] = '\0';
    browser->shows_favourites = shows_favourites;
    bf_popup_open(editor, BF_POPUP_FILES,
                  browser->slot == BF_SLOT_FIRST ? BF_WIDGET_NAME : BF_WIDGET_SECOND_NAME);
    return bf_recall_refresh(editor);
}

static void show_folder(BfEditor* editor)
{
    editor->browser.resumes = false;
    show_list(editor, false);
    if (!editor->browser.folder) {
        bf_popup_close(editor);
    }
}

static void go_to(BfEditor* editor, const char* path)
{
    replace(editor, &editor->browser.folder, bf_folder_open(path, false, false));
    show_folder(editor);
}

static EntryPath home_path(void)
{
    char home[BF_TEXT_SIZE];
    EntryPath path = {"/"};
    if (!bf_read_address("~", home) && home[1]) {
        snprintf(path.text, sizeof path.text, "%s/", home);
    }
    return path;
}

void bf_browser_go_home(BfEditor* editor)
{
    go_to(editor, home_path().text);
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
        replace(editor, &browser->folder, bf_folder_open(last->path, false, true));
        show_folder(editor);
    } else {
        bf_folder_close(browser->folder);
        browser->folder = NULL;
        browser->resumes = true;
        if (!show_list(editor, false)) {
            bf_browser_go_home(editor);
        }
    }
}

void bf_browser_go_up(BfEditor* editor)
{
    const BfListing* listing = bf_folder_listing(editor->browser.folder);
    if (editor->browser.shows_favourites) {
        show_list(editor, false);
    } else if (listing && strlen(listing->path) > 1) {
        EntryPath path;
        snprintf(path.text, sizeof path.text, "%.*s", (int)strlen(listing->path) - 1,
                 listing->path);
        go_to(editor, path.text);
    }
}

void bf_browser_seek(BfEditor* editor, const char* path)
{
    replace(editor, &editor->browser.sought, bf_folder_seek(path));
    bf_damage(editor, BF_BOX_BROWSER);
}

void bf_browser_toggle_favourites(BfEditor* editor)
{
    show_list(editor, !editor->browser.shows_favourites);
}

const BfListing* bf_browser_folder(const BfEditor* editor)
{
    return editor->browser.shows_favourites ? NULL : bf_folder_listing(editor->browser.folder);
}

const BfListing* bf_browser_listing(const BfEditor* editor)
{
    const BfBrowser* browser = &editor->browser;
    return browser->shows_favourites ? &browser->remembered.favourites : bf_browser_folder(editor);
}

void bf_browser_toggle_star(BfEditor* editor)
{
    const BfListing* listing = bf_browser_folder(editor);
    if (listing) {
        bf_toggle_favourite(editor, listing->path);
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
    return &bf_browser_listing(editor)->entries[editor->browser.matches[row]];
}

static EntryPath path_of_row(const BfEditor* editor, long row)
{
    return entry_path(bf_browser_listing(editor), editor->browser.matches[row]);
}

bool bf_browser_is_current(const BfEditor* editor, long row)
{
    const BfCursor* cursor = &editor->files.cursors[editor->browser.slot];
    const BfFolderEntry* entry = bf_browser_entry(editor, row);
    if (editor->browser.shows_favourites) {
        return false;
    }
    if (cursor->is_ours && !entry->is_folder) {
        return strcmp(path_of_row(editor, row).text, cursor->chosen.name) == 0;
    }
    return (entry->is_folder || cursor->chosen.name[0]) &&
           strcmp(entry->name, bf_folder_listing(editor->browser.folder)->origin) == 0;
}

static void take_file(BfEditor* editor, const char* path)
{
    const BfSlot slot = editor->browser.slot;
    if (strcmp(path, bf_wanted(editor, slot).name) != 0 || editor->texts[BF_TEXT_ERROR][0]) {
        bf_choose_file(editor, slot, path);
    }
}

void bf_browser_take(BfEditor* editor, long row)
{
    const EntryPath path = path_of_row(editor, row);
    if (bf_browser_entry(editor, row)->is_folder) {
        go_to(editor, path.text);
    } else {
        take_file(editor, path.text);
    }
}

// Every word of the query must be somewhere in the name, in either case.
static bool is_match(const char* name, const char* query)
{
    char words[BF_TEXT_SIZE];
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
    const BfListing* listing = bf_browser_listing(editor);
    const bool has_rows = browser->matches && !bf_is_address(browser->query);
    browser->match_count = 0;
    for (size_t index = 0; has_rows && index < listing->count; index++) {
        if (is_match(listing->entries[index].name, browser->query)) {
            browser->matches[browser->match_count++] = index;
        }
    }
    bf_popup_open(editor, BF_POPUP_FILES, editor->popup.owner);
}

void bf_browser_narrow(BfEditor* editor)
{
    stop_seeking(&editor->browser);
    narrow(editor);
}

static void reach_sought(BfEditor* editor)
{
    BfBrowser* browser = &editor->browser;
    const BfListing* found = bf_folder_listing(browser->sought);
    if (!found) {
        return;
    }
    if (found->failure) {
        bf_complain(editor,
                    found->failure == ENOENT || found->failure == ENOTDIR
                        ? "There is no file or folder at that path"
                    : found->failure == ENODEV
                        ? "That path leads to neither a file nor a folder"
                        : bf_label("That path cannot be read: %s", strerror(found->failure)).text);
    } else if (found->origin[0]) {
        EntryPath path;
        snprintf(path.text, sizeof path.text, "%s%s", found->path, found->origin);
        take_file(editor, path.text);
        bf_popup_close(editor);
    } else {
        replace(editor, &browser->folder, browser->sought);
        browser->sought = NULL;
        show_folder(editor);
    }
    stop_seeking(browser);
}

static void hear_places(BfEditor* editor)
{
    BfBrowser* browser = &editor->browser;
    const BfRemembered* remembered = &browser->remembered;
    if (!bf_recall_tick(editor)) {
        return;
    }
    bf_damage(editor, BF_BOX_BROWSER);
    if (browser->shows_favourites) {
        forget_rows(browser);
    }
    if (browser->resumes && !browser->folder) {
        const EntryPath last =
            remembered->last.count ? entry_path(&remembered->last, 0) : home_path();
        replace(editor, &browser->folder, bf_folder_open(last.text, false, true));
    }
}

// Home is a better start than a folder that cannot be read, or than the root, which is what is left
// of a path that has wholly gone.
static void settle_start(BfEditor* editor)
{
    BfBrowser* browser = &editor->browser;
    const BfListing* listing = bf_folder_listing(browser->folder);
    if (browser->resumes && listing) {
        browser->resumes = false;
        if (listing->failure || !listing->path[1]) {
            forget_rows(browser);
            replace(editor, &browser->folder, bf_folder_open(home_path().text, false, true));
        }
    }
}

void bf_browser_tick(BfEditor* editor)
{
    BfBrowser* browser = &editor->browser;
    if (editor->popup.kind != BF_POPUP_FILES) {
        stop_seeking(browser);
    }
    take_steps(editor);
    reach_sought(editor);
    hear_places(editor);
    settle_start(editor);
    const BfListing* listing = bf_browser_listing(editor);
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
    bf_folder_close(editor->browser.sought);
    free(editor->browser.matches);
    bf_places_free(editor->browser.places);
    bf_remembered_clear(&editor->browser.remembered);
    bf_folder_close(editor->files.siblings);
}
