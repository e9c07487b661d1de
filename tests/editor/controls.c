// What the plugin receives when the editor's controls are worked.
#include "plugin/editor/handles.h"
#include "tests/editor/rig.h"

#include <X11/keysym.h>
#include <math.h>

#define FILE_MS 100.0

static Pane* open_with_file(float scale)
{
    Rig* rig = rig_open(BF_URI_MONO);
    Pane* pane = pane_open(rig, (PaneOptions){.scale = scale});
    bf_response_free(write_filter("room.wav", rig->host->variant, HOST_RATE / 10));
    rig_load(rig, "room.wav");
    return pane;
}

static void drag_handle(Pane* pane, BfWidgetId handle, double from, double to)
{
    const BfBox area = bf_handle_area(handle);
    pointer_drag(pane, area.x + from * area.width, area.y + 20, (to - from) * area.width, 0);
    rig_settle(pane->rig);
}

static const float scales[] = {1, 1.5F, 2};

START_TEST(a_dragged_knob_sets_the_gain_that_is_heard)
{
    Rig* rig = rig_open(BF_URI_MONO);
    Pane* pane = pane_open(rig, (PaneOptions){.scale = scales[_i]});
    ck_assert_int_eq(pane->announced_width, lroundf(BF_EDITOR_WIDTH * scales[_i]));
    ck_assert_int_eq(pane->announced_height, lroundf(BF_EDITOR_HEIGHT * scales[_i]));
    widget_drag(pane, BF_WIDGET_WET, -20);
    ck_assert_float_eq_tol(value_of(pane, BF_PARAM_WET), -11, 0.15F);
    ck_assert(pane->grabs[BF_PARAM_WET] == 1 && pane->releases[BF_PARAM_WET] == 1);
    rig->input_level = 1;
    const float gain = powf(10, value_of(pane, BF_PARAM_WET) / 20);
    rig_until(rig, fabsf(rig->host->heard.levels.output[0] - gain) < 1e-5F);
    rig_close(rig);
}
END_TEST

static const BfWidgetId knobs[] = {
    BF_WIDGET_PREDELAY, BF_WIDGET_START,     BF_WIDGET_LENGTH,        BF_WIDGET_LOWCUT,
    BF_WIDGET_HIGHCUT,  BF_WIDGET_DRY,       BF_WIDGET_WET,           BF_WIDGET_FILTER_LATENCY,
    BF_WIDGET_DECAY,    BF_WIDGET_LOW_SHELF, BF_WIDGET_HIGH_SHELF_HZ,
};

START_TEST(each_knob_takes_drag_fine_drag_wheel_and_reset)
{
    Pane* pane = open_with_file(1);
    const BfWidgetId knob = knobs[_i];
    const BfParameter parameter = bf_widgets[knob].parameter;
    const float initial = bf_parameters[parameter].initial;
    const int inward = parameter == BF_PARAM_LENGTH || parameter == BF_PARAM_HIGHCUT ? -1 : 1;

    if (knob == BF_WIDGET_FILTER_LATENCY) {
        widget_click(pane, BF_WIDGET_SETTINGS);
    }
    widget_drag(pane, knob, 20 * inward);
    const float dragged = value_of(pane, parameter);
    ck_assert_float_ne(dragged, initial);
    widget_hover(pane, knob);
    pointer_wheel(pane, 1);
    const float turned = value_of(pane, parameter);
    ck_assert_float_gt(turned, dragged);
    pointer_wheel(pane, 1);
    const float further = value_of(pane, parameter);
    key_hold(pane, XK_Shift_L, true);
    pointer_wheel(pane, -1);
    ck_assert(value_of(pane, parameter) < further && value_of(pane, parameter) > turned);
    pointer_double_click(pane);
    ck_assert_float_eq(value_of(pane, parameter), initial);

    // Ten times as far with Shift held comes to the same.
    const BfBox box = bf_widgets[knob].box;
    pointer_drag(pane, bf_box_middle_x(box), bf_box_middle_y(box), 100 * inward, -100 * inward);
    key_hold(pane, XK_Shift_L, false);
    ck_assert_float_eq(value_of(pane, parameter), dragged);
    ck_assert_uint_eq(pane->grabs[parameter], pane->releases[parameter]);
    for (BfParameter other = BF_FIRST_INPUT; other < BF_FIRST_OUTPUT; other++) {
        const bool is_softened = other == BF_PARAM_SLOPE &&
                                 (parameter == BF_PARAM_LOWCUT || parameter == BF_PARAM_HIGHCUT);
        ck_assert(other == parameter || is_softened ||
                  value_of(pane, other) == bf_parameters[other].initial);
    }
    rig_close(pane->rig);
}
END_TEST

