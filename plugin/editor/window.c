#include "plugin/editor/window.h"

#include "dsp/base/descriptors.h"
#include "plugin/editor/drop.h"

#include <X11/Xlib.h>
#include <X11/Xlibint.h>
#include <X11/Xutil.h>
#include <X11/keysym.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DEPTH 24
#define LEAST_SCALE 0.5
#define MOST_SCALE 4.0
#define PLAIN_DPI 96.0
#define UNICODE_SYMBOLS 0x1000000UL
#define CONTROL_V 0x16
#define EVENT_MASK                                                                                 \
    (ExposureMask | StructureNotifyMask | PointerMotionMask | ButtonPressMask |                    \
     ButtonReleaseMask | LeaveWindowMask | FocusChangeMask)

struct BfWindow {
    Display* display;
    Window id;
    Window parent; // or None
    GC context;
    Atom delete_request;
    BfDrop drop;
    int width; // in points
    int height;
    double scale;
    cairo_surface_t* image;
    bool takes_keys;
    Window lender; // had the focus before
    int lender_reverts_to;
    bool is_closed;
};

// A host may destroy our window first, and a drag's source may vanish. Xlib would then call the
// process's one error handler, which exits. This hook silences errors on our connection alone.
static Bool ignore_error(Display* display, XErrorEvent* event, xError* wire)
{
    (void)display;
    (void)event;
    (void)wire;
    return False;
}

static double desktop_scale(Display* display)
{
    static const char key[] = "Xft.dpi:";
    const char* resources = XResourceManagerString(display);
    const char* found = resources ? strstr(resources, key) : NULL;
    const long resolution = found ? strtol(found + strlen(key), NULL, 10) : 0;
    return resolution > 0 ? (double)resolution / PLAIN_DPI : 1;
}

static bool replace_image(BfWindow* window, double scale)
{
    scale = bf_clamp(scale, LEAST_SCALE, MOST_SCALE);
    cairo_surface_t* image =
        cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)lround(window->width * scale),
                                   (int)lround(window->height * scale));
    if (cairo_surface_status(image) != CAIRO_STATUS_SUCCESS) {
        cairo_surface_destroy(image);
        return false;
    }
    cairo_surface_destroy(window->image);
    window->image = image;
    window->scale = scale;
    return true;
}

// A GTK 3 host on a scaled desktop sizes its own window in pixels and ours in points, which would
// leave the editor in a corner.
static void match_scaled_parent(const BfWindow* window, XWindowAttributes* own)
{
    XWindowAttributes parent;
    if (!window->parent || !XGetWindowAttributes(window->display, window->parent, &parent)) {
        return;
    }
    const int factor = parent.width / own->width;
    if (factor > 1 && parent.width == factor * own->width &&
        parent.height == factor * own->height) {
        own->width = parent.width;
        own->height = parent.height;
        XResizeWindow(window->display, window->id, (unsigned)own->width, (unsigned)own->height);
    }
}

// The host or the user has sized the window or its parent. True if the image had to change.
static bool fit_image(BfWindow* window)
{
    XWindowAttributes own;
    if (!XGetWindowAttributes(window->display, window->id, &own)) {
        return false;
    }
    match_scaled_parent(window, &own);
    const int width = own.width;
    const int height = own.height;
    const bool fits = width == cairo_image_surface_get_width(window->image) &&
                      height == cairo_image_surface_get_height(window->image);
    if (fits || !replace_image(
                    window, fmin((double)width / window->width, (double)height / window->height))) {
        return false;
    }
    XClearWindow(window->display, window->id);
    return true;
}

bool bf_window_set_scale(BfWindow* window, double scale)
{
    if (!replace_image(window, scale)) {
        return false;
    }
    XSizeHints hints = {.flags = PSize | PBaseSize | PMinSize,
                        .min_width = (int)(window->width * LEAST_SCALE),
                        .min_height = (int)(window->height * LEAST_SCALE)};
    hints.width = hints.base_width = cairo_image_surface_get_width(window->image);
    hints.height = hints.base_height = cairo_image_surface_get_height(window->image);
    XSetWMNormalHints(window->display, window->id, &hints);
    XResizeWindow(window->display, window->id, (unsigned)hints.width, (unsigned)hints.height);
    // The host asks about the window over its own connection.
    XSync(window->display, False);
    return true;
}

