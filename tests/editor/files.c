// Each way to load a filter from the editor.
#include "picture/text.h"
#include "tests/editor/rig.h"

#include <X11/Xatom.h>
#include <X11/keysym.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

START_TEST(the_browser_goes_from_home_to_a_file)
{
    Rig* rig = rig_open(BF_URI_STEREO);
    Path home = path_of("");
    *strrchr(home.text, '/') = '\0';
    setenv("HOME", home.text, 1);
    ck_assert_int_eq(mkdir("rooms", 0700), 0);
    write_filters(rig, (const char*[]){"a.wav", "rooms/Hall 10.wav", "rooms/.hidden.wav", NULL});
    write_text("rooms/a picture.JPG", "");
    BfResponse* response = write_filter("rooms/hall 9.wav", rig->host->variant, 300);

    Pane* pane = pane_open(rig, (PaneOptions){0});
    widget_click(pane, BF_WIDGET_OPEN);
    browser_await_rows(pane);
    // A double click enters the folder, and takes nothing in it.
    pointer_move(pane, BROWSER_ROW.x + 100, bf_box_middle_y(BROWSER_ROW));
    pointer_double_click(pane);
    // The folder's icon gives way to a file's.
    rig_until(rig, !pane_count_color(pane, (BfBox){BROWSER_ROW.x, BROWSER_ROW.y, 24, 24},
                                     BF_COLOR_LABEL));
    browser_await_rows(pane);
    pointer_move(pane, BROWSER_ROW.x + 200, bf_box_middle_y(BROWSER_ROW));
    pointer_double_click(pane);
    rig_until(rig, rig_plays(rig, "rooms/hall 9.wav") && !pane_has_popup(pane));
    rig_settle(rig);
    host_reactivate(rig->host);
    assert_plays(rig->host, response);
    bf_response_free(response);
    rig_close(rig);
}
END_TEST

START_TEST(the_browser_leads_to_the_hosts_dialog_where_there_is_one)
{
    Rig* rig = rig_open(BF_URI_MONO);
    write_filters(rig, (const char*[]){"a.wav", "b.wav", NULL});
    Pane* pane = pane_open(rig, (PaneOptions){.request = (RequestKind)_i});
    rig_load(rig, "a.wav");
    browser_open(pane, BF_WIDGET_OPEN);
    pointer_click(pane, 360, 78);
    rig_settle(rig);
    ck_assert_uint_eq(pane->requests, _i >= REQUEST_REFUSED);
    ck_assert(pane_has_popup(pane) == (_i != REQUEST_GRANTED));
    if (_i == REQUEST_GRANTED) {
        rig_load(rig, "b.wav");
        widget_click(pane, BF_WIDGET_UNDO);
        rig_until(rig, rig_plays(rig, "a.wav"));
    }
    rig_close(rig);
}
END_TEST

START_TEST(a_long_folder_scrolls_by_wheel_bar_and_key)
{
    Rig* rig = rig_open(BF_URI_MONO);
    write_filters(rig, (const char*[]){"0", "zz", NULL});
    for (int number = 1; number < 300; number++) {
        ck_assert_int_eq(link("0", bf_label("%d", number).text), 0);
    }
    Pane* pane = pane_open(rig, (PaneOptions){0});
    rig_load(rig, "0");
    browser_open(pane, BF_WIDGET_NAME);
    browser_click_row(pane, 0);
    pointer_wheel(pane, -4);
    browser_click_row(pane, 1);
    rig_until(rig, rig_plays(rig, "13"));
    key_press(pane, XK_Page_Down);
    rig_until(rig, rig_plays(rig, "31"));
    pointer_drag(pane, 440, 200, 0, 400);
    browser_click_row(pane, 16);
    rig_until(rig, rig_plays(rig, "299"));
    key_press(pane, XK_z);
    key_press(pane, XK_Return);
    rig_until(rig, rig_plays(rig, "zz") && !pane_has_popup(pane));
    rig_close(rig);
}
END_TEST

START_TEST(steps_go_round_the_folder_and_past_a_broken_file)
{
    Rig* rig = rig_open(BF_URI_MONO);
    write_filters(rig, (const char*[]){"cab 1.wav", "Cab 2.wav", "cab 10.wav", NULL});
    write_text("cab 3.wav", "RIFF, but no more");
    write_text("cab 1b.pdf", "");
    ck_assert(mkdir("project", 0700) == 0 && symlink("../cab 1.wav", "project/link.wav") == 0);
    Pane* pane = pane_open(rig, (PaneOptions){0});
    rig_load(rig, "project/link.wav");

    widget_click(pane, BF_WIDGET_NEXT);
    rig_until(rig, rig_plays(rig, "Cab 2.wav"));
    widget_click(pane, BF_WIDGET_NEXT);
    rig_until(rig, pane_count_color(pane, BF_BOX_FOOTER, BF_COLOR_ERROR) > 100);
    assert_mentions(rig->host->heard.texts[BF_TEXT_ERROR], "cab 3.wav");
    widget_click(pane, BF_WIDGET_NEXT);
    rig_until(rig, rig_plays(rig, "cab 10.wav"));
    rig_until(rig, pane_count_color(pane, BF_BOX_FOOTER, BF_COLOR_ERROR) == 0);
    widget_click(pane, BF_WIDGET_NEXT);
    rig_until(rig, rig_plays(rig, "cab 1.wav"));
    widget_click(pane, BF_WIDGET_PREVIOUS);
    rig_until(rig, rig_plays(rig, "cab 10.wav"));
    widget_hover(pane, BF_WIDGET_NAME);
    pointer_wheel(pane, 2);
    rig_until(rig, rig_plays(rig, "Cab 2.wav"));
    widget_click(pane, BF_WIDGET_CLEAR);
    rig_until(rig, !rig->host->heard.texts[BF_TEXT_IR][0]);
    rig_close(rig);
}
END_TEST

