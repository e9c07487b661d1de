#include "plugin/editor/drop.h"

#include "plugin/editor/address.h"

#include <X11/Xatom.h>
#include <string.h>

#define VERSION 5
#define MOST_WORDS 16384 // of a property; a list of files is read only for its first
#define LEAST_SHARE_OF_FRAME 0.6

static void set_word(const BfDrop* drop, Window window, BfDropAtom name, Atom type, long value)
{
    XChangeProperty(drop->display, window, drop->atoms[name], type, 32, PropModeReplace,
                    (const unsigned char*)&value, 1);
}

// Null unless the property has items of that many bits. Release it with XFree().
static void* get_property(const BfDrop* drop, Window window, BfDropAtom name, int bits,
                          unsigned long* count)
{
    Atom type = None;
    int format = 0;
    unsigned long left = 0;
    unsigned char* items = NULL;
    *count = 0;
    XGetWindowProperty(drop->display, window, drop->atoms[name], 0, MOST_WORDS, False,
                       AnyPropertyType, &type, &format, count, &left, &items);
    if (items && (format != bits || *count == 0)) {
        XFree(items);
        items = NULL;
        *count = 0;
    }
    return items;
}

// The property's first word, or 0.
static unsigned long get_word(const BfDrop* drop, Window window, BfDropAtom name)
{
    unsigned long count = 0;
    unsigned long* words = get_property(drop, window, name, 32, &count);
    if (!words) {
        return 0;
    }
    const unsigned long word = words[0];
    XFree(words);
    return word;
}

void bf_drop_init(BfDrop* drop, Display* display, Window window)
{
    char* names[BF_XDND_ATOM_COUNT] = {
        [BF_XDND_AWARE] = "XdndAware",         [BF_XDND_PROXY] = "XdndProxy",
        [BF_XDND_ENTER] = "XdndEnter",         [BF_XDND_POSITION] = "XdndPosition",
        [BF_XDND_STATUS] = "XdndStatus",       [BF_XDND_LEAVE] = "XdndLeave",
        [BF_XDND_DROP] = "XdndDrop",           [BF_XDND_FINISHED] = "XdndFinished",
        [BF_XDND_SELECTION] = "XdndSelection", [BF_XDND_TYPE_LIST] = "XdndTypeList",
        [BF_XDND_COPY] = "XdndActionCopy",     [BF_XDND_URI_LIST] = "text/uri-list",
        [BF_XDND_WM_STATE] = "WM_STATE",       [BF_XDND_CLIPBOARD] = "CLIPBOARD",
        [BF_XDND_TEXT] = "UTF8_STRING",
    };
    drop->display = display;
    drop->window = window;
    XInternAtoms(display, names, BF_XDND_ATOM_COUNT, False, drop->atoms);
    set_word(drop, window, BF_XDND_AWARE, XA_ATOM, VERSION);
}

// The ancestor that the window manager looks after, or that lies on the root where there is none.
static Window find_frame(const BfDrop* drop)
{
    Window window = drop->window;
    while (!get_word(drop, window, BF_XDND_WM_STATE)) {
        Window root = None;
        Window parent = None;
        Window* children = NULL;
        unsigned count = 0;
        if (!XQueryTree(drop->display, window, &root, &parent, &children, &count)) {
            return None;
        }
        if (children) {
            XFree(children);
        }
        if (parent == root) {
            break;
        }
        window = parent;
    }
    return window;
}

static double area_of(const BfDrop* drop, Window window)
{
    XWindowAttributes facts;
    return XGetWindowAttributes(drop->display, window, &facts) ? (double)facts.width * facts.height
                                                               : 0;
}

void bf_drop_claim_frame(BfDrop* drop)
{
    const Window frame = drop->frame ? None : find_frame(drop);
    if (!frame || frame == drop->window || get_word(drop, frame, BF_XDND_PROXY) ||
        area_of(drop, drop->window) < LEAST_SHARE_OF_FRAME * area_of(drop, frame)) {
        return;
    }
    drop->frame = frame;
    drop->made_frame_aware = !get_word(drop, frame, BF_XDND_AWARE);
    if (drop->made_frame_aware) {
        set_word(drop, frame, BF_XDND_AWARE, XA_ATOM, VERSION);
    }
    // A proxy names itself too, which shows that the frame's property is not stale.
    set_word(drop, drop->window, BF_XDND_PROXY, XA_WINDOW, (long)drop->window);
    set_word(drop, frame, BF_XDND_PROXY, XA_WINDOW, (long)drop->window);
}

void bf_drop_finish(BfDrop* drop)
{
    if (drop->answer) {
        XFree(drop->answer);
    }
    if (drop->frame) {
        XDeleteProperty(drop->display, drop->frame, drop->atoms[BF_XDND_PROXY]);
        if (drop->made_frame_aware) {
            XDeleteProperty(drop->display, drop->frame, drop->atoms[BF_XDND_AWARE]);
        }
    }
}