START_TEST(the_time_handles_trim_the_filter)
{
    Pane* pane = open_with_file(1);
    const BfPicture* picture = &pane->rig->host->heard.picture;
    const float pixel = (float)(FILE_MS / bf_handle_area(BF_WIDGET_START_HANDLE).width);
    drag_handle(pane, BF_WIDGET_LENGTH_HANDLE, 1, 0.75);
    ck_assert_float_eq_tol(value_of(pane, BF_PARAM_LENGTH), 75, pixel);
    const float end = value_of(pane, BF_PARAM_LENGTH);

    drag_handle(pane, BF_WIDGET_START_HANDLE, 0, 0.25);
    const float length = value_of(pane, BF_PARAM_LENGTH);
    ck_assert_float_eq_tol(value_of(pane, BF_PARAM_START), 25, pixel);
    ck_assert_float_eq_tol(value_of(pane, BF_PARAM_START) + length, end, 1e-3F);
    ck_assert_double_eq_tol(picture->playing_length, length * HOST_RATE / 1000.0, 1);
    ck_assert_uint_eq(picture->source_length, HOST_RATE / 10);

    // Neither passes the other, and the right edge keeps all of any file that follows.
    drag_handle(pane, BF_WIDGET_START_HANDLE, 0.25, 1);
    ck_assert(value_of(pane, BF_PARAM_START) < end && value_of(pane, BF_PARAM_LENGTH) > 0);
    drag_handle(pane, BF_WIDGET_LENGTH_HANDLE, 0.76, 1.1);
    ck_assert_float_eq(value_of(pane, BF_PARAM_LENGTH), 0);
    rig_close(pane->rig);
}
END_TEST

START_TEST(a_zoom_spreads_the_first_milliseconds_under_the_handle)
{
    Pane* pane = open_with_file(1);
    const BfBox area = bf_handle_area(BF_WIDGET_START_HANDLE);
    pointer_move(pane, bf_box_middle_x(area), bf_box_middle_y(area));
    pointer_wheel(pane, 5);
    drag_handle(pane, BF_WIDGET_START_HANDLE, 0, 0.5);
    ck_assert_float_eq_tol(value_of(pane, BF_PARAM_START), 2.5F, 0.02F);
    widget_click(pane, BF_WIDGET_ZOOM_OUT);
    drag_handle(pane, BF_WIDGET_START_HANDLE, 0.05, 0.5);
    ck_assert_float_eq_tol(value_of(pane, BF_PARAM_START), 25, 0.2F);
    ck_assert_float_eq(value_of(pane, BF_PARAM_LENGTH), 0);
    rig_close(pane->rig);
}
END_TEST

START_TEST(the_frequency_handles_set_the_cuts)
{
    Pane* pane = open_with_file(1);
    const double decades = log10(HOST_RATE / 2.0 / 10);
    drag_handle(pane, BF_WIDGET_LOWCUT_HANDLE, 0, 1 / decades);
    drag_handle(pane, BF_WIDGET_HIGHCUT_HANDLE, 1, 2 / decades);
    ck_assert_float_eq_tol(value_of(pane, BF_PARAM_LOWCUT), 100, 2);
    ck_assert_float_eq_tol(value_of(pane, BF_PARAM_HIGHCUT), 1000, 20);
    drag_handle(pane, BF_WIDGET_LOWCUT_HANDLE, 1 / decades, -0.05);
    drag_handle(pane, BF_WIDGET_HIGHCUT_HANDLE, 2 / decades, 1.05);
    ck_assert_float_eq(value_of(pane, BF_PARAM_LOWCUT), bf_parameters[BF_PARAM_LOWCUT].initial);
    ck_assert_float_eq(value_of(pane, BF_PARAM_HIGHCUT), bf_parameters[BF_PARAM_HIGHCUT].initial);
    rig_close(pane->rig);
}
END_TEST

