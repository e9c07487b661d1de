// Opening, closing, and hosts that are unkind about either.
#include "plugin/editor/layout.h"
#include "tests/editor/rig.h"

#include <X11/extensions/XTest.h>

#include <dirent.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static unsigned count_open_files(void)
{
    DIR* directory = opendir("/proc/self/fd");
    ck_assert_ptr_nonnull(directory);
    unsigned count = 0;
    while (readdir(directory)) {
        count++;
    }
    closedir(directory);
    return count;
}

static bool shows_waveform(const Pane* pane)
{
    return pane_count_color(pane, (BfBox){100, 110, 40, 80}, BF_COLOR_ACCENT) > 100;
}

START_TEST(a_hundred_editors_open_and_close)
{
    Rig* rig = rig_open(BF_URI_STEREO);
    bf_response_free(write_filter("room.wav", rig->host->variant, 2000));
    rig_load(rig, "room.wav");
    const unsigned files = count_open_files();
    for (int cycle = 0; cycle < 100; cycle++) {
        Pane* pane = pane_open(rig, (PaneOptions){0});
        ck_assert_ptr_nonnull(pane);
        // Some close with a picture drawn and a folder still being read.
        if (cycle % 10 == 0) {
            rig_until(rig, shows_waveform(pane));
            widget_click(pane, BF_WIDGET_NAME);
        }
        pane_close(pane);
    }
    rig_until(rig, count_open_files() == files);
    rig_close(rig);
}
END_TEST

START_TEST(two_editors_follow_each_other_and_close_apart)
{
    Rig* rig = rig_open(BF_URI_MONO_TO_STEREO);
    bf_response_free(write_filter("room.wav", rig->host->variant, 2000));
    Pane* first = pane_open(rig, (PaneOptions){0});
    rig_load(rig, "room.wav");
    Pane* second = pane_open(rig, (PaneOptions){0});
    rig_until(rig, shows_waveform(first) && shows_waveform(second));

    const uint64_t before = pane_hash(first, BF_BOX_TONE);
    widget_drag(second, BF_WIDGET_LOW_SHELF, 40);
    pointer_move(second, 1, 1);
    rig_until(rig, pane_hash(first, BF_BOX_TONE) != before &&
                       pane_hash(first, BF_BOX_TONE) == pane_hash(second, BF_BOX_TONE));
    pane_close(first);
    widget_hover(second, BF_WIDGET_LOW_SHELF);
    pointer_double_click(second);
    pointer_move(second, 1, 1);
    rig_until(rig, pane_hash(second, BF_BOX_TONE) == before);
    rig_close(rig);
}
END_TEST

START_TEST(no_display_is_an_error)
{
    Rig* rig = rig_open(BF_URI_MONO);
    if (_i == 0) {
        unsetenv("DISPLAY");
    } else {
        setenv("DISPLAY", "nonsense", 1);
    }
    ck_assert_ptr_null(pane_open(rig, (PaneOptions){0}));
    assert_mentions(rig->host->log, "cannot open the X11 display");
    rig_close(rig);
}
END_TEST

START_TEST(missing_features_are_an_error)
{
    Rig* rig = rig_open(BF_URI_MONO);
    ck_assert_ptr_nonnull(pane_open(rig, (PaneOptions){0}));
    LV2UI_Widget widget = NULL;
    ck_assert_ptr_null(
        rig->descriptor->instantiate(rig->descriptor, BF_URI_MONO, "", NULL, NULL, &widget, NULL));
    rig_close(rig);
}
END_TEST

// Xlib's own error handler, which this process keeps, exits at the first error.
START_TEST(the_host_may_destroy_the_window_first)
{
    Rig* rig = rig_open(BF_URI_MONO);
    Pane* pane = pane_open(rig, (PaneOptions){0});
    widget_hover(pane, BF_WIDGET_WET);
    XTestFakeButtonEvent(rig->display, Button1, True, 0);
    rig_turn(rig);
    XDestroyWindow(rig->display, pane->frame);
    XTestFakeButtonEvent(rig->display, Button1, False, 0);
    pane->frame = None;
    rig_until(rig, pane->is_closed);
    pane_close(pane);
    ck_assert(pane->grabs[BF_PARAM_WET] == 1 && pane->releases[BF_PARAM_WET] == 1);
    rig_close(rig);
}
END_TEST

static int host_error_handler(Display* display, XErrorEvent* event)
{
    (void)display;
    ck_abort_msg("X error %d reached the host", event->error_code);
    return 0;
}

START_TEST(nothing_process_wide_changes)
{
    Rig* rig = rig_open(BF_URI_MONO);
    setenv("LC_ALL", "C.UTF-8", 1);
    XSetErrorHandler(host_error_handler);
    struct sigaction before[SIGSYS];
    for (int number = 1; number < SIGSYS; number++) {
        sigaction(number, NULL, &before[number]);
    }
    Pane* pane = pane_open(rig, (PaneOptions){0});
    widget_drag(pane, BF_WIDGET_WET, 10);
    ck_assert(XSetErrorHandler(NULL) == host_error_handler);
    ck_assert_str_eq(setlocale(LC_ALL, NULL), "C");
    for (int number = 1; number < SIGSYS; number++) {
        struct sigaction after;
        ck_assert(sigaction(number, NULL, &after) != 0 ||
                  after.sa_handler == before[number].sa_handler);
    }
    rig_close(rig);
}
END_TEST

