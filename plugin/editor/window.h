// An X11 window on a connection of its own, which shows a cairo image that is scaled to fit it.
// Nothing here is shared with the host or with another editor.
#pragma once

#include "dsp/base/status.h"
#include "plugin/editor/event.h"

typedef struct BfWindow BfWindow;

typedef struct {
    uintptr_t parent; // 0 for a window of its own, which starts hidden
    int width;        // in points
    int height;
    double scale; // pixels to a point; 0 follows the desktop's font resolution
} BfWindowRequest;

BfStatus bf_window_open(const BfWindowRequest* request, BfWindow** window, BfError* error);

// Accepts null, and a window that the host has already destroyed.
void bf_window_close(BfWindow* window);

uintptr_t bf_window_id(const BfWindow* window);
double bf_window_scale(const BfWindow* window);

// Resizes the window and blanks its image. False, with nothing changed, when out of memory.
bool bf_window_set_scale(BfWindow* window, double scale);

void bf_window_show(BfWindow* window, bool is_shown);

// True once the user or the host has closed it.
bool bf_window_is_closed(const BfWindow* window);

// Keys belong to the host's shortcuts unless this is on. The focus goes back to where it was.
void bf_window_take_keys(BfWindow* window, bool takes_keys);

// False when no event is waiting.
bool bf_window_poll(BfWindow* window, BfEvent* event);

// Draw on this, then present the box that changed.
cairo_surface_t* bf_window_image(const BfWindow* window);
void bf_window_present(BfWindow* window, BfBox box);