static BfStatus create(BfWindow* window, const BfWindowRequest* request, BfError* error)
{
    bf_fill_standard_descriptors();
    Display* display = window->display = XOpenDisplay(NULL);
    if (!display) {
        return BF_FAIL(error, BF_SYSTEM_FAILED,
                       "the editor cannot open the X11 display \"%s\": check DISPLAY",
                       XDisplayName(NULL));
    }
    for (int code = BadRequest; code <= BadImplementation; code++) {
        XESetWireToError(display, code, ignore_error);
    }
    XVisualInfo visual;
    if (!XMatchVisualInfo(display, DefaultScreen(display), DEPTH, TrueColor, &visual)) {
        return BF_FAIL(error, BF_SYSTEM_FAILED, "the editor needs a display with 24-bit colour");
    }
    const Window root = DefaultRootWindow(display);
    XSetWindowAttributes attributes = {
        .background_pixel = BF_COLOR_BACKGROUND,
        .event_mask = EVENT_MASK,
        .colormap = XCreateColormap(display, root, visual.visual, AllocNone),
    };
    window->id = XCreateWindow(display, request->parent ? request->parent : root, 0, 0, 1, 1, 0,
                               DEPTH, InputOutput, visual.visual,
                               CWBackPixel | CWBorderPixel | CWEventMask | CWColormap, &attributes);
    XWindowAttributes created;
    if (!XGetWindowAttributes(display, window->id, &created)) {
        return BF_FAIL(error, BF_SYSTEM_FAILED,
                       "the host gave the editor no X11 window to live in");
    }
    window->context = XCreateGC(display, window->id, 0, NULL);
    window->delete_request = XInternAtom(display, "WM_DELETE_WINDOW", False);
    XSetWMProtocols(display, window->id, &window->delete_request, 1);
    XStoreName(display, window->id, "binfold");
    bf_drop_init(&window->drop, display, window->id);
    if (request->parent) {
        window->parent = request->parent;
        XSelectInput(display, window->parent, StructureNotifyMask);
        XMapWindow(display, window->id);
    }
    const double scale = request->scale > 0 ? request->scale : desktop_scale(display);
    return window->context && bf_window_set_scale(window, scale) ? BF_OK : BF_FAIL_MEMORY(error);
}

BfStatus bf_window_open(const BfWindowRequest* request, BfWindow** window, BfError* error)
{
    *window = NULL;
    BfWindow* opened = calloc(1, sizeof *opened);
    if (!opened) {
        return BF_FAIL_MEMORY(error);
    }
    opened->width = request->width;
    opened->height = request->height;
    const BfStatus status = create(opened, request, error);
    if (status != BF_OK) {
        bf_window_close(opened);
        return status;
    }
    *window = opened;
    return BF_OK;
}

void bf_window_close(BfWindow* window)
{
    if (!window) {
        return;
    }
    if (window->display) {
        bf_window_take_keys(window, false);
        bf_drop_finish(&window->drop);
        if (window->context) {
            XFreeGC(window->display, window->context);
        }
        XDestroyWindow(window->display, window->id);
        XCloseDisplay(window->display);
    }
    cairo_surface_destroy(window->image);
    free(window);
}

uintptr_t bf_window_id(const BfWindow* window)
{
    return window->id;
}

double bf_window_scale(const BfWindow* window)
{
    return window->scale;
}

void bf_window_show(BfWindow* window, bool is_shown)
{
    window->is_closed = false;
    (is_shown ? XMapRaised : XUnmapWindow)(window->display, window->id);
    XFlush(window->display);
}

bool bf_window_is_closed(const BfWindow* window)
{
    return window->is_closed;
}

