#include "plugin/editor/query.h"

#include "plugin/editor/address.h"
#include "plugin/editor/browser.h"

#include <string.h>

static void follow_path(BfEditor* editor)
{
    char path[BF_TEXT_SIZE];
    const char* complaint = bf_read_address(editor->browser.query, path);
    if (complaint) {
        bf_complain(editor, complaint);
    } else {
        bf_browser_seek(editor, path);
    }
}

void bf_query_type(BfEditor* editor, int key)
{
    char* query = editor->browser.query;
    bf_complain(editor, "");
    if (key == BF_KEY_ENTER) {
        follow_path(editor);
    } else if (key == BF_KEY_ESCAPE) {
        query[0] = '\0';
        bf_browser_narrow(editor);
    } else if (key == BF_KEY_BACK && !query[0]) {
        bf_browser_go_up(editor);
    } else if (bf_edit_typed(query, BF_TEXT_SIZE, key)) {
        bf_browser_narrow(editor);
    }
}

void bf_query_paste(BfEditor* editor, const char* text)
{
    if (editor->popup.kind != BF_POPUP_FILES || editor->typing.widget) {
        return;
    }
    char* query = editor->browser.query;
    text = text ? text + strspn(text, " \t\r\n") : "";
    const size_t kept = bf_is_address(text) ? 0 : strlen(query);
    const size_t length = strcspn(text, "\r\n");
    if (length == 0) {
        bf_complain(editor, "The clipboard holds no path to paste");
    } else if (kept + length >= BF_TEXT_SIZE) {
        bf_complain(editor, "The clipboard's text is too long for a path");
    } else {
        memcpy(query + kept, text, length);
        query[kept + length] = '\0';
        bf_complain(editor, "");
        bf_browser_narrow(editor);
    }
}