START_TEST(with_no_parent_it_shows_a_window_of_its_own)
{
    Rig* rig = rig_open(BF_URI_MONO);
    Pane* pane = pane_open(rig, (PaneOptions){.has_no_parent = true});
    const LV2UI_Show_Interface* window = rig->descriptor->extension_data(LV2_UI__showInterface);
    XWindowAttributes facts;
    ck_assert_int_eq(window->show(pane->handle), 0);
    rig_until(rig, XGetWindowAttributes(rig->display, pane->window, &facts) &&
                       facts.map_state == IsViewable);
    widget_click(pane, BF_WIDGET_MATCH);
    ck_assert_float_eq(rig->host->controls[BF_PARAM_MATCH], 1);

    XEvent request = {.xclient = {.type = ClientMessage,
                                  .window = pane->window,
                                  .message_type = XInternAtom(rig->display, "WM_PROTOCOLS", False),
                                  .format = 32}};
    request.xclient.data.l[0] = (long)XInternAtom(rig->display, "WM_DELETE_WINDOW", False);
    XSendEvent(rig->display, pane->window, False, 0, &request);
    rig_until(rig, pane->is_closed);
    ck_assert_int_eq(window->hide(pane->handle), 0);
    rig_until(rig, XGetWindowAttributes(rig->display, pane->window, &facts) &&
                       facts.map_state == IsUnmapped);
    rig_close(rig);
}
END_TEST

START_TEST(the_scale_may_change_while_it_is_open)
{
    Rig* rig = rig_open(BF_URI_MONO);
    Host* host = rig->host;
    Pane* pane = pane_open(rig, (PaneOptions){0});
    const float scale = 2;
    const LV2_Options_Option options[] = {
        {LV2_OPTIONS_INSTANCE, 0, host->map.map(host, LV2_UI__scaleFactor), sizeof scale,
         host->protocol.forge.Float, &scale},
        {0},
    };
    const LV2_Options_Interface* settings = rig->descriptor->extension_data(LV2_OPTIONS__interface);
    ck_assert_uint_eq(settings->set(pane->handle, options), LV2_OPTIONS_SUCCESS);
    ck_assert_int_eq(pane->announced_width, 2 * BF_EDITOR_WIDTH);
    widget_click(pane, BF_WIDGET_MATCH);
    ck_assert_float_eq(host->controls[BF_PARAM_MATCH], 1);
    rig_until(rig, pane_count_color(pane, bf_widgets[BF_WIDGET_MATCH].box, BF_COLOR_ACCENT) > 200);
    rig_close(rig);
}
END_TEST

START_TEST(it_fills_the_size_that_the_host_gives_it)
{
    Rig* rig = rig_open(BF_URI_MONO);
    Pane* pane = pane_open(rig, (PaneOptions){0});
    if (_i == 0) {
        pane->scale = 1.25;
        XResizeWindow(rig->display, pane->frame, 1200, 900);
        XResizeWindow(rig->display, pane->window, 1200, 900);
    } else { // as GTK 3 does on a scaled desktop
        pane->scale = 2;
        XResizeWindow(rig->display, pane->frame, 2 * BF_EDITOR_WIDTH, 2 * BF_EDITOR_HEIGHT);
    }
    XWindowAttributes facts;
    rig_until(rig, XGetWindowAttributes(rig->display, pane->window, &facts) &&
                       facts.width == BF_EDITOR_WIDTH * pane->scale);
    widget_click(pane, BF_WIDGET_MATCH);
    ck_assert_float_eq(rig->host->controls[BF_PARAM_MATCH], 1);
    rig_until(rig,
              pane_count_color(pane, bf_widgets[BF_WIDGET_ENABLED].box, BF_COLOR_ACCENT) > 300);
    rig_close(rig);
}
END_TEST

void add_life_tests(TCase* tests)
{
    tcase_add_test(tests, a_hundred_editors_open_and_close);
    tcase_add_test(tests, two_editors_follow_each_other_and_close_apart);
    tcase_add_loop_test(tests, no_display_is_an_error, 0, 2);
    tcase_add_test(tests, missing_features_are_an_error);
    tcase_add_test(tests, the_host_may_destroy_the_window_first);
    tcase_add_test(tests, nothing_process_wide_changes);
    tcase_add_test(tests, with_no_parent_it_shows_a_window_of_its_own);
    tcase_add_test(tests, the_scale_may_change_while_it_is_open);
    tcase_add_loop_test(tests, it_fills_the_size_that_the_host_gives_it, 0, 2);
}
