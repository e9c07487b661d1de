// The keyboard under X11: what a key means, and borrowing the focus from the host.
#pragma once

#include <X11/Xlib.h>
#include <stdbool.h>

// As in BfEvent; 0 for a key that the editor has no use for.
int bf_key_of(XKeyEvent* event);

typedef struct {
    Display* display;
    Window window;
    Window lender; // had the focus before
    int lender_reverts_to;
} BfFocus;

bool bf_focus_is_ours(const BfFocus* focus);

// A toolkit keeps the focus in a window of its own, and passes no key on.
void bf_focus_borrow(BfFocus* focus);

// Does nothing if the user has moved the focus since.
void bf_focus_return(const BfFocus* focus);
