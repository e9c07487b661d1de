// What opens over the window: a control's options, the presets, the file browser, the details.
#pragma once

#include "plugin/editor/event.h"
#include "plugin/editor/state.h"

typedef struct {
    const char* name;
    const char* description; // or null
    bool is_folder;
    bool is_current;
    bool starts_group;
} BfRow;

typedef struct {
    BfBox frame;
    BfBox rows;
    double row_height;
    long count;
    long visible;
    // Empty where there is none.
    BfBox scrollbar;
    BfBox up;
    BfBox home;
    BfBox favourites;
    BfBox star;
    BfBox path;
    BfBox dialog;
    BfBox close;
    BfBox query;
} BfPopupLayout;

BfPopupLayout bf_popup_layout(const BfEditor* editor);
BfRow bf_popup_row(const BfEditor* editor, long index);

// While one is open it takes the keys and the pointer. The browser leaves the pointer to the
// controls beside it, and then this returns false.
bool bf_popup_handle(BfEditor* editor, const BfEvent* event);

// Scrolls to the current row, once there are rows. Call it often.
void bf_popup_tick(BfEditor* editor);
