#include "plugin/editor/recall.h"

#include "dsp/base/path.h"
#include "plugin/editor/address.h"

#include <errno.h>
#include <string.h>

static bool ask_places(BfBrowser* browser, BfErrand errand, const char* folder)
{
    if (!browser->places) {
        browser->places = bf_places_new();
    }
    return bf_places_ask(browser->places, errand, folder);
}

bool bf_recall_refresh(BfEditor* editor)
{
    return ask_places(&editor->browser, BF_ERRAND_READ, "");
}

bool bf_is_favourite(const BfEditor* editor, const char* folder)
{
    char tidy[BF_TEXT_SIZE];
    snprintf(tidy, sizeof tidy, "%s", folder);
    bf_tidy_path(tidy);
    return bf_listing_find(&editor->browser.remembered.favourites, tidy) >= 0;
}

static void complain_of_saving(BfEditor* editor, int failure)
{
    bf_complain(editor, bf_label("The favourites cannot be saved in your settings folder: %s",
                                 strerror(failure))
                            .text);
}

void bf_toggle_favourite(BfEditor* editor, const char* folder)
{
    const BfErrand errand = bf_is_favourite(editor, folder) ? BF_ERRAND_UNMARK : BF_ERRAND_MARK;
    if (!ask_places(&editor->browser, errand, folder)) {
        complain_of_saving(editor, ENOMEM);
    }
}

// Watching the cursors also catches a drop, a step and the host's dialog.
static void note_choices(BfEditor* editor)
{
    for (BfSlot slot = 0; slot < BF_SLOT_COUNT; slot++) {
        const BfCursor* cursor = &editor->files.cursors[slot];
        const char* name = cursor->is_ours ? cursor->chosen.name : "";
        char* noted = editor->browser.noted[slot];
        if (name[0] == '/' && strcmp(name, noted) != 0) {
            snprintf(noted, BF_TEXT_SIZE, "%.*s", bf_folder_length(name), name);
            ask_places(&editor->browser, BF_ERRAND_SET_LAST, noted);
        }
        snprintf(noted, BF_TEXT_SIZE, "%s", name);
    }
}

bool bf_recall_tick(BfEditor* editor)
{
    BfBrowser* browser = &editor->browser;
    note_choices(editor);
    const bool has_news = bf_places_collect(browser->places, &browser->remembered);
    if (has_news && browser->remembered.favourites.failure) {
        complain_of_saving(editor, browser->remembered.favourites.failure);
    }
    return has_news;
}
