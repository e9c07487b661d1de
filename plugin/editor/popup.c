#include "plugin/editor/popup.h"

#include "dsp/base/path.h"
#include "plugin/editor/address.h"
#include "plugin/editor/browser.h"
#include "plugin/editor/link.h"
#include "plugin/editor/query.h"
#include "plugin/editor/values.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#define ROW_HEIGHT 24.0
#define PADDING 6.0
#define BROWSER_HEADING 96.0
#define BROWSER_ROWS 18L
#define MOST_ROWS 19L
#define SCROLLBAR_WIDTH 14.0
#define WHEEL_ROWS 3

static long row_count(const BfEditor* editor)
{
    switch (editor->popup.kind) {
    case BF_POPUP_OPTIONS:
        return bf_options(editor, bf_widgets[editor->popup.owner].parameter).count;
    case BF_POPUP_PRESETS:
        return bf_offered_count(editor);
    case BF_POPUP_FILES:
        return (long)editor->browser.match_count;
    default:
        return 0;
    }
}

BfRow bf_popup_row(const BfEditor* editor, long index)
{
    if (editor->popup.kind == BF_POPUP_OPTIONS) {
        const BfParameter parameter = bf_widgets[editor->popup.owner].parameter;
        const BfOption option = bf_options(editor, parameter).at[index];
        return (BfRow){.name = option.name,
                       .is_current = option.value == editor->values[parameter]};
    }
    if (editor->popup.kind == BF_POPUP_PRESETS) {
        const BfPreset* preset = bf_offered_preset(editor, index);
        const BfPreset* above = bf_offered_preset(editor, index - 1);
        return (BfRow){.name = preset->title,
                       .description = preset->description,
                       .is_current = strcmp(preset->name, editor->texts[BF_TEXT_PRESET]) == 0,
                       .starts_group = above && above->is_room != preset->is_room};
    }
    const BfFolderEntry* entry = bf_browser_entry(editor, index);
    const char* name = bf_base_name(entry->name);
    return (BfRow){.name = name[0] ? name : entry->name,
                   .description = editor->browser.shows_favourites ? entry->name : NULL,
                   .is_folder = entry->is_folder,
                   .is_current = bf_browser_is_current(editor, index)};
}

static BfBox frame_of(const BfEditor* editor, long visible)
{
    const BfBox owner = bf_widgets[editor->popup.owner].box;
    const double left = bf_widgets[BF_WIDGET_PREVIOUS].box.x;
    const double height = (double)visible * ROW_HEIGHT + 2 * PADDING;
    switch (editor->popup.kind) {
    case BF_POPUP_FILES:
        return BF_BOX_BROWSER;
    case BF_POPUP_PRESETS:
        return (BfBox){left, BF_BOX_BROWSER.y, bf_box_right(BF_BOX_METERS) - left, height};
    case BF_POPUP_DETAILS:
        return (BfBox){bf_box_right(owner) - 660, BF_BOX_IMPULSE.y, 660,
                       owner.y - 4 - BF_BOX_IMPULSE.y};
    default:
        return (BfBox){owner.x, owner.y - 4 - height, owner.width, height};
    }
}

static void lay_out_heading(const BfEditor* editor, BfPopupLayout* layout)
{
    const BfBox inside = bf_box_inset(layout->frame, 10, 10);
    layout->up = (BfBox){inside.x, inside.y, 38, 24};
    layout->home = (BfBox){bf_box_right(layout->up) + 4, inside.y, 52, 24};
    layout->close = (BfBox){bf_box_right(inside) - 24, inside.y, 24, 24};
    layout->favourites = (BfBox){bf_box_right(layout->home) + 4, inside.y, 80, 24};
    if (editor->has_dialog) {
        layout->dialog = (BfBox){layout->close.x - 110, inside.y, 104, 24};
    }
    layout->star = (BfBox){inside.x, inside.y + 28, 24, 24};
    layout->path = (BfBox){inside.x + 30, layout->star.y, inside.width - 30, 24};
    layout->query = (BfBox){inside.x, inside.y + 56, inside.width, 24};
    layout->rows.y += BROWSER_HEADING;
    layout->rows.height -= BROWSER_HEADING;
}

