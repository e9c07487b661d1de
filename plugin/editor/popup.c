#include "plugin/editor/popup.h"

#include "plugin/editor/files.h"
#include "plugin/editor/link.h"
#include "plugin/editor/presets.h"
#include "plugin/editor/values.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#define ROW_HEIGHT 24.0
#define PADDING 6.0
#define BROWSER_HEADING 44.0
#define MOST_ROWS 18L
#define SCROLLBAR_WIDTH 14.0
#define WHEEL_ROWS 3

static long row_count(const BfEditor* editor)
{
    const BfListing* listing = bf_folder_listing(editor->files.browsed);
    long count = 0;
    switch (editor->popup.kind) {
    case BF_POPUP_OPTIONS:
        bf_options(bf_widgets[editor->popup.owner].parameter, &count);
        return count;
    case BF_POPUP_PRESETS:
        return bf_offered_count(editor);
    case BF_POPUP_FILES:
        return listing ? (long)listing->count : 0;
    default:
        return 0;
    }
}

BfRow bf_popup_row(const BfEditor* editor, long index)
{
    if (editor->popup.kind == BF_POPUP_OPTIONS) {
        const BfParameter parameter = bf_widgets[editor->popup.owner].parameter;
        long count = 0;
        const BfOption* option = &bf_options(parameter, &count)[index];
        return (BfRow){.name = option->name,
                       .is_current = option->value == editor->values[parameter]};
    }
    if (editor->popup.kind == BF_POPUP_PRESETS) {
        const BfPreset* preset = bf_offered_preset(editor, index);
        return (BfRow){.name = preset->title,
                       .description = preset->description,
                       .is_current = strcmp(preset->name, editor->texts[BF_TEXT_PRESET]) == 0};
    }
    const BfListing* listing = bf_folder_listing(editor->files.browsed);
    const BfFolderEntry* entry = &listing->entries[index];
    return (BfRow){.name = entry->name,
                   .is_folder = entry->is_folder,
                   .is_current = strcmp(entry->name, listing->origin) == 0};
}

static BfBox frame_of(const BfEditor* editor, long visible)
{
    const BfBox owner = bf_widgets[editor->popup.owner].box;
    const double left = bf_widgets[BF_WIDGET_PREVIOUS].box.x;
    const double below = bf_box_bottom(owner) + 4;
    const double height = (double)visible * ROW_HEIGHT + 2 * PADDING;
    switch (editor->popup.kind) {
    case BF_POPUP_FILES:
        return (BfBox){left, below, 460, height + BROWSER_HEADING};
    case BF_POPUP_PRESETS:
        return (BfBox){left, below, bf_box_right(BF_BOX_METERS) - left, height};
    case BF_POPUP_DETAILS:
        return (BfBox){bf_box_right(owner) - 660, BF_BOX_IMPULSE.y, 660,
                       owner.y - 4 - BF_BOX_IMPULSE.y};
    default:
        return (BfBox){owner.x, owner.y - 4 - height, owner.width + 12, height};
    }
}

BfPopupLayout bf_popup_layout(const BfEditor* editor)
{
    const bool is_browser = editor->popup.kind == BF_POPUP_FILES;
    BfPopupLayout layout = {.row_height = ROW_HEIGHT, .count = row_count(editor)};
    layout.visible = is_browser || layout.count > MOST_ROWS ? MOST_ROWS : layout.count;
    layout.frame = frame_of(editor, layout.visible);
    layout.rows = bf_box_inset(layout.frame, PADDING, PADDING);
    if (is_browser) {
        layout.up = (BfBox){layout.frame.x + 10, layout.frame.y + 10, 42, 26};
        layout.home = (BfBox){bf_box_right(layout.up) + 4, layout.up.y, 56, 26};
        layout.rows.y += BROWSER_HEADING;
        layout.rows.height -= BROWSER_HEADING;
    }
    if (layout.count > layout.visible) {
        layout.rows.width -= SCROLLBAR_WIDTH;
        layout.scrollbar =
            (BfBox){bf_box_right(layout.rows), layout.rows.y, SCROLLBAR_WIDTH, layout.rows.height};
    }
    return layout;
}

static void scroll_to(BfEditor* editor, const BfPopupLayout* layout, long first)
{
    const long last = layout->count - layout->visible;
    first = first < last ? first : last;
    editor->popup.first = first > 0 ? first : 0;
}

static void select_row(BfEditor* editor, const BfPopupLayout* layout, long row)
{
    BfPopup* popup = &editor->popup;
    if (row < 0 || row >= layout->count) {
        return;
    }
    popup->selected = row;
    if (row < popup->first) {
        scroll_to(editor, layout, row);
    } else if (row >= popup->first + layout->visible) {
        scroll_to(editor, layout, row + 1 - layout->visible);
    }
}

