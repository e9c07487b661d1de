// Paths that are typed or pasted into the browser.
#include "plugin/editor/address.h"
#include "tests/editor/rig.h"

#include <X11/keysym.h>

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char* const spellings[][2] = {
    {"/", "/"},
    {"/a//b/./c/../", "/a/b"},
    {"/../a/.../..b", "/a/.../..b"},
    {"/100%20 ", "/100%20 "},
    {"~", "/home/me"},
    {"~/cab 1.wav", "/home/me/cab 1.wav"},
    {"\"/it's here\"", "/it's here"},
    {"'/it's here' ", "/it's here"},
    {"'~/open", "/home/me/open"},
    {"file:///a%20b/%0A%ff", "/a b/\n\xff"},
    {"\"file://localhost/a\"", "/a"},
    {"file://elsewhere.invalid/a", NULL},
    {"file:///cut%00short", NULL},
    {"~other/a", NULL},
};

START_TEST(a_path_has_many_spellings)
{
    setenv("HOME", "/home/me/", 1);
    char path[BF_TEXT_SIZE];
    ck_assert(bf_is_address(spellings[_i][0]));
    ck_assert_pstr_eq(bf_read_address(spellings[_i][0], path) ? NULL : path, spellings[_i][1]);
}
END_TEST

static Pane* open_browser(Rig* rig)
{
    Pane* pane = pane_open(rig, (PaneOptions){0});
    widget_click(pane, BF_WIDGET_OPEN);
    rig_until(rig, pane_has_popup(pane));
    return pane;
}

static bool complains(const Pane* pane)
{
    return pane_count_color(pane, BF_BOX_FOOTER, BF_COLOR_ERROR) > 100;
}

START_TEST(a_typed_path_leads_to_a_folder_or_a_file)
{
    Rig* rig = rig_open(BF_URI_MONO);
    setenv("HOME", path_of("").text, 1);
    ck_assert_int_eq(mkdir(".cabs", 0700), 0);
    write_filters(rig, (const char*[]){".cabs/a.wav", ".cabs/b.wav", NULL});
    Pane* pane = open_browser(rig);
    key_type(pane, "~/.cabs");
    key_press(pane, XK_Return);
    browser_await_rows(pane);
    key_press(pane, XK_Down);
    rig_until(rig, rig_plays(rig, ".cabs/a.wav"));

    // A wrong path stays, to be mended.
    key_type(pane, "~/.cabs/b.waw");
    key_press(pane, XK_Return);
    rig_until(rig, complains(pane));
    key_press(pane, XK_BackSpace);
    rig_until(rig, !complains(pane));
    key_type(pane, "v");
    key_press(pane, XK_Return);
    rig_until(rig, rig_plays(rig, ".cabs/b.wav") && !pane_has_popup(pane));
    rig_close(rig);
}
END_TEST

START_TEST(a_long_pasted_path_replaces_what_was_typed)
{
    Rig* rig = rig_open(BF_URI_MONO);
    char name[3900] = "";
    for (size_t depth = 0; depth < 15; depth++) {
        memset(name + 256 * depth, 'W', 255);
        ck_assert_int_eq(mkdir(name, 0700), 0);
        name[256 * depth + 255] = '/';
    }
    snprintf(name + strlen(name), 16, "é 1.wav");
    write_filters(rig, (const char*[]){"short.wav", NULL});
    ck_assert_int_eq(rename("short.wav", name), 0);
    Pane* pane = open_browser(rig);
    key_type(pane, "cab");
    char text[2 * BF_TEXT_SIZE];
    snprintf(text, sizeof text, _i ? "file://%s\r\nfile:///other\r\n" : " \"%s\"\n",
             path_of(name).text);
    key_paste(pane, _i ? "text/uri-list" : "UTF8_STRING", text);
    key_press(pane, XK_Return);
    rig_until(rig, rig_plays(rig, name) && !pane_has_popup(pane));
    rig_close(rig);
}
END_TEST

START_TEST(what_is_no_path_gets_a_complaint_and_the_browser_goes_on)
{
    Rig* rig = rig_open(BF_URI_MONO);
    setenv("HOME", path_of("").text, 1);
    write_filters(rig, (const char*[]){"a.wav", "b.wav", NULL});
    ck_assert_int_eq(mkfifo("pipe", 0600), 0);
    Pane* pane = open_browser(rig);
    char endless[BF_TEXT_SIZE + 1] = "";
    memset(endless, '/', BF_TEXT_SIZE);
    if (_i < 2) {
        key_paste(pane, _i ? "image/png" : "UTF8_STRING", endless);
    } else {
        key_type(pane, "~/pipe");
        key_press(pane, XK_Return);
    }
    rig_until(rig, complains(pane));
    if (_i == 2) {
        key_press(pane, XK_Escape);
    }
    browser_await_rows(pane);
    key_paste(pane, "UTF8_STRING", "b.w");
    key_press(pane, XK_Return);
    rig_until(rig, rig_plays(rig, "b.wav"));
    rig_close(rig);
}
END_TEST

void add_address_tests(TCase* tests)
{
    tcase_add_loop_test(tests, a_path_has_many_spellings, 0, sizeof spellings / sizeof *spellings);
    tcase_add_test(tests, a_typed_path_leads_to_a_folder_or_a_file);
    tcase_add_loop_test(tests, a_long_pasted_path_replaces_what_was_typed, 0, 2);
    tcase_add_loop_test(tests, what_is_no_path_gets_a_complaint_and_the_browser_goes_on, 0, 3);
}