BfPopupLayout bf_popup_layout(const BfEditor* editor)
{
    const bool is_browser = editor->popup.kind == BF_POPUP_FILES;
    BfPopupLayout layout = {.row_height = ROW_HEIGHT, .count = row_count(editor)};
    layout.visible = is_browser                 ? BROWSER_ROWS
                     : layout.count > MOST_ROWS ? MOST_ROWS
                                                : layout.count;
    layout.frame = frame_of(editor, layout.visible);
    layout.rows = bf_box_inset(layout.frame, PADDING, PADDING);
    if (is_browser) {
        lay_out_heading(editor, &layout);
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

void bf_popup_tick(BfEditor* editor)
{
    BfPopup* popup = &editor->popup;
    if (!popup->awaits_rows) {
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
}

// Does what the row stands for. The list stays open.
static void take(BfEditor* editor, long row)
{
    const BfParameter parameter = bf_widgets[editor->popup.owner].parameter;
    editor->popup.selected = row;
    if (editor->popup.kind == BF_POPUP_OPTIONS) {
        bf_link_change(editor, parameter, bf_options(editor, parameter).at[row].value);
    } else if (editor->popup.kind == BF_POPUP_FILES) {
        bf_browser_take(editor, row);
    } else if (strcmp(bf_offered_preset(editor, row)->name,
                      bf_wanted(editor, BF_SLOT_FIRST).name) != 0) {
        bf_choose_preset(editor, bf_offered_preset(editor, row));
    }
}

static void take_and_close(BfEditor* editor, long row)
{
    const bool is_folder = bf_popup_row(editor, row).is_folder;
    take(editor, row);
    if (!is_folder) {
        bf_popup_close(editor);
    }
}

// A file or a preset is heard as soon as the keys reach it.
static void select_row(BfEditor* editor, const BfPopupLayout* layout, long row)
{
    BfPopup* popup = &editor->popup;
    row = row < 0 ? 0 : row < layout->count ? row : layout->count - 1;
    if (layout->count == 0 || row == popup->selected) {
        return;
    }
    popup->selected = row;
    popup->hovered = -1;
    if (row < popup->first) {
        scroll_to(editor, layout, row);
    } else if (row >= popup->first + layout->visible) {
        scroll_to(editor, layout, row + 1 - layout->visible);
    }
    if (popup->kind != BF_POPUP_OPTIONS && !bf_popup_row(editor, row).is_folder) {
        take(editor, row);
    }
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
        editor->popup.hovered = row_at(editor, layout, event);
    }
}

static void press(BfEditor* editor, const BfPopupLayout* layout, const BfEvent* event)
{
    const long row = row_at(editor, layout, event);
    if (!bf_box_contains(layout->frame, event->x, event->y) ||
        bf_box_contains(layout->close, event->x, event->y) ||
        editor->popup.kind == BF_POPUP_DETAILS) {
        bf_popup_close(editor);
    } else if (bf_box_contains(layout->up, event->x, event->y)) {
        bf_browser_go_up(editor);
    } else if (bf_box_contains(layout->home, event->x, event->y)) {
        bf_browser_go_home(editor);
    } else if (bf_box_contains(layout->favourites, event->x, event->y)) {
        bf_browser_toggle_favourites(editor);
    } else if (bf_box_contains(layout->star, event->x, event->y)) {
        bf_browser_toggle_star(editor);
    } else if (bf_box_contains(layout->dialog, event->x, event->y)) {
        bf_browser_ask_host(editor);
    } else if (bf_box_contains(layout->scrollbar, event->x, event->y)) {
        editor->popup.is_scrolling = true;
        move(editor, layout, event);
    } else if (row >= 0 && editor->popup.kind == BF_POPUP_FILES) {
        editor->popup.has_clicked_file = !bf_popup_row(editor, row).is_folder;
        take(editor, row);
    } else if (row >= 0) {
        take_and_close(editor, row);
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
    const long selected = editor->popup.selected;
    const bool is_browser = editor->popup.kind == BF_POPUP_FILES;
    const long page = layout->visible;
    if (is_browser && bf_is_address(editor->browser.query)) {
        bf_query_type(editor, key);
        return;
    }
    if (key == BF_KEY_ENTER && layout->count > 0 &&
        (selected >= 0 || (is_browser && editor->browser.query[0]))) {
        take_and_close(editor, selected >= 0 ? selected : 0);
    } else if (key == BF_KEY_ESCAPE || key == BF_KEY_ENTER) {
        bf_popup_close(editor);
    } else if (key == BF_KEY_UP || key == BF_KEY_DOWN) {
        select_row(editor, layout, selected + (key == BF_KEY_UP ? -1 : 1));
    } else if (key == BF_KEY_PAGE_UP || key == BF_KEY_PAGE_DOWN) {
        select_row(editor, layout, selected + (key == BF_KEY_PAGE_UP ? -page : page));
    } else if (is_browser) {
        bf_query_type(editor, key);
    } else if (key <= '~') {
        jump(editor, layout, (char)key);
    }
}

bool bf_popup_handle(BfEditor* editor, const BfEvent* event)
{
    const BfPopupLayout layout = bf_popup_layout(editor);
    const BfPopup before = editor->popup;
    const bool is_taken = before.kind != BF_POPUP_FILES || before.is_scrolling ||
                          event->kind == BF_EVENT_KEY ||
                          bf_box_contains(layout.frame, event->x, event->y);
    if (!is_taken || event->kind == BF_EVENT_LEAVE) {
        editor->popup.hovered = -1;
    } else if (event->kind == BF_EVENT_PRESS) {
        press(editor, &layout, event);
    } else if (event->kind == BF_EVENT_RELEASE) {
        editor->popup.is_scrolling = false;
    } else if (event->kind == BF_EVENT_KEY) {
        type(editor, &layout, event->key);
    } else {
        if (event->kind == BF_EVENT_WHEEL) {
            scroll_to(editor, &layout, before.first - WHEEL_ROWS * event->direction);
        }
        move(editor, &layout, event);
    }
    const BfPopup* after = &editor->popup;
    if (after->first != before.first || after->selected != before.selected ||
        after->hovered != before.hovered) {
        bf_damage(editor, layout.frame);
    }
    return is_taken;
}
