#include "plugin/editor/keys.h"

#include "plugin/editor/event.h"

#include <X11/Xutil.h>
#include <X11/keysym.h>

#define UNICODE_SYMBOLS 0x1000000UL

int bf_key_of(XKeyEvent* event)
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

bool bf_focus_is_ours(const BfFocus* focus)
{
    Window owner = None;
    int reverts_to = 0;
    XGetInputFocus(focus->display, &owner, &reverts_to);
    return owner == focus->window;
}

void bf_focus_borrow(BfFocus* focus)
{
    if (!bf_focus_is_ours(focus)) {
        XGetInputFocus(focus->display, &focus->lender, &focus->lender_reverts_to);
        XSetInputFocus(focus->display, focus->window, RevertToParent, CurrentTime);
    }
}

void bf_focus_return(const BfFocus* focus)
{
    if (bf_focus_is_ours(focus)) {
        XSetInputFocus(focus->display, focus->lender, focus->lender_reverts_to, CurrentTime);
    }
}
