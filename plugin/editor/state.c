#include "plugin/editor/state.h"

#include "plugin/editor/offer.h"
#include "plugin/editor/presets.h"

#include <stdio.h>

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

void bf_complain(BfEditor* editor, const char* complaint)
{
    if (complaint[0] || editor->complaint.text[0]) {
        editor->complaint = bf_label("%s", complaint);
        bf_damage(editor, BF_BOX_WINDOW);
    }
}

BfText bf_slot_text(BfSlot slot)
{
    return slot == BF_SLOT_FIRST ? BF_TEXT_IR : BF_TEXT_SECOND;
}

BfChosen bf_playing(const BfEditor* editor, BfSlot slot)
{
    const bool is_preset = slot == BF_SLOT_FIRST && editor->texts[BF_TEXT_PRESET][0];
    BfChosen chosen = {.kind = is_preset ? BF_TEXT_PRESET : bf_slot_text(slot)};
    snprintf(chosen.name, sizeof chosen.name, "%s", editor->texts[chosen.kind]);
    return chosen;
}

BfChosen bf_wanted(const BfEditor* editor, BfSlot slot)
{
    const BfCursor* cursor = &editor->files.cursors[slot];
    return cursor->awaits_load ? cursor->chosen : bf_playing(editor, slot);
}

bool bf_has_parameter(const BfEditor* editor, BfParameter parameter)
{
    return bf_variant_index(editor->variant, parameter) != BF_NO_INDEX;
}

// The start of a filter that is reversed lies past what the zoomed outlines hold.
static bool can_zoom_to(const BfEditor* editor, uint32_t zoom)
{
    return zoom == 0 || (bf_picture_span(&editor->picture, zoom) < editor->picture.source_length &&
                         editor->values[BF_PARAM_REVERSE] == 0);
}

uint32_t bf_shown_zoom(const BfEditor* editor)
{
    return can_zoom_to(editor, editor->zoom) ? editor->zoom : 0;
}

uint32_t bf_next_zoom(const BfEditor* editor, int direction)
{
    const uint32_t shown = bf_shown_zoom(editor);
    for (uint32_t zoom = shown + (uint32_t)direction; zoom < BF_PICTURE_ZOOMS;
         zoom += (uint32_t)direction) {
        if (can_zoom_to(editor, zoom)) {
            return zoom;
        }
    }
    return shown;
}

// The first file's pan acts with no second file too, and must not do so unseen.
static bool shows_second(const BfEditor* editor)
{
    return editor->texts[BF_TEXT_SECOND][0] || editor->values[BF_PARAM_PAN] != 0 ||
           editor->pointer.dragged == BF_WIDGET_PAN;
}

bool bf_is_shown(const BfEditor* editor, BfWidgetId widget)
{
    const BfParameter parameter = bf_widgets[widget].parameter;
    const bool is_setting = widget >= BF_FIRST_OF_SETTINGS;
    if (parameter && !bf_has_parameter(editor, parameter)) {
        return false;
    }
    if (widget >= BF_FIRST_UNDER_SETTINGS && widget < BF_FIRST_HANDLE &&
        is_setting != editor->shows_settings) {
        return false;
    }
    switch (widget) {
    case BF_WIDGET_CLEAR:
        return bf_has_source(editor) || editor->texts[BF_TEXT_ERROR][0];
    case BF_WIDGET_SECOND_CLEAR:
        return editor->texts[BF_TEXT_SECOND][0];
    case BF_WIDGET_OFFER:
        return bf_offer(editor) != BF_OFFER_NONE;
    case BF_WIDGET_WHOLE_SET:
        return editor->texts[BF_TEXT_SET][0] || editor->values[parameter] > 0;
    case BF_WIDGET_ADD_SECOND:
        return !shows_second(editor);
    case BF_WIDGET_ZOOM_OUT:
    case BF_WIDGET_ZOOM_IN:
        return bf_has_impulse(editor) && can_zoom_to(editor, BF_PICTURE_ZOOMS - 1);
    case BF_WIDGET_START_HANDLE:
    case BF_WIDGET_LENGTH_HANDLE:
        return bf_has_impulse(editor);
    default:
        return widget < BF_FIRST_OF_SECOND || is_setting || shows_second(editor);
    }
}

static bool would_act(const BfEditor* editor, BfWidgetId widget)
{
    const BfSide* side = &editor->history.sides[editor->history.side];
    switch (widget) {
    case BF_WIDGET_PREVIOUS:
    case BF_WIDGET_NEXT:
        return editor->files.cursors[BF_SLOT_FIRST].chosen.name[0];
    case BF_WIDGET_SECOND_PREVIOUS:
    case BF_WIDGET_SECOND_NEXT:
        return editor->files.cursors[BF_SLOT_SECOND].chosen.name[0];
    case BF_WIDGET_ADD_SECOND:
        return bf_has_source(editor);
    case BF_WIDGET_PRESETS:
        return bf_offered_count(editor) > 0;
    case BF_WIDGET_UNDO:
        return side->done > 0;
    case BF_WIDGET_REDO:
        return side->done < side->count;
    case BF_WIDGET_ZOOM_OUT:
    case BF_WIDGET_ZOOM_IN:
        return bf_next_zoom(editor, widget == BF_WIDGET_ZOOM_IN ? 1 : -1) != bf_shown_zoom(editor);
    default:
        return true;
    }
}

bool bf_is_usable(const BfEditor* editor, BfWidgetId widget)
{
    return bf_is_shown(editor, widget) && would_act(editor, widget);
}
