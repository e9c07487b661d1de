// The lists that open over the window.
#include "plugin/editor/address.h"
#include "plugin/editor/browser.h"
#include "plugin/editor/popup.h"
#include "plugin/editor/recall.h"
#include "plugin/editor/view_parts.h"

#include <math.h>
#include <string.h>

#define NAME_WIDTH 170.0 // where a description follows

static void draw_frame(const BfCanvas* canvas, BfBox frame)
{
    for (int spread = 2; spread <= 12; spread += 2) {
        BfBox shadow = bf_box_inset(frame, -spread, -spread);
        shadow.y += 3;
        bf_path_rounded(canvas, shadow, 8 + spread);
        bf_set_color(canvas, 0, 0.09);
        cairo_fill(canvas->cairo);
    }
    bf_fill_rounded(canvas, frame, 8, BF_COLOR_HOVER);
    bf_fill_rounded(canvas, bf_box_inset(frame, 1, 1), 7, BF_COLOR_CARD);
}

static void draw_icon(const BfCanvas* canvas, double x, double y, bool is_folder, BfColor color)
{
    if (is_folder) {
        bf_fill_rounded(canvas, (BfBox){x, y - 6, 7, 5}, 1.5, BF_COLOR_LABEL);
        bf_fill_rounded(canvas, (BfBox){x, y - 4, 14, 10}, 1.5, BF_COLOR_LABEL);
        return;
    }
    for (int bar = 0; bar < 4; bar++) {
        const double height = 12 - 3 * bar;
        bf_fill_sharp(canvas, (BfBox){x + 1 + 3 * bar, y - height / 2, 2, height}, color, 1);
    }
}

static void draw_row(const BfCanvas* canvas, const BfEditor* editor, BfBox box, long index)
{
    const BfRow row = bf_popup_row(editor, index);
    const bool is_marked = row.is_current && !row.is_folder;
    if (index == editor->popup.selected || index == editor->popup.hovered) {
        bf_fill_rounded(canvas, box, 4,
                        index == editor->popup.selected ? BF_COLOR_RAISED : BF_COLOR_GRID);
    }
    if (row.starts_group) {
        bf_fill_sharp(canvas, (BfBox){box.x, box.y, box.width, 1}, BF_COLOR_HOVER, 1);
    }
    bf_canvas_clip(canvas, box);
    box = bf_box_inset(box, 8, 0);
    if (editor->popup.kind == BF_POPUP_FILES) {
        draw_icon(canvas, box.x, bf_box_middle_y(box), row.is_folder,
                  is_marked ? BF_COLOR_ACCENT : BF_COLOR_FAINT);
        box.x += 24;
        box.width -= 24;
    }
    if (row.description) {
        bf_draw_text(canvas, (BfBox){box.x + NAME_WIDTH, box.y, box.width - NAME_WIDTH, box.height},
                     (BfTextStyle){.size = 11, .color = BF_COLOR_LABEL}, row.description);
        box.width = NAME_WIDTH - 8;
    }
    bf_draw_text(canvas, box,
                 (BfTextStyle){.size = 12, .color = is_marked ? BF_COLOR_ACCENT : BF_COLOR_TEXT},
                 row.name);
    cairo_restore(canvas->cairo);
}

static void draw_scrollbar(const BfCanvas* canvas, const BfPopupLayout* layout, long first)
{
    BfBox thumb = bf_box_inset(layout->scrollbar, 4, 0);
    thumb.height = fmax(24, thumb.height * (double)layout->visible / (double)layout->count);
    thumb.y += (layout->scrollbar.height - thumb.height) * (double)first /
               (double)(layout->count - layout->visible);
    bf_fill_rounded(canvas, thumb, 3, BF_COLOR_FAINT);
}

static void draw_star(const BfCanvas* canvas, BfBox box, bool is_lit)
{
    for (int corner = 0; corner < 10; corner++) {
        const double radius = corner % 2 ? 3.4 : 7.5;
        cairo_line_to(canvas->cairo, bf_box_middle_x(box) + radius * sin(corner * M_PI / 5),
                      bf_box_middle_y(box) + 0.5 - radius * cos(corner * M_PI / 5));
    }
    cairo_close_path(canvas->cairo);
    if (is_lit) {
        bf_set_color(canvas, BF_COLOR_ACCENT, 1);
        cairo_fill_preserve(canvas->cairo);
    }
    bf_stroke(canvas, 1.2, is_lit ? BF_COLOR_ACCENT : BF_COLOR_LABEL, 1);
}

