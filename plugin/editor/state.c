#include "plugin/editor/state.h"

#include "dsp/base/number.h"

#include <fontconfig/fontconfig.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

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

double bf_level_of(const BfEditor* editor, BfParameter parameter)
{
    const float db = editor->values[parameter];
    return db > bf_parameters[parameter].minimum ? pow(10, db / 20.0) : 0;
}

void bf_show_value(BfEditor* editor, BfParameter parameter, float value)
{
    editor->values[parameter] = value;
    if (parameter == BF_PARAM_WET || parameter == BF_PARAM_DRY) {
        const double angle =
            atan2(bf_level_of(editor, BF_PARAM_WET), bf_level_of(editor, BF_PARAM_DRY));
        editor->values[BF_PARAM_MIX] = (float)round(100 * angle / M_PI_2);
    }
    const bool is_readout =
        parameter >= BF_FIRST_OUTPUT && parameter < BF_PARAM_COUNT && parameter != BF_PARAM_STATUS;
    bf_damage(editor, is_readout ? BF_BOX_ENGINE : BF_BOX_WINDOW);
}

void bf_complain(BfEditor* editor, const char* complaint)
{
    if (complaint[0] || editor->complaint.text[0]) {
        editor->complaint = bf_label("%s", complaint);
        bf_damage(editor, BF_BOX_WINDOW);
    }
}

void bf_popup_open(BfEditor* editor, BfPopupKind kind, BfWidgetId owner)
{
    editor->popup =
        (BfPopup){.kind = kind, .owner = owner, .selected = -1, .hovered = -1, .awaits_rows = true};
    bf_damage(editor, BF_BOX_WINDOW);
}

void bf_popup_close(BfEditor* editor)
{
    bf_popup_open(editor, BF_POPUP_NONE, BF_WIDGET_NONE);
}

bool bf_edit_typed(char* text, size_t size, int key)
{
    size_t length = strlen(text);
    if (key == BF_KEY_BACK && length > 0) {
        do {
            length--;
        } while (length > 0 && ((unsigned char)text[length] & 0xC0U) == 0x80);
    } else if (key < BF_KEY_ESCAPE && length + FC_UTF8_MAX_LEN < size) {
        length += (size_t)FcUcs4ToUtf8((FcChar32)key, (FcChar8*)text + length);
    } else {
        return false;
    }
    text[length] = '\0';
    return true;
}

BfSlot bf_gain_slot(BfParameter parameter)
{
    return parameter == BF_PARAM_IR_GAIN       ? BF_SLOT_FIRST
           : parameter == BF_PARAM_SECOND_GAIN ? BF_SLOT_SECOND
                                               : BF_SLOT_COUNT;
}

BfText bf_slot_text(BfSlot slot)
{
    return slot == BF_SLOT_FIRST ? BF_TEXT_IR : BF_TEXT_SECOND;
}

BfChosen bf_playing(const BfEditor* editor, BfSlot slot)
{
    const bool is_preset = slot == BF_SLOT_FIRST && editor->texts[BF_TEXT_PRESET][0];
    BfChosen chosen = {.kind = is_preset ? BF_TEXT_PRESET : bf_slot_text(slot),
                       .has_settings = true,
                       .settings = editor->settings[slot]};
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
    return parameter >= BF_PARAM_COUNT ||
           bf_variant_index(editor->variant, parameter) != BF_NO_INDEX;
}

bool bf_has_head(const BfEditor* editor)
{
    return bf_has_parameter(editor, BF_PARAM_YAW);
}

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

// A room's description gives its decay time, as its first number.
static double size_of(const BfPreset* preset)
{
    char number[16] = "";
    double seconds = 0;
    sscanf(preset->description, "%*[^0-9]%15[0-9.]", number);
    return preset->is_room && bf_parse_number(number, &seconds) ? seconds : INFINITY;
}

static bool suits(const BfEditor* editor, const BfPreset* preset)
{
    return bf_preset_suits(preset, editor->variant->inputs, editor->variant->outputs);
}

// How many come before it; all of them for null.
static long rank_of(const BfEditor* editor, const BfPreset* preset)
{
    size_t count = 0;
    long rank = 0;
    for (const BfPreset* other = bf_presets(&count); count > 0; other++, count--) {
        rank += suits(editor, other) && (!preset || size_of(other) < size_of(preset) ||
                                         (size_of(other) == size_of(preset) && other < preset));
    }
    return rank;
}

long bf_offered_count(const BfEditor* editor)
{
    return rank_of(editor, NULL);
}

const BfPreset* bf_offered_preset(const BfEditor* editor, long index)
{
    size_t count = 0;
    for (const BfPreset* preset = bf_presets(&count); count > 0; preset++, count--) {
        if (suits(editor, preset) && rank_of(editor, preset) == index) {
            return preset;
        }
    }
    return NULL;
}

long bf_offered_index(const BfEditor* editor, const char* name)
{
    const BfPreset* preset = bf_preset_find(name);
    return preset && suits(editor, preset) ? rank_of(editor, preset) : -1;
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
    case BF_WIDGET_IR_GAIN:
        return bf_has_source(editor);
    case BF_WIDGET_SECOND_CLEAR:
    case BF_WIDGET_SECOND_GAIN:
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
    case BF_WIDGET_IR_GAIN:
    case BF_WIDGET_SECOND_GAIN:
        return !editor->files.cursors[bf_gain_slot(bf_widgets[widget].parameter)].awaits_load;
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
