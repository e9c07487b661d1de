// Typed values, the wheel's steps, undo and redo, and A/B.
#include "plugin/editor/values.h"
#include "tests/editor/rig.h"

#include <X11/keysym.h>
#include <math.h>

static const struct {
    const char* text;
    BfParameter parameter;
    float value; // NaN if it must be refused
} typed[] = {
    {"-6", BF_PARAM_WET, -6},
    {" +3,5 dB ", BF_PARAM_WET, 3.5F},
    {"OFF", BF_PARAM_DRY, -80},
    {"1.5k", BF_PARAM_HIGHCUT, 1500},
    {"12 kHz", BF_PARAM_HIGHCUT, 12000},
    {"0", BF_PARAM_HIGHCUT, 24000},
    {"0", BF_PARAM_LOWCUT, 10},
    {"0,250 s", BF_PARAM_LENGTH, 250},
    {"all", BF_PARAM_LENGTH, 0},
    {"l30", BF_PARAM_PAN, -30},
    {"30 R", BF_PARAM_PAN, 30},
    {"150%", BF_PARAM_DECAY, 150},
    {"-.25", BF_PARAM_SECOND_DELAY, -0.25F},
    {"at the peak", BF_PARAM_FILTER_LATENCY, -1},
    {"1,500", BF_PARAM_HIGHCUT, NAN},
    {"1,000.5", BF_PARAM_HIGHCUT, NAN},
    {"25", BF_PARAM_WET, NAN},
    {"6 Hz", BF_PARAM_WET, NAN},
    {"1e1", BF_PARAM_WET, NAN},
    {"nan", BF_PARAM_WET, NAN},
    {"1-2", BF_PARAM_WET, NAN},
    {"l30", BF_PARAM_BLEND, NAN},
    {"ms", BF_PARAM_START, NAN},
};

START_TEST(a_typed_value_is_read_or_refused_by_name)
{
    for (size_t index = 0; index < sizeof typed / sizeof *typed; index++) {
        float value = NAN;
        BfLabel reason = {""};
        if (bf_read_typed(typed[index].parameter, typed[index].text, &value, &reason)) {
            ck_assert_msg(value == typed[index].value, "%s gave %g", typed[index].text, value);
        } else {
            ck_assert_msg(isnan(typed[index].value), "%s: %s", typed[index].text, reason.text);
            assert_mentions(reason.text, bf_parameters[typed[index].parameter].name);
        }
    }
}
END_TEST

static Window focus_of(const Rig* rig)
{
    Window focus = None;
    int reverts_to = 0;
    XGetInputFocus(rig->display, &focus, &reverts_to);
    return focus;
}

START_TEST(a_typed_value_is_heard_and_the_host_gets_its_keys_back)
{
    Rig* rig = rig_open(BF_URI_MONO);
    Pane* pane = pane_open(rig, (PaneOptions){0});
    // As GTK does, the host keeps the focus in a window beside the editor.
    const Window toolkit = XCreateSimpleWindow(rig->display, pane->frame, -1, -1, 1, 1, 0, 0, 0);
    XMapWindow(rig->display, toolkit);
    XSetInputFocus(rig->display, toolkit, RevertToPointerRoot, CurrentTime);
    widget_type(pane, BF_WIDGET_WET, "-12.25");
    ck_assert_float_eq(value_of(pane, BF_PARAM_WET), -12.25F);
    ck_assert(!pane_has_popup(pane) && focus_of(rig) == toolkit);
    rig->input_level = 1;
    rig_until(rig, fabsf(rig->host->heard.levels.output[0] - powf(10, -12.25F / 20)) < 1e-5F);

    // One that is refused stays, to be put right.
    widget_type(pane, BF_WIDGET_WET, "99");
    rig_until(rig, pane_count_color(pane, BF_BOX_FOOTER, BF_COLOR_ERROR) > 50);
    ck_assert_float_eq(value_of(pane, BF_PARAM_WET), -12.25F);
    key_press(pane, XK_BackSpace);
    key_press(pane, XK_Return);
    ck_assert_float_eq(value_of(pane, BF_PARAM_WET), 9);
    widget_type(pane, BF_WIDGET_WET, "x");
    key_press(pane, XK_Escape);
    ck_assert(value_of(pane, BF_PARAM_WET) == 9 && focus_of(rig) == toolkit);
    ck_assert_uint_eq(pane->grabs[BF_PARAM_WET], pane->releases[BF_PARAM_WET]);
    rig_close(rig);
}
END_TEST

