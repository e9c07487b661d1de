// What other programs hand over: files dragged in by the XDND protocol, and the clipboard.
#pragma once

#include "plugin/editor/event.h"
#include "plugin/parameters.h"

#include <X11/Xlib.h>

typedef enum {
    BF_XDND_AWARE,
    BF_XDND_PROXY,
    BF_XDND_ENTER,
    BF_XDND_POSITION,
    BF_XDND_STATUS,
    BF_XDND_LEAVE,
    BF_XDND_DROP,
    BF_XDND_FINISHED,
    BF_XDND_SELECTION,
    BF_XDND_TYPE_LIST,
    BF_XDND_COPY,
    BF_XDND_URI_LIST,
    BF_XDND_WM_STATE,
    BF_XDND_CLIPBOARD,
    BF_XDND_TEXT,
    BF_XDND_ATOM_COUNT,
} BfDropAtom;

typedef struct {
    Display* display;
    Window window;
    Atom atoms[BF_XDND_ATOM_COUNT];
    Window frame; // the host's window whose drops we take, or None
    bool made_frame_aware;
    Window source; // of the drag under way
    Window target; // as that source knows us
    bool has_files;
    int x; // of the drag, in the window's pixels
    int y;
    char path[BF_TEXT_SIZE];
    char* answer; // the last selection that came, or null
} BfDrop;

void bf_drop_init(BfDrop* drop, Display* display, Window window);

// Most programs offer a drag only to top-level windows, and hosts do not pass it on. So if the
// host's window holds little but the editor, this asks for its drops until bf_drop_finish().
void bf_drop_claim_frame(BfDrop* drop);

// Accepts a zeroed BfDrop.
void bf_drop_finish(BfDrop* drop);

// It comes later, through bf_drop_translate().
void bf_drop_ask_clipboard(const BfDrop* drop, Time time);

// Answers the drag's source. True if that gives an event, whose position is in pixels.
bool bf_drop_translate(BfDrop* drop, const XEvent* native, BfEvent* event);
