// Auditioning, and what a choice brings with it: its gain, a second file, a set, a lost file.
#include "tests/editor/rig.h"

#include <X11/keysym.h>

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// About 25 dB too loud.
static const char loud_room[] = "/design/room 1000:400 size=20 gain=25\n";

static void await_offer(Pane* pane)
{
    rig_until(pane->rig,
              pane_count_color(pane, bf_widgets[BF_WIDGET_OFFER].box, BF_COLOR_ACCENT) > 1000);
}

static void assert_plays_file(Rig* rig, const char* name, Loading request)
{
    rig_settle(rig);
    host_reactivate(rig->host);
    BfLoaded* loaded = load_for(rig->host, name, request);
    assert_plays(rig->host, loaded->response);
    bf_loaded_free(loaded);
}

START_TEST(the_arrow_keys_audition_what_typing_leaves)
{
    Rig* rig = rig_open(BF_URI_MONO);
    write_filters(rig, (const char*[]){"Cab 57 edge.wav", "cab 57 cap.wav", "cab 421 edge.wav",
                                       "room.wav", NULL});
    bf_response_free(write_filter("edge of cab 57.wav", rig->host->variant, 300));
    Pane* pane = pane_open(rig, (PaneOptions){0});
    rig_load(rig, "room.wav");
    browser_open(pane, BF_WIDGET_NAME);
    key_type(pane, "57 edgex");
    key_press(pane, XK_BackSpace);
    key_press(pane, XK_Down);
    rig_until(rig, rig_plays(rig, "Cab 57 edge.wav"));
    key_press(pane, XK_Down);
    key_press(pane, XK_Down);
    rig_until(rig, rig_plays(rig, "edge of cab 57.wav"));
    assert_plays_file(rig, "edge of cab 57.wav", (Loading){0});

    // One undo takes back the whole audition.
    ck_assert(pane_has_popup(pane));
    key_press(pane, XK_Return);
    rig_until(rig, !pane_has_popup(pane));
    widget_click(pane, BF_WIDGET_UNDO);
    rig_until(rig, rig_plays(rig, "room.wav"));

    // The controls beside the browser work while it is open.
    browser_open(pane, BF_WIDGET_NAME);
    widget_drag(pane, BF_WIDGET_WET, -20);
    ck_assert(value_of(pane, BF_PARAM_WET) < 0 && pane_has_popup(pane));
    rig_close(rig);
}
END_TEST

START_TEST(a_second_file_is_loaded_blended_and_taken_back)
{
    Rig* rig = rig_open(BF_URI_STEREO);
    write_filters(rig, (const char*[]){"near.wav", NULL});
    bf_response_free(write_filter("far.wav", rig->host->variant, 300));
    Pane* pane = pane_open(rig, (PaneOptions){0});
    rig_load(rig, "near.wav");
    browser_open(pane, BF_WIDGET_ADD_SECOND);
    key_type(pane, "far");
    key_press(pane, XK_Return);
    rig_until(rig, rig_has_second(rig, "far.wav"));
    rig_settle(rig);
    widget_type(pane, BF_WIDGET_BLEND, "30");
    widget_type(pane, BF_WIDGET_SECOND_GAIN, "-2");
    widget_click(pane, BF_WIDGET_SECOND_INVERT);
    const Path second = path_of("far.wav");
    assert_plays_file(
        rig, "near.wav",
        (Loading){.second_file = second.text,
                  .shaping.second = {.blend_percent = 30, .is_inverted = true, .gain_db = -2}});

    widget_click(pane, BF_WIDGET_SECOND_NEXT);
    rig_until(rig, rig_has_second(rig, "near.wav"));
    widget_click(pane, BF_WIDGET_SECOND_CLEAR);
    rig_until(rig, !rig->host->heard.texts[BF_TEXT_SECOND][0]);
    widget_click(pane, BF_WIDGET_UNDO);
    rig_until(rig, rig_has_second(rig, "near.wav"));
    rig_close(rig);
}
END_TEST