static const struct {
    BfWidgetId widget;
    float from;
    int notches;
    float to;
} turns[] = {
    {BF_WIDGET_WET, -3.4F, 1, -3},        {BF_WIDGET_WET, -3.4F, -2, -5},
    {BF_WIDGET_LOWCUT, 83.7F, 1, 85},     {BF_WIDGET_LOWCUT, 83.7F, 5, 110},
    {BF_WIDGET_LOWCUT, 1000, -1, 950},    {BF_WIDGET_HIGHCUT, 24000, -1, 22000},
    {BF_WIDGET_HIGHCUT, 22000, 1, 24000}, {BF_WIDGET_PREDELAY, 0, 3, 3},
    {BF_WIDGET_PREDELAY, 17.6F, 4, 22},   {BF_WIDGET_LENGTH, 0, -2, 90},
    {BF_WIDGET_LENGTH, 95, 1, 0},         {BF_WIDGET_START, 0.3F, 1, 0.4F},
    {BF_WIDGET_DECAY, 87, 2, 95},         {BF_WIDGET_DECAY, 12, -3, 10},
};

START_TEST(the_wheel_lands_on_round_numbers)
{
    Rig* rig = rig_open(BF_URI_MONO);
    Pane* pane = pane_open(rig, (PaneOptions){0});
    bf_response_free(write_filter("room.wav", rig->host->variant, HOST_RATE / 10));
    rig_load(rig, "room.wav");
    for (size_t index = 0; index < sizeof turns / sizeof *turns; index++) {
        const BfParameter parameter = bf_widgets[turns[index].widget].parameter;
        rig->host->controls[parameter] = turns[index].from;
        widget_hover(pane, turns[index].widget);
        pointer_wheel(pane, turns[index].notches);
        ck_assert_float_eq(value_of(pane, parameter), turns[index].to);
        rig->host->controls[parameter] = bf_parameters[parameter].initial;
    }
    rig_close(rig);
}
END_TEST

START_TEST(undo_takes_back_one_gesture_and_leaves_the_hosts_changes)
{
    Rig* rig = rig_open(BF_URI_MONO);
    Pane* pane = pane_open(rig, (PaneOptions){0});
    write_filters(rig, (const char*[]){"a.wav", NULL});
    rig_load(rig, "a.wav");
    widget_drag(pane, BF_WIDGET_LOWCUT, 60);
    const float dragged = value_of(pane, BF_PARAM_LOWCUT);
    widget_hover(pane, BF_WIDGET_WET);
    pointer_wheel(pane, -3);
    widget_type(pane, BF_WIDGET_WET, "5");
    widget_click(pane, BF_WIDGET_CLEAR);
    rig_until(rig, !rig->host->heard.texts[BF_TEXT_IR][0]);
    rig->host->controls[BF_PARAM_DRY] = -7;

    widget_click(pane, BF_WIDGET_UNDO);
    rig_until(rig, rig_plays(rig, "a.wav"));
    ck_assert_float_eq(value_of(pane, BF_PARAM_WET), 5);
    widget_click(pane, BF_WIDGET_UNDO);
    ck_assert_float_eq(value_of(pane, BF_PARAM_WET), -3);
    widget_click(pane, BF_WIDGET_UNDO);
    ck_assert(value_of(pane, BF_PARAM_WET) == 0 && value_of(pane, BF_PARAM_LOWCUT) == dragged);
    widget_click(pane, BF_WIDGET_UNDO);
    widget_click(pane, BF_WIDGET_UNDO);
    ck_assert(value_of(pane, BF_PARAM_LOWCUT) == 10 && value_of(pane, BF_PARAM_DRY) == -7);

    // A new edit drops what could have been redone.
    widget_click(pane, BF_WIDGET_REDO);
    ck_assert_float_eq(value_of(pane, BF_PARAM_LOWCUT), dragged);
    widget_click(pane, BF_WIDGET_REVERSE);
    widget_click(pane, BF_WIDGET_REDO);
    ck_assert(value_of(pane, BF_PARAM_WET) == 0 && value_of(pane, BF_PARAM_REVERSE) == 1);
    rig_close(rig);
}
END_TEST

