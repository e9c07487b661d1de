// What opens over the window: a control's options, the presets, the file browser, the details.
#pragma once

#include "plugin/editor/event.h"
#include "plugin/editor/state.h"

typedef struct {
    const char* name;
    const char* description; // or null
    bool is_folder;
    bool is_current;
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
} BfPopupLayout;

BfPopupLayout bf_popup_layout(const BfEditor* editor);
BfRow bf_popup_row(const BfEditor* editor, long index);

void bf_popup_open(BfEditor* editor, BfPopupKind kind, BfWidgetId owner);

// While one is open it takes the pointer and the keys.
void bf_popup_handle(BfEditor* editor, const BfEvent* event);

// Shows a folder once it has been read. Call it often.
void bf_popup_tick(BfEditor* editor);