static bool has_focus(const BfWindow* window)
{
    Window owner = None;
    int reverts_to = 0;
    XGetInputFocus(window->display, &owner, &reverts_to);
    return owner == window->id;
}

// A toolkit keeps the focus in a window of its own, and passes no key on.
static void borrow_focus(BfWindow* window)
{
    if (!has_focus(window)) {
        XGetInputFocus(window->display, &window->lender, &window->lender_reverts_to);
        XSetInputFocus(window->display, window->id, RevertToParent, CurrentTime);
    }
}

void bf_window_take_keys(BfWindow* window, bool takes_keys)
{
    if (takes_keys == window->takes_keys) {
        return;
    }
    window->takes_keys = takes_keys;
    XSelectInput(window->display, window->id, EVENT_MASK | (takes_keys ? KeyPressMask : 0));
    if (takes_keys) {
        borrow_focus(window);
    } else if (has_focus(window)) { // else the user has moved it since
        XSetInputFocus(window->display, window->lender, window->lender_reverts_to, CurrentTime);
    }
    XSync(window->display, False);
}

cairo_surface_t* bf_window_image(const BfWindow* window)
{
    return window->image;
}

static void put_pixels(const BfWindow* window, int left, int top, int right, int bottom)
{
    const uint32_t probe = 1;
    XImage image = {
        .width = cairo_image_surface_get_width(window->image),
        .height = cairo_image_surface_get_height(window->image),
        .format = ZPixmap,
        .data = (char*)cairo_image_surface_get_data(window->image),
        .byte_order = *(const uint8_t*)&probe ? LSBFirst : MSBFirst,
        .bitmap_unit = 32,
        .bitmap_pad = 32,
        .depth = DEPTH,
        .bytes_per_line = cairo_image_surface_get_stride(window->image),
        .bits_per_pixel = 32,
    };
    left = left > 0 ? left : 0;
    top = top > 0 ? top : 0;
    if (right > left && bottom > top && XInitImage(&image)) {
        XPutImage(window->display, window->id, window->context, &image, left, top, left, top,
                  (unsigned)(right - left), (unsigned)(bottom - top));
    }
}

void bf_window_present(BfWindow* window, BfBox box)
{
    const double scale = window->scale;
    cairo_surface_flush(window->image);
    put_pixels(window, (int)floor(box.x * scale), (int)floor(box.y * scale),
               (int)ceil(bf_box_right(box) * scale), (int)ceil(bf_box_bottom(box) * scale));
    XFlush(window->display);
}

static BfEvent pointer_event(const BfWindow* window, BfEventKind kind, int x, int y, unsigned state)
{
    return (BfEvent){.kind = kind,
                     .x = x / window->scale,
                     .y = y / window->scale,
                     .is_fine = state & (ShiftMask | ControlMask)};
}

static bool read_button(const BfWindow* window, const XButtonEvent* button, BfEvent* event)
{
    const bool is_press = button->type == ButtonPress;
    const bool is_wheel = is_press && (button->button == Button4 || button->button == Button5);
    const BfEventKind kind = is_wheel   ? BF_EVENT_WHEEL
                             : is_press ? BF_EVENT_PRESS
                                        : BF_EVENT_RELEASE;
    *event = pointer_event(window, kind, button->x, button->y, button->state);
    event->time_ms = (uint32_t)button->time;
    event->direction = button->button == Button4 ? 1 : -1;
    return is_wheel || button->button == Button1;
}