static const BfFileSettings* settings_of(const Rig* rig, BfFileRole role)
{
    return &rig->host->heard.settings[role];
}

static void assert_no_control_was_touched(const Pane* pane)
{
    for (BfParameter parameter = BF_FIRST_INPUT; parameter < BF_FIRST_OUTPUT; parameter++) {
        ck_assert_uint_eq(pane->grabs[parameter], 0);
        ck_assert_float_eq(value_of(pane, parameter), bf_parameters[parameter].initial);
    }
}

// Waits for the file, and holds it to the level of the noise that goes in.
static void await_safely(Rig* rig, const char* name)
{
    rig_until(rig, rig_plays(rig, name));
    rig_settle(rig);
    ck_assert_float_lt(peak_for_noise(rig->host), 3);
}

START_TEST(a_loud_file_comes_lowered_and_changes_no_control)
{
    Rig* rig = rig_open(BF_URI_MONO);
    write_text("1 correction.txt", "0.5\n0.1\n");
    write_text("2 room.conf", loud_room);
    write_text("3 broken.wav", "RIFF, but no more");
    write_text("4 correction.txt", "0.7\n-0.1\n");
    Pane* pane = pane_open(rig, (PaneOptions){0});
    rig_load(rig, "1 correction.txt");
    widget_click(pane, BF_WIDGET_NEXT);
    await_safely(rig, "2 room.conf");
    ck_assert_float_lt(settings_of(rig, BF_FILE_FIRST)->gain_db, -15);

    widget_click(pane, BF_WIDGET_NEXT);
    rig_until(rig, rig->host->heard.texts[BF_TEXT_ERROR][0]);
    await_safely(rig, "2 room.conf");
    widget_click(pane, BF_WIDGET_NEXT);
    await_safely(rig, "4 correction.txt");
    assert_plays_file(rig, "4 correction.txt", (Loading){0});
    widget_click(pane, BF_WIDGET_UNDO);
    await_safely(rig, "2 room.conf");
    assert_no_control_was_touched(pane);
    rig_close(rig);
}
END_TEST

START_TEST(a_gain_stays_with_its_file_through_undo_and_the_two_sides)
{
    Rig* rig = rig_open(BF_URI_MONO);
    write_text("1 quiet.txt", "0.01\n0.002\n");
    write_text("2 room.conf", loud_room);
    Pane* pane = pane_open(rig, (PaneOptions){0});
    const BfFileSettings* first = settings_of(rig, BF_FILE_FIRST);
    const Loading raised = {.shaping.gain_db = 30};
    rig_load(rig, "1 quiet.txt");
    widget_type(pane, BF_WIDGET_IR_GAIN, "30");
    assert_plays_file(rig, "1 quiet.txt", raised);
    widget_type(pane, BF_WIDGET_IR_GAIN, "0");
    assert_plays_file(rig, "1 quiet.txt", (Loading){0});

    // The host brings another file, which the undo must not give those 30 dB.
    rig_load(rig, "2 room.conf");
    widget_click(pane, BF_WIDGET_UNDO);
    await_safely(rig, "1 quiet.txt");
    assert_plays_file(rig, "1 quiet.txt", raised);

    widget_click(pane, BF_WIDGET_SIDE_B);
    widget_click(pane, BF_WIDGET_NEXT);
    await_safely(rig, "2 room.conf");
    widget_click(pane, BF_WIDGET_SIDE_A);
    await_safely(rig, "1 quiet.txt");
    assert_plays_file(rig, "1 quiet.txt", raised);
    widget_click(pane, BF_WIDGET_SIDE_B);
    await_safely(rig, "2 room.conf");

    const float chosen = first->gain_db;
    widget_drag(pane, BF_WIDGET_IR_GAIN, -20);
    rig_until(rig, first->gain_kind == BF_GAIN_FIXED && first->gain_db < chosen - 3);
    ck_assert_float_gt(first->gain_db, chosen - 5);
    widget_type(pane, BF_WIDGET_IR_GAIN, "auto");
    rig_until(rig, first->gain_kind == BF_GAIN_AUTO && first->gain_db == chosen);
    rig_close(rig);
}
END_TEST