static bool offers_files(const BfDrop* drop, const XClientMessageEvent* enter)
{
    const bool has_long_list = enter->data.l[1] & 1;
    unsigned long count = 3;
    long* list =
        has_long_list ? get_property(drop, drop->source, BF_XDND_TYPE_LIST, 32, &count) : NULL;
    const long* types = list ? list : &enter->data.l[2];
    bool is_found = false;
    for (unsigned long index = 0; index < count; index++) {
        is_found |= (Atom)types[index] == drop->atoms[BF_XDND_URI_LIST];
    }
    if (list) {
        XFree(list);
    }
    return is_found;
}

static void reply(const BfDrop* drop, BfDropAtom type, bool is_accepted)
{
    XEvent event = {.xclient = {.type = ClientMessage,
                                .window = drop->source,
                                .message_type = drop->atoms[type],
                                .format = 32,
                                .data.l = {(long)drop->target, is_accepted}}};
    event.xclient.data.l[type == BF_XDND_STATUS ? 4 : 2] =
        is_accepted ? (long)drop->atoms[BF_XDND_COPY] : None;
    XSendEvent(drop->display, drop->source, False, NoEventMask, &event);
}

static bool read_first_path(const char* list, char path[BF_TEXT_SIZE])
{
    while (*list == '#') {
        list += strcspn(list, "\r\n");
        list += strspn(list, "\r\n");
    }
    return bf_read_uri(list, path);
}

// Its owner answers with a SelectionNotify, and in our property of the selection's name.
static void ask_for(const BfDrop* drop, BfDropAtom selection, BfDropAtom type, Time time)
{
    XConvertSelection(drop->display, drop->atoms[selection], drop->atoms[type],
                      drop->atoms[selection], drop->window, time);
}

// The answer's text, or null. It lasts until the next.
static const char* take_answer(BfDrop* drop, BfDropAtom selection)
{
    unsigned long count = 0;
    if (drop->answer) {
        XFree(drop->answer);
    }
    drop->answer = get_property(drop, drop->window, selection, 8, &count);
    XDeleteProperty(drop->display, drop->window, drop->atoms[selection]);
    return drop->answer;
}

void bf_drop_ask_clipboard(const BfDrop* drop, Time time)
{
    ask_for(drop, BF_XDND_CLIPBOARD, BF_XDND_TEXT, time);
}

static bool receive_clipboard(BfDrop* drop, const XSelectionEvent* answer, BfEvent* event)
{
    // A file manager may offer what it copied only as a list of files.
    if (!answer->property && answer->target == drop->atoms[BF_XDND_TEXT]) {
        ask_for(drop, BF_XDND_CLIPBOARD, BF_XDND_URI_LIST, answer->time);
        return false;
    }
    *event = (BfEvent){.kind = BF_EVENT_PASTE, .text = take_answer(drop, BF_XDND_CLIPBOARD)};
    return true;
}

static BfEvent receive(BfDrop* drop)
{
    const char* list = take_answer(drop, BF_XDND_SELECTION);
    const bool has_path = list && read_first_path(list, drop->path);
    reply(drop, BF_XDND_FINISHED, has_path);
    drop->has_files = false;
    return (BfEvent){
        .kind = BF_EVENT_DROP, .x = drop->x, .y = drop->y, .path = has_path ? drop->path : NULL};
}

bool bf_drop_translate(BfDrop* drop, const XEvent* native, BfEvent* event)
{
    if (native->type == SelectionNotify &&
        native->xselection.selection == drop->atoms[BF_XDND_CLIPBOARD]) {
        return receive_clipboard(drop, &native->xselection, event);
    }
    if (native->type == SelectionNotify && drop->has_files) {
        *event = receive(drop);
        return true;
    }
    const XClientMessageEvent* message = &native->xclient;
    const Atom type = native->type == ClientMessage ? message->message_type : None;
    if (type == drop->atoms[BF_XDND_ENTER]) {
        drop->source = (Window)message->data.l[0];
        drop->target = message->window;
        drop->has_files = offers_files(drop, message);
        return false;
    }
    if (type == drop->atoms[BF_XDND_POSITION]) {
        const unsigned long place = (unsigned long)message->data.l[2];
        Window child = None;
        XTranslateCoordinates(drop->display, DefaultRootWindow(drop->display), drop->window,
                              (int)(place >> 16 & 0xFFFFU), (int)(place & 0xFFFFU), &drop->x,
                              &drop->y, &child);
        reply(drop, BF_XDND_STATUS, drop->has_files);
        *event = (BfEvent){.kind = BF_EVENT_DRAG_OVER, .x = drop->x, .y = drop->y};
        return drop->has_files;
    }
    if (type == drop->atoms[BF_XDND_DROP] && drop->has_files) {
        ask_for(drop, BF_XDND_SELECTION, BF_XDND_URI_LIST, (Time)message->data.l[2]);
    } else if (type == drop->atoms[BF_XDND_DROP]) {
        reply(drop, BF_XDND_FINISHED, false);
    }
    // The highlight ends with the drop, whether or not the source ever sends the name.
    *event = (BfEvent){.kind = BF_EVENT_DRAG_LEAVE};
    return type == drop->atoms[BF_XDND_LEAVE] || type == drop->atoms[BF_XDND_DROP];
}