// As in BfEvent; 0 for a key that the editor has no use for.
static int key_of(XKeyEvent* event)
{
    static const struct {
        KeySym symbols[2];
        int key;
    } named[] = {
        {{XK_Escape, XK_Escape}, BF_KEY_ESCAPE},
        {{XK_Return, XK_KP_Enter}, BF_KEY_ENTER},
        {{XK_BackSpace, XK_Delete}, BF_KEY_BACK},
        {{XK_Up, XK_KP_Up}, BF_KEY_UP},
        {{XK_Down, XK_KP_Down}, BF_KEY_DOWN},
        {{XK_Page_Up, XK_KP_Page_Up}, BF_KEY_PAGE_UP},
        {{XK_Page_Down, XK_KP_Page_Down}, BF_KEY_PAGE_DOWN},
    };
    KeySym symbol = NoSymbol;
    char ascii = 0;
    XLookupString(event, &ascii, 1, &symbol, NULL);
    for (size_t index = 0; index < sizeof named / sizeof *named; index++) {
        if (symbol == named[index].symbols[0] || symbol == named[index].symbols[1]) {
            return named[index].key;
        }
    }
    // The symbols of Latin-1 are its characters, and so are the newer ones above an offset.
    const KeySym character = symbol <= XK_ydiaeresis ? symbol : symbol - UNICODE_SYMBOLS;
    if (character >= XK_nobreakspace && character < BF_KEY_ESCAPE) {
        return (int)character;
    }
    return ascii >= ' ' && ascii <= '~' ? ascii : 0;
}

// The key's first symbol counts too, for a second layout that has no Latin letters.
static bool is_paste(XKeyEvent* event)
{
    char ascii = 0;
    XLookupString(event, &ascii, 1, NULL, NULL);
    const KeySym first = XLookupKeysym(event, 0);
    return ascii == CONTROL_V || (first == XK_v && event->state & ControlMask) ||
           (first == XK_Insert && event->state & ShiftMask);
}

// Of a run of moves only the last matters, and each would cost the plugin a new filter.
static bool is_superseded(Display* display, const XMotionEvent* motion)
{
    if (XEventsQueued(display, QueuedAlready) == 0) {
        return false;
    }
    XEvent next;
    XPeekEvent(display, &next);
    return next.type == MotionNotify && next.xmotion.state == motion->state;
}

// True if the editor needs to hear of it.
static bool translate(BfWindow* window, XEvent* native, BfEvent* event)
{
    switch (native->type) {
    case Expose: {
        const XExposeEvent* area = &native->xexpose;
        put_pixels(window, area->x, area->y, area->x + area->width, area->y + area->height);
        if (area->count == 0) {
            bf_drop_claim_frame(&window->drop);
        }
        return false;
    }
    case ConfigureNotify:
        *event = (BfEvent){.kind = BF_EVENT_RESIZE};
        return fit_image(window);
    case DestroyNotify:
        window->is_closed = true;
        return false;
    case MotionNotify:
        *event = pointer_event(window, BF_EVENT_MOVE, native->xmotion.x, native->xmotion.y,
                               native->xmotion.state);
        return !is_superseded(window->display, &native->xmotion);
    case LeaveNotify:
        *event = pointer_event(window, BF_EVENT_LEAVE, native->xcrossing.x, native->xcrossing.y, 0);
        return true;
    case FocusOut:
        *event = (BfEvent){.kind = BF_EVENT_BLUR};
        return native->xfocus.mode == NotifyNormal && native->xfocus.detail != NotifyPointer &&
               !has_focus(window);
    case ButtonPress:
    case ButtonRelease:
        if (window->takes_keys && native->type == ButtonPress) {
            borrow_focus(window);
        }
        return read_button(window, &native->xbutton, event);
    case KeyPress:
        if (is_paste(&native->xkey)) {
            bf_drop_ask_clipboard(&window->drop, native->xkey.time);
            return false;
        }
        *event = (BfEvent){.kind = BF_EVENT_KEY, .key = key_of(&native->xkey)};
        return event->key != 0;
    default:
        if (native->type == ClientMessage &&
            (Atom)native->xclient.data.l[0] == window->delete_request) {
            window->is_closed = true;
        }
        if (!bf_drop_translate(&window->drop, native, event)) {
            return false;
        }
        event->x /= window->scale;
        event->y /= window->scale;
        return true;
    }
}

bool bf_window_poll(BfWindow* window, BfEvent* event)
{
    while (XPending(window->display)) {
        XEvent native;
        XNextEvent(window->display, &native);
        if (translate(window, &native, event)) {
            return true;
        }
    }
    return false;
}