START_TEST(wet_rises_only_when_the_file_that_it_made_up_for_has_gone)
{
    Rig* rig = rig_open(BF_URI_MONO);
    write_text("1 plain.txt", "0.5\n0.1\n");
    write_text("2 raw.txt", "60\n10\n");
    Pane* pane = pane_open(rig, (PaneOptions){0});
    rig_load(rig, "1 plain.txt");
    widget_click(pane, BF_WIDGET_SIDE_B);
    rig_load(rig, "2 raw.txt");
    widget_type(pane, BF_WIDGET_WET, "-36");
    widget_type(pane, BF_WIDGET_IR_GAIN, "0");
    rig_settle(rig);

    const uint64_t clicked = bf_now();
    widget_click(pane, BF_WIDGET_SIDE_A);
    rig_until(rig, value_of(pane, BF_PARAM_WET) == 0);
    ck_assert(rig_plays(rig, "1 plain.txt") && bf_now() - clicked >= BF_SECOND / 4);
    rig_close(rig);
}
END_TEST

START_TEST(mix_moves_wet_and_dry_and_keeps_their_power)
{
    Rig* rig = rig_open(BF_URI_MONO);
    Pane* pane = pane_open(rig, (PaneOptions){0});
    widget_type(pane, BF_WIDGET_WET, "-10");
    widget_type(pane, BF_WIDGET_MIX, "50");
    ck_assert_float_eq_tol(value_of(pane, BF_PARAM_WET), -13.01F, 0.005F);
    ck_assert_float_eq_tol(value_of(pane, BF_PARAM_DRY), -13.01F, 0.005F);
    widget_click(pane, BF_WIDGET_COPY_SIDE); // or the drag would end a double click
    widget_drag(pane, BF_WIDGET_MIX, -150);
    ck_assert_float_eq(value_of(pane, BF_PARAM_WET), -80);
    ck_assert_float_eq_tol(value_of(pane, BF_PARAM_DRY), -10, 0.1F);
    ck_assert(pane->grabs[BF_PARAM_DRY] > 0 &&
              pane->releases[BF_PARAM_DRY] == pane->grabs[BF_PARAM_DRY]);
    widget_click(pane, BF_WIDGET_UNDO);
    widget_click(pane, BF_WIDGET_UNDO);
    ck_assert(value_of(pane, BF_PARAM_WET) == -10 && value_of(pane, BF_PARAM_DRY) == -80);
    rig_close(rig);
}
END_TEST

START_TEST(a_cut_that_is_turned_on_starts_gently)
{
    Rig* rig = rig_open(BF_URI_MONO);
    Pane* pane = pane_open(rig, (PaneOptions){0});
    widget_type(pane, BF_WIDGET_LOWCUT, "80");
    ck_assert_float_eq(value_of(pane, BF_PARAM_SLOPE), 12);
    widget_click(pane, BF_WIDGET_UNDO);
    ck_assert_float_eq(value_of(pane, BF_PARAM_SLOPE), 120);

    // One that is in use keeps its slope, even through being off.
    rig->host->controls[BF_PARAM_LOWCUT] = 100;
    rig_settle(rig);
    widget_type(pane, BF_WIDGET_LOWCUT, "off");
    widget_type(pane, BF_WIDGET_HIGHCUT, "5k");
    ck_assert_float_eq(value_of(pane, BF_PARAM_SLOPE), 120);
    rig_close(rig);
}
END_TEST

