#include "plugin/editor/drop.h"

#include <X11/Xatom.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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
        [BF_XDND_WM_STATE] = "WM_STATE",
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

// Where the path begins in "file:/path" or "file://host/path"; null for any other kind of address.
static const char* local_path(const char* uri)
{
    if (strncmp(uri, "file:/", 6) != 0) {
        return NULL;
    }
    if (uri[6] != '/') {
        return uri + 5;
    }
    const char* host = uri + 7;
    const size_t length = strcspn(host, "/\r\n");
    char own[HOST_NAME_MAX + 1] = "";
    gethostname(own, sizeof own - 1);
    const bool is_here = length == 0 || strncmp(host, "localhost/", length + 1) == 0 ||
                         (length == strlen(own) && strncmp(host, own, length) == 0);
    return is_here && host[length] == '/' ? host + length : NULL;
}

static bool read_first_path(const char* list, char path[PATH_MAX])
{
    while (*list == '#') {
        list += strcspn(list, "\r\n");
        list += strspn(list, "\r\n");
    }
    const char* rest = local_path(list);
    for (size_t length = 0; rest && length < PATH_MAX; length++) {
        if (*rest == '\0' || *rest == '\r' || *rest == '\n') {
            path[length] = '\0';
            return strlen(path) == length;
        }
        if (*rest == '%' && isxdigit((unsigned char)rest[1]) && isxdigit((unsigned char)rest[2])) {
            path[length] = (char)strtol((const char[]){rest[1], rest[2], '\0'}, NULL, 16);
            rest += 3;
        } else {
            path[length] = *rest++;
        }
    }
    return false;
}

static BfEvent receive(BfDrop* drop)
{
    unsigned long count = 0;
    char* list = get_property(drop, drop->window, BF_XDND_SELECTION, 8, &count);
    const bool has_path = list && read_first_path(list, drop->path);
    if (list) {
        XFree(list);
    }
    XDeleteProperty(drop->display, drop->window, drop->atoms[BF_XDND_SELECTION]);
    reply(drop, BF_XDND_FINISHED, has_path);
    drop->has_files = false;
    return (BfEvent){
        .kind = BF_EVENT_DROP, .x = drop->x, .y = drop->y, .path = has_path ? drop->path : NULL};
}

bool bf_drop_translate(BfDrop* drop, const XEvent* native, BfEvent* event)
{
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
        XConvertSelection(drop->display, drop->atoms[BF_XDND_SELECTION],
                          drop->atoms[BF_XDND_URI_LIST], drop->atoms[BF_XDND_SELECTION],
                          drop->window, (Time)message->data.l[2]);
    } else if (type == drop->atoms[BF_XDND_DROP]) {
        reply(drop, BF_XDND_FINISHED, false);
    }
    // The highlight ends with the drop, whether or not the source ever sends the name.
    *event = (BfEvent){.kind = BF_EVENT_DRAG_LEAVE};
    return type == drop->atoms[BF_XDND_LEAVE] || type == drop->atoms[BF_XDND_DROP];
}