void bf_popup_open(BfEditor* editor, BfPopupKind kind, BfWidgetId owner)
{
    editor->popup = (BfPopup){.kind = kind, .owner = owner, .selected = -1, .awaits_rows = true};
    bf_damage(editor, BF_BOX_WINDOW);
}

void bf_popup_tick(BfEditor* editor)
{
    BfPopup* popup = &editor->popup;
    if (!popup->awaits_rows ||
        (popup->kind == BF_POPUP_FILES && !bf_folder_listing(editor->files.browsed))) {
        return;
    }
    popup->awaits_rows = false;
    const BfPopupLayout layout = bf_popup_layout(editor);
    for (long row = 0; row < layout.count; row++) {
        if (bf_popup_row(editor, row).is_current) {
            popup->selected = row;
            scroll_to(editor, &layout, row - layout.visible / 2);
        }
    }
    bf_damage(editor, BF_BOX_WINDOW);
}

static void choose(BfEditor* editor, long row)
{
    const BfParameter parameter = bf_widgets[editor->popup.owner].parameter;
    long count = 0;
    if (row < 0) {
        return;
    }
    if (editor->popup.kind == BF_POPUP_OPTIONS) {
        bf_link_change(editor, parameter, bf_options(parameter, &count)[row].value);
    } else if (editor->popup.kind == BF_POPUP_PRESETS) {
        bf_offered_load(editor, row);
    } else if (!bf_files_choose(editor, (size_t)row)) {
        return;
    }
    bf_popup_open(editor, BF_POPUP_NONE, BF_WIDGET_NONE);
}

static long row_at(const BfEditor* editor, const BfPopupLayout* layout, const BfEvent* event)
{
    const long row = editor->popup.first + lround(floor((event->y - layout->rows.y) / ROW_HEIGHT));
    return bf_box_contains(layout->rows, event->x, event->y) && row < layout->count ? row : -1;
}

static void move(BfEditor* editor, const BfPopupLayout* layout, const BfEvent* event)
{
    if (editor->popup.is_scrolling) {
        const double share = (event->y - layout->rows.y) / layout->rows.height;
        scroll_to(editor, layout, lround(share * (double)layout->count) - layout->visible / 2);
    } else {
        editor->popup.selected = row_at(editor, layout, event);
    }
}

static void press(BfEditor* editor, const BfPopupLayout* layout, const BfEvent* event)
{
    if (!bf_box_contains(layout->frame, event->x, event->y) ||
        editor->popup.kind == BF_POPUP_DETAILS) {
        bf_popup_open(editor, BF_POPUP_NONE, BF_WIDGET_NONE);
    } else if (bf_box_contains(layout->up, event->x, event->y)) {
        bf_files_go_up(editor);
    } else if (bf_box_contains(layout->home, event->x, event->y)) {
        bf_files_go_home(editor);
    } else if (bf_box_contains(layout->scrollbar, event->x, event->y)) {
        editor->popup.is_scrolling = true;
        move(editor, layout, event);
    } else {
        choose(editor, row_at(editor, layout, event));
    }
}

// Selects the next row that begins with the letter.
static void jump(BfEditor* editor, const BfPopupLayout* layout, char letter)
{
    for (long step = 1; step <= layout->count; step++) {
        const long row = (editor->popup.selected + step) % layout->count;
        if (strncasecmp(bf_popup_row(editor, row).name, &letter, 1) == 0) {
            select_row(editor, layout, row);
            return;
        }
    }
}

static void type(BfEditor* editor, const BfPopupLayout* layout, int key)
{
    if (key == BF_KEY_ESCAPE) {
        bf_popup_open(editor, BF_POPUP_NONE, BF_WIDGET_NONE);
    } else if (key == BF_KEY_ENTER) {
        choose(editor, editor->popup.selected);
    } else if (key == BF_KEY_UP || key == BF_KEY_DOWN) {
        select_row(editor, layout, editor->popup.selected + (key == BF_KEY_UP ? -1 : 1));
    } else if (key != BF_KEY_BACK) {
        jump(editor, layout, (char)key);
    } else if (editor->popup.kind == BF_POPUP_FILES) {
        bf_files_go_up(editor);
    }
}

void bf_popup_handle(BfEditor* editor, const BfEvent* event)
{
    const BfPopupLayout layout = bf_popup_layout(editor);
    const BfPopup before = editor->popup;
    switch (event->kind) {
    case BF_EVENT_PRESS:
        press(editor, &layout, event);
        break;
    case BF_EVENT_RELEASE:
        editor->popup.is_scrolling = false;
        break;
    case BF_EVENT_WHEEL:
        scroll_to(editor, &layout, before.first - WHEEL_ROWS * event->direction);
        move(editor, &layout, event);
        break;
    case BF_EVENT_MOVE:
        move(editor, &layout, event);
        break;
    case BF_EVENT_KEY:
        type(editor, &layout, event->key);
        break;
    default:
        break;
    }
    if (editor->popup.first != before.first || editor->popup.selected != before.selected) {
        bf_damage(editor, layout.frame);
    }
}
