#include "plugin/editor/browser.h"

#include "plugin/editor/choice.h"
#include "plugin/editor/files.h"
#include "plugin/editor/link.h"
#include "plugin/editor/popup.h"
#include "plugin/editor/typing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
    bf_files_open(editor, path, &editor->browser.folder);
    show_folder(editor);
}

void bf_browser_go_home(BfEditor* editor)
{
    const char* home = getenv("HOME");
    BfEntryPath path;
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
        bf_files_open_beside(editor, beside, true, &browser->folder);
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
        BfEntryPath path;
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

static BfEntryPath path_of_row(const BfEditor* editor, long row)
{
    return bf_entry_path(bf_folder_listing(editor->browser.folder), editor->browser.matches[row]);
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
    const BfEntryPath path = path_of_row(editor, row);
    if (bf_browser_entry(editor, row)->is_folder) {
        go_to(editor, path.text);
    } else if (editor->browser.is_locating) {
        bf_link_load(editor, bf_slot_text(slot), path.text);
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
}
