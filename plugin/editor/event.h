// What the window reports, in points.
#pragma once

#include "picture/canvas.h"

typedef enum {
    BF_EVENT_RESIZE, // the image is new, and blank
    BF_EVENT_MOVE,
    BF_EVENT_LEAVE,
    BF_EVENT_PRESS,
    BF_EVENT_RELEASE,
    BF_EVENT_WHEEL,
    BF_EVENT_KEY,
    BF_EVENT_BLUR,      // the keys have gone to another window
    BF_EVENT_DRAG_OVER, // with files
    BF_EVENT_DRAG_LEAVE,
    BF_EVENT_DROP,
    BF_EVENT_PASTE,
} BfEventKind;

// Besides these, a key is its printable Unicode character.
enum {
    BF_KEY_ESCAPE = 0x110000,
    BF_KEY_ENTER,
    BF_KEY_BACK,
    BF_KEY_UP,
    BF_KEY_DOWN,
    BF_KEY_PAGE_UP,
    BF_KEY_PAGE_DOWN,
};

typedef struct {
    BfEventKind kind;
    double x;
    double y;
    uint32_t time_ms;
    bool is_fine;  // Shift or Control is held
    int direction; // of the wheel: 1 is up
    int key;
    const char* path; // of a drop, until the next event; null if it was no local file
    const char* text; // of a paste, until the next event; null if the clipboard holds none
} BfEvent;