START_TEST(switches_segments_and_menus_reach_their_ports)
{
    Pane* pane = open_with_file(1);
    widget_click(pane, BF_WIDGET_NORMALIZE);
    ck_assert_float_eq(value_of(pane, BF_PARAM_NORMALIZE), 0);
    pointer_click(pane, 2, 2);
    widget_click(pane, BF_WIDGET_SETTINGS);
    widget_click(pane, BF_WIDGET_NORMALIZE);
    widget_click(pane, BF_WIDGET_ENABLED);
    widget_click(pane, BF_WIDGET_BACKEND);
    ck_assert_float_eq(value_of(pane, BF_PARAM_NORMALIZE), 1);
    ck_assert_float_eq(value_of(pane, BF_PARAM_ENABLED), 0);
    ck_assert_float_eq(value_of(pane, BF_PARAM_BACKEND), 1);
    widget_hover(pane, BF_WIDGET_PHASE);
    pointer_wheel(pane, 3);
    ck_assert_float_eq(value_of(pane, BF_PARAM_PHASE), 1);

    widget_click(pane, BF_WIDGET_BUFFERED);
    widget_click(pane, BF_WIDGET_BUFFER_FRAMES);
    rig_until(pane->rig, pane_has_popup(pane));
    key_press(pane, XK_Up);
    key_press(pane, XK_Return);
    rig_until(pane->rig, value_of(pane, BF_PARAM_LATENCY) == 2048 && !pane_has_popup(pane));

    // A menu opens upwards, so its last option is next to it.
    const BfBox menu = bf_widgets[BF_WIDGET_FILE_RATE].box;
    widget_click(pane, BF_WIDGET_FILE_RATE);
    pointer_click(pane, bf_box_middle_x(menu), menu.y - 20);
    ck_assert_float_eq(value_of(pane, BF_PARAM_FILE_RATE), 384000);

    // The second half of a double click does not reach the knob under the menu.
    widget_click(pane, BF_WIDGET_RAW_FORMAT);
    widget_hover(pane, BF_WIDGET_PREDELAY);
    pointer_double_click(pane);
    rig_until(pane->rig, !pane_has_popup(pane));
    ck_assert(value_of(pane, BF_PARAM_RAW_FORMAT) > 0 && pane->grabs[BF_PARAM_PREDELAY] == 0);

    // A click elsewhere closes it and does nothing more.
    widget_click(pane, BF_WIDGET_SLOPE);
    widget_click(pane, BF_WIDGET_NORMALIZE);
    rig_until(pane->rig, !pane_has_popup(pane));
    ck_assert(value_of(pane, BF_PARAM_NORMALIZE) == 1 && value_of(pane, BF_PARAM_SLOPE) == 120);
    rig_close(pane->rig);
}
END_TEST

START_TEST(the_layout_menu_has_only_what_fits_the_file)
{
    Rig* rig = rig_open(BF_URI_STEREO);
    write_filters(rig, (const char*[]){"true stereo.wav", NULL});
    Pane* pane = pane_open(rig, (PaneOptions){0});
    rig_load(rig, "true stereo.wav");
    unsigned offered = 0;
    for (int step = 0; step < 8; ++step) {
        widget_hover(pane, BF_WIDGET_LAYOUT);
        pointer_wheel(pane, 1);
        rig_settle(rig);
        ck_assert_str_eq(rig->host->heard.texts[BF_TEXT_ERROR], "");
        offered |= 1U << (unsigned)value_of(pane, BF_PARAM_LAYOUT);
    }
    ck_assert_uint_eq(offered, 1U << BF_LAYOUT_TRUE_STEREO | 1U << BF_LAYOUT_BINAURAL |
                                   1U << BF_LAYOUT_B_FORMAT | 1U << BF_LAYOUT_PARALLEL |
                                   1U << BF_LAYOUT_SPLIT);
    rig_close(rig);
}
END_TEST

START_TEST(every_input_port_has_a_control)
{
    for (BfParameter parameter = BF_FIRST_INPUT; parameter < BF_FIRST_OUTPUT; parameter++) {
        bool has_control = parameter == BF_PARAM_FREEWHEEL || parameter == BF_PARAM_BUILT_IN;
        for (BfWidgetId widget = 0; widget < BF_FIRST_HANDLE; widget++) {
            has_control |= bf_widgets[widget].parameter == parameter;
        }
        ck_assert_msg(has_control, "%s has no control", bf_parameters[parameter].symbol);
    }
}
END_TEST

void add_control_tests(TCase* tests)
{
    tcase_add_loop_test(tests, a_dragged_knob_sets_the_gain_that_is_heard, 0,
                        sizeof scales / sizeof *scales);
    tcase_add_loop_test(tests, each_knob_takes_drag_fine_drag_wheel_and_reset, 0,
                        sizeof knobs / sizeof *knobs);
    tcase_add_test(tests, the_time_handles_trim_the_filter);
    tcase_add_test(tests, a_zoom_spreads_the_first_milliseconds_under_the_handle);
    tcase_add_test(tests, the_frequency_handles_set_the_cuts);
    tcase_add_test(tests, switches_segments_and_menus_reach_their_ports);
    tcase_add_test(tests, the_layout_menu_has_only_what_fits_the_file);
    tcase_add_test(tests, every_input_port_has_a_control);
}