static void draw_heading(const BfCanvas* canvas, const BfEditor* editor,
                         const BfPopupLayout* layout)
{
    const BfBrowser* browser = &editor->browser;
    const BfListing* folder = bf_browser_folder(editor);
    bf_draw_button(canvas, layout->up, "Up", false, !folder || strlen(folder->path) > 1);
    bf_draw_button(canvas, layout->home, "Home", false, true);
    bf_draw_button(canvas, layout->favourites, NULL, false, true);
    bf_draw_text(canvas, layout->favourites,
                 bf_centered(11, browser->shows_favourites ? BF_COLOR_ACCENT : BF_COLOR_TEXT),
                 "Favourites");
    bf_draw_cross(canvas, layout->close, BF_COLOR_LABEL);
    if (editor->has_dialog) {
        bf_draw_button(canvas, layout->dialog, "Host's dialog…", false, true);
    }
    if (folder) {
        bf_draw_button(canvas, layout->star, NULL, false, true);
        draw_star(canvas, layout->star, bf_is_favourite(editor, folder->path));
    }
    bf_draw_text(canvas, layout->path, (BfTextStyle){.size = 11, .color = BF_COLOR_LABEL},
                 folder                      ? folder->path
                 : browser->shows_favourites ? "Your favourite folders"
                                             : "");
    bf_draw_typed(canvas, layout->query, browser->query,
                  browser->is_locating ? "Choose the missing file, or paste its path"
                  : browser->slot == BF_SLOT_SECOND
                      ? "Second file: type words or a path, ↑ ↓ to listen"
                      : "Type words to narrow or a path to go to, ↑ ↓ to listen");
    bf_fill_sharp(canvas, (BfBox){layout->frame.x, layout->rows.y - 5, layout->frame.width, 1},
                  BF_COLOR_HOVER, 1);
}

// Says why there are no rows.
static void draw_empty(const BfCanvas* canvas, const BfEditor* editor, BfBox box)
{
    const BfBrowser* browser = &editor->browser;
    const BfListing* listing = bf_browser_listing(editor);
    const BfTextStyle style = bf_centered(11, BF_COLOR_LABEL);
    if (bf_is_address(browser->query) && !browser->sought) {
        bf_draw_text(canvas, box, style, "Enter goes to this folder, or loads this file");
    } else if (!listing || browser->sought) {
        bf_draw_text(canvas, box, style, "Reading…");
    } else if (listing->count) {
        bf_draw_text(canvas, box, style, "No name holds that");
    } else if (browser->shows_favourites) {
        bf_draw_text(canvas, box, style, "None yet: click the star beside a folder's path");
    } else if (listing->failure) {
        bf_draw_text(canvas, box, bf_centered(11, BF_COLOR_ERROR),
                     bf_label("This folder cannot be read: %s", strerror(listing->failure)).text);
    } else {
        bf_draw_text(canvas, box, style, "No filters here");
    }
}

// At the bottom of the frame, and no taller than they need: a first, hidden pass measures them.
static void draw_fitted_details(const BfCanvas* canvas, const BfEditor* editor, BfBox frame)
{
    const double padding = 20;
    BfBox text = bf_box_inset(frame, padding, padding);
    bf_canvas_clip(canvas, (BfBox){0});
    const double spare = text.height - bf_draw_details(canvas, editor, text);
    cairo_restore(canvas->cairo);
    text.y += spare;
    draw_frame(canvas, (BfBox){frame.x, frame.y + spare, frame.width, frame.height - spare});
    bf_draw_details(canvas, editor, text);
}

void bf_draw_popup(const BfCanvas* canvas, const BfEditor* editor)
{
    const BfPopupLayout layout = bf_popup_layout(editor);
    const BfPopup* popup = &editor->popup;
    if (popup->kind == BF_POPUP_PRESETS || popup->kind == BF_POPUP_DETAILS) {
        bf_fill_sharp(canvas, BF_BOX_WINDOW, BF_COLOR_BACKGROUND, 0.45);
    }
    if (!bf_canvas_shows(canvas, bf_box_inset(layout.frame, -16, -16))) {
        return;
    }
    if (popup->kind == BF_POPUP_DETAILS) {
        draw_fitted_details(canvas, editor, layout.frame);
        return;
    }
    draw_frame(canvas, layout.frame);
    if (popup->kind == BF_POPUP_FILES) {
        draw_heading(canvas, editor, &layout);
        if (layout.count == 0) {
            draw_empty(canvas, editor, layout.rows);
        }
    }
    BfBox row = layout.rows;
    row.height = layout.row_height;
    for (long index = popup->first; index < popup->first + layout.visible && index < layout.count;
         index++) {
        draw_row(canvas, editor, row, index);
        row.y += row.height;
    }
    if (layout.count > layout.visible) {
        draw_scrollbar(canvas, &layout, popup->first);
    }
}