static Atom atom_of(const Rig* rig, const char* name)
{
    return XInternAtom(rig->display, name, False);
}

static Window proxy_of(const Rig* rig, Window window)
{
    Atom type = None;
    int format = 0;
    unsigned long count = 0;
    unsigned long left = 0;
    unsigned char* words = NULL;
    XGetWindowProperty(rig->display, window, atom_of(rig, "XdndProxy"), 0, 1, False, XA_WINDOW,
                       &type, &format, &count, &left, &words);
    Window proxy = None;
    if (words) {
        memcpy(&proxy, words, sizeof proxy);
        XFree(words);
    }
    return proxy;
}

// As a file manager does: it finds the host's window, and talks to that window's proxy.
static void tell(const Pane* pane, Window source, const char* type, Atom offer)
{
    XEvent event = {.xclient = {.type = ClientMessage,
                                .window = pane->frame,
                                .message_type = atom_of(pane->rig, type),
                                .format = 32,
                                .data.l = {(long)source, offer ? 5L << 24 : 0, (long)offer}}};
    XSendEvent(pane->rig->display, proxy_of(pane->rig, pane->frame), False, 0, &event);
}

static XEvent await_message(Rig* rig)
{
    XEvent event;
    rig_until(rig, XCheckTypedEvent(rig->display, ClientMessage, &event));
    return event;
}

// True if the editor took it.
static bool drop(Pane* pane, const char* type, const char* list, BfBox place)
{
    Rig* rig = pane->rig;
    Display* display = rig->display;
    const Window source =
        XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 1, 1, 0, 0, 0);
    XSetSelectionOwner(display, atom_of(rig, "XdndSelection"), source, CurrentTime);
    rig_until(rig, proxy_of(rig, pane->frame) == pane->window);
    tell(pane, source, "XdndEnter", atom_of(rig, type));
    tell(pane, source, "XdndPosition",
         (Atom)bf_box_middle_x(place) << 16 | (Atom)bf_box_middle_y(place));
    XEvent answer = await_message(rig);
    ck_assert(answer.xclient.message_type == atom_of(rig, "XdndStatus") &&
              (Window)answer.xclient.data.l[0] == pane->frame);
    tell(pane, source, "XdndDrop", None);
    if (answer.xclient.data.l[1] & 1) {
        ck_assert(selection_answer(rig, type, list));
    }
    answer = await_message(rig);
    ck_assert(answer.xclient.message_type == atom_of(rig, "XdndFinished"));
    XDestroyWindow(display, source);
    return answer.xclient.data.l[1] & 1;
}

START_TEST(a_dropped_file_loads)
{
    Rig* rig = rig_open(BF_URI_MONO);
    write_filters(rig, (const char*[]){"é 100%.wav", "plain.wav", NULL});
    Pane* pane = pane_open(rig, (PaneOptions){0});
    char list[2 * BF_TEXT_SIZE];
    snprintf(list, sizeof list, "# two\r\nfile://%s\r\nfile:///other\r\n",
             path_of("%C3%A9%20100%25.wav").text);
    ck_assert(drop(pane, "text/uri-list", list, BF_BOX_IMPULSE));
    rig_until(rig, rig_plays(rig, "é 100%.wav"));

    ck_assert(!drop(pane, "image/png", "", BF_BOX_IMPULSE));
    ck_assert(!drop(pane, "text/uri-list", "file:///cut%00short", BF_BOX_IMPULSE));
    ck_assert(!drop(pane, "text/uri-list", "trash:///plain.wav", BF_BOX_IMPULSE));
    rig_until(rig, pane_count_color(pane, BF_BOX_FOOTER, BF_COLOR_ERROR) > 100);
    snprintf(list, sizeof list, "file:%s", path_of("plain.wav").text);
    ck_assert(drop(pane, "text/uri-list", list, BF_BOX_IMPULSE));
    rig_until(rig, rig_plays(rig, "plain.wav"));

    ck_assert(drop(pane, "text/uri-list", list, BF_BOX_SECOND));
    rig_until(rig, rig_has_second(rig, "plain.wav"));

    // The host's window is left as it was found.
    const Window frame = pane->frame;
    pane->frame = None;
    pane_close(pane);
    int count = 0;
    ck_assert_ptr_null(XListProperties(rig->display, frame, &count));
    rig_close(rig);
}
END_TEST

void add_file_tests(TCase* tests)
{
    tcase_add_test(tests, the_browser_goes_from_home_to_a_file);
    tcase_add_loop_test(tests, the_browser_leads_to_the_hosts_dialog_where_there_is_one, 0,
                        REQUEST_GRANTED + 1);
    tcase_add_test(tests, a_long_folder_scrolls_by_wheel_bar_and_key);
    tcase_add_test(tests, steps_go_round_the_folder_and_past_a_broken_file);
    tcase_add_test(tests, a_dropped_file_loads);
}
