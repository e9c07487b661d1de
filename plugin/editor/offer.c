#include "plugin/editor/offer.h"

#include "plugin/editor/browser.h"
#include "plugin/editor/link.h"

#include <string.h>

unsigned bf_set_size(const BfEditor* editor)
{
    unsigned count = 0;
    for (const char* letter = editor->texts[BF_TEXT_SET]; *letter; letter++) {
        count += *letter != '\n' && (letter[1] == '\n' || !letter[1]);
    }
    return count;
}

BfWidgetId bf_culprit(const BfEditor* editor)
{
    const char* symbol = editor->texts[BF_TEXT_CULPRIT];
    if (!editor->texts[BF_TEXT_ERROR][0]) {
        return BF_WIDGET_NONE;
    }
    if (strcmp(symbol, bf_texts[BF_TEXT_SECOND].symbol) == 0) {
        return editor->texts[BF_TEXT_SECOND][0] ? BF_WIDGET_SECOND_NAME : BF_WIDGET_ADD_SECOND;
    }
    for (BfWidgetId widget = 0; widget < BF_FIRST_HANDLE; widget++) {
        const BfParameter parameter = bf_widgets[widget].parameter;
        if (parameter && strcmp(symbol, bf_parameters[parameter].symbol) == 0) {
            return widget;
        }
    }
    return BF_WIDGET_NONE;
}

BfOffer bf_offer(const BfEditor* editor)
{
    if (editor->complaint.text[0]) {
        return BF_OFFER_NONE;
    }
    if (editor->texts[BF_TEXT_ERROR][0]) {
        return editor->texts[BF_TEXT_MISSING][0] ? BF_OFFER_LOCATE : BF_OFFER_NONE;
    }
    const bool can_join =
        bf_has_parameter(editor, BF_PARAM_WHOLE_SET) && editor->values[BF_PARAM_WHOLE_SET] == 0;
    return can_join && bf_set_size(editor) > 1 ? BF_OFFER_SET : BF_OFFER_NONE;
}

void bf_offer_accept(BfEditor* editor)
{
    if (bf_offer(editor) == BF_OFFER_SET) {
        bf_link_change(editor, BF_PARAM_WHOLE_SET, 1);
    } else {
        const bool is_second = bf_culprit(editor) == BF_WIDGET_SECOND_NAME;
        bf_browser_open(editor, is_second ? BF_SLOT_SECOND : BF_SLOT_FIRST, true);
    }
}