START_TEST(the_oldest_edits_give_way)
{
    Rig* rig = rig_open(BF_URI_MONO);
    Pane* pane = pane_open(rig, (PaneOptions){0});
    widget_type(pane, BF_WIDGET_WET, "5");
    const BfWidgetId buttons[] = {BF_WIDGET_TRIM_ONSET, BF_WIDGET_UNDO};
    for (unsigned button = 0; button < 2; button++) {
        widget_hover(pane, buttons[button]);
        for (unsigned pair = 0; pair < BF_MAX_EDITS / 2 + button; pair++) {
            pointer_double_click(pane);
        }
    }
    ck_assert(value_of(pane, BF_PARAM_WET) == 5 && value_of(pane, BF_PARAM_TRIM_ONSET) == 0);
    ck_assert_uint_eq(pane->grabs[BF_PARAM_TRIM_ONSET], 2 * BF_MAX_EDITS);
    rig_close(rig);
}
END_TEST

START_TEST(a_and_b_each_keep_their_files_settings_and_history)
{
    Rig* rig = rig_open(BF_URI_MONO);
    Pane* pane = pane_open(rig, (PaneOptions){0});
    write_filters(rig, (const char*[]){"a.wav", "b.wav", NULL});
    rig_load(rig, "a.wav");
    widget_type(pane, BF_WIDGET_WET, "-4");
    widget_click(pane, BF_WIDGET_SIDE_B);
    ck_assert_float_eq(value_of(pane, BF_PARAM_WET), -4);
    widget_click(pane, BF_WIDGET_NEXT);
    rig_until(rig, rig_plays(rig, "b.wav"));
    widget_type(pane, BF_WIDGET_WET, "2");
    widget_click(pane, BF_WIDGET_ENABLED);

    widget_click(pane, BF_WIDGET_SIDE_A);
    rig_until(rig, rig_plays(rig, "a.wav"));
    ck_assert(value_of(pane, BF_PARAM_WET) == -4 && value_of(pane, BF_PARAM_ENABLED) == 0);
    widget_click(pane, BF_WIDGET_UNDO);
    ck_assert_float_eq(value_of(pane, BF_PARAM_WET), 0);
    widget_click(pane, BF_WIDGET_SIDE_B);
    rig_until(rig, rig_plays(rig, "b.wav"));
    ck_assert_float_eq(value_of(pane, BF_PARAM_WET), 2);
    widget_click(pane, BF_WIDGET_COPY_SIDE);
    widget_click(pane, BF_WIDGET_SIDE_A);
    rig_settle(rig);
    ck_assert(rig_plays(rig, "b.wav") && value_of(pane, BF_PARAM_WET) == 2);
    rig_close(rig);
}
END_TEST

void add_edit_tests(TCase* tests)
{
    tcase_add_test(tests, a_typed_value_is_read_or_refused_by_name);
    tcase_add_test(tests, a_typed_value_is_heard_and_the_host_gets_its_keys_back);
    tcase_add_test(tests, the_wheel_lands_on_round_numbers);
    tcase_add_test(tests, undo_takes_back_one_gesture_and_leaves_the_hosts_changes);
    tcase_add_test(tests, the_oldest_edits_give_way);
    tcase_add_test(tests, a_and_b_each_keep_their_files_settings_and_history);
}