static void step_to(Pane* pane, BfWidgetId button, const char* preset)
{
    widget_click(pane, button);
    rig_until(pane->rig, strcmp(pane->rig->host->heard.texts[BF_TEXT_PRESET], preset) == 0);
}

START_TEST(rooms_come_by_size_and_change_no_control)
{
    Rig* rig = rig_open(BF_URI_MONO);
    Pane* pane = pane_open(rig, (PaneOptions){0});
    const char* playing = rig->host->heard.texts[BF_TEXT_PRESET];
    widget_click(pane, BF_WIDGET_PRESETS);
    rig_until(rig, pane_has_popup(pane));
    key_press(pane, XK_Down);
    rig_until(rig, strcmp(playing, "booth") == 0);
    key_press(pane, XK_Return);
    step_to(pane, BF_WIDGET_PREVIOUS, "telephone");
    const char* const rooms[] = {"booth", "room", "studio", "chamber", "hall"};
    for (size_t room = 0; room < sizeof rooms / sizeof *rooms; room++) {
        step_to(pane, BF_WIDGET_NEXT, rooms[room]);
    }
    assert_no_control_was_touched(pane);
    widget_click(pane, BF_WIDGET_CLEAR);
    rig_until(rig, !playing[0]);
    step_to(pane, BF_WIDGET_UNDO, "hall");
    rig_close(rig);
}
END_TEST

START_TEST(the_rest_of_a_set_is_offered)
{
    Rig* rig = rig_open(BF_URI_STEREO);
    write_text("hall-L.txt", "0.5\n");
    write_text("hall-R.txt", "0\n0.25\n");
    Pane* pane = pane_open(rig, (PaneOptions){0});
    rig_load(rig, "hall-R.txt");
    await_offer(pane);
    widget_click(pane, BF_WIDGET_OFFER);
    write_text("both.txt", "0.5 0\n0 0.25\n");
    assert_plays_file(rig, "both.txt", (Loading){0});
    rig_close(rig);
}
END_TEST

START_TEST(a_missing_file_is_pointed_to_and_sounds_as_it_did)
{
    Rig* rig = rig_open(BF_URI_MONO);
    ck_assert(mkdir("irs", 0700) == 0 && mkdir("irs/old", 0700) == 0);
    write_text("irs/old/room.conf", "/design/room 1000:400 size=20 gain=-12\n");
    write_project("project", rig->host->variant, "irs/old/room.conf");
    ck_assert(rename("irs/old/room.conf", "irs/room.conf") == 0 && rmdir("irs/old") == 0);
    host_restore(rig->host, "project", false);
    Pane* pane = pane_open(rig, (PaneOptions){0});
    await_offer(pane);
    browser_open(pane, BF_WIDGET_OFFER);
    key_press(pane, XK_Return);
    rig_until(rig, rig_plays(rig, "irs/room.conf"));
    assert_plays_file(rig, "irs/room.conf", (Loading){0});
    rig_close(rig);
}
END_TEST

void add_choice_tests(TCase* tests)
{
    tcase_add_test(tests, the_arrow_keys_audition_what_typing_leaves);
    tcase_add_test(tests, a_second_file_is_loaded_blended_and_taken_back);
    tcase_add_test(tests, a_loud_file_comes_lowered_and_changes_no_control);
    tcase_add_test(tests, a_gain_stays_with_its_file_through_undo_and_the_two_sides);
    tcase_add_test(tests, wet_rises_only_when_the_file_that_it_made_up_for_has_gone);
    tcase_add_test(tests, mix_moves_wet_and_dry_and_keeps_their_power);
    tcase_add_test(tests, a_cut_that_is_turned_on_starts_gently);
    tcase_add_test(tests, rooms_come_by_size_and_change_no_control);
    tcase_add_test(tests, the_rest_of_a_set_is_offered);
    tcase_add_test(tests, a_missing_file_is_pointed_to_and_sounds_as_it_did);
}
