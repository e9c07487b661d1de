#include "plugin/editor/state.h"

static bool covers(BfBox outer, BfBox inner)
{
    return outer.x <= inner.x && outer.y <= inner.y && bf_box_right(outer) >= bf_box_right(inner) &&
           bf_box_bottom(outer) >= bf_box_bottom(inner);
}

void bf_damage(BfEditor* editor, BfBox box)
{
    uint32_t kept = 0;
    for (uint32_t index = 0; index < editor->damage_count; index++) {
        if (covers(editor->damage[index], box)) {
            return;
        }
    }
    for (uint32_t index = 0; index < editor->damage_count; index++) {
        if (!covers(box, editor->damage[index])) {
            editor->damage[kept++] = editor->damage[index];
        }
    }
    if (kept == BF_MAX_DAMAGE) {
        kept = 0;
        box = BF_BOX_WINDOW;
    }
    editor->damage[kept] = box;
    editor->damage_count = kept + 1;
}

bool bf_has_source(const BfEditor* editor)
{
    return editor->texts[BF_TEXT_IR][0] || editor->texts[BF_TEXT_PRESET][0];
}

bool bf_has_impulse(const BfEditor* editor)
{
    return bf_has_source(editor) && editor->picture.source_length > 0;
}

bool bf_is_usable(const BfEditor* editor, BfWidgetId widget)
{
    switch (widget) {
    case BF_WIDGET_PREVIOUS:
    case BF_WIDGET_NEXT:
        return bf_has_source(editor) || editor->files.cursor[0];
    case BF_WIDGET_CLEAR:
        return bf_has_source(editor) || editor->texts[BF_TEXT_ERROR][0];
    case BF_WIDGET_START_HANDLE:
    case BF_WIDGET_LENGTH_HANDLE:
        return bf_has_impulse(editor);
    default:
        return true;
    }
}
