// The folders that editors share: the last one, and the favourites.
#include "picture/text.h"
#include "plugin/editor/store.h"
#include "tests/editor/rig.h"

#include <X11/keysym.h>

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define STAR ((BfBox){26, 94, 24, 24})
#define ODD "two\nlines %41 \xff é"

static BfLabel favourites_file(void)
{
    return bf_label("%s/binfold/favourites", getenv("XDG_CONFIG_HOME"));
}

static BfLabel last_file(void)
{
    return bf_label("%s/binfold/last-folder", getenv("XDG_STATE_HOME"));
}

static bool holds(BfLabel file, const char* name)
{
    BfListing folders = {0};
    bf_store_read(file.text, &folders);
    const bool is_found = bf_listing_find(&folders, path_of(name).text) >= 0;
    bf_listing_clear(&folders);
    return is_found;
}

// Each folder has one filter, a.wav.
static Rig* open_with_folders(void)
{
    Rig* rig = rig_open(BF_URI_MONO);
    ck_assert(mkdir("home", 0700) == 0 && mkdir("cabs", 0700) == 0 && mkdir(ODD, 0700) == 0);
    write_filters(rig, (const char*[]){"home/a.wav", "cabs/a.wav", (ODD "/a.wav"), NULL});
    setenv("HOME", path_of("home").text, 1);
    return rig;
}

static void click_star(Pane* pane)
{
    pointer_click(pane, bf_box_middle_x(STAR), bf_box_middle_y(STAR));
}

static bool is_starred(const Pane* pane)
{
    return pane_count_color(pane, STAR, BF_COLOR_ACCENT) > 20;
}

static void play_first_row(Pane* pane, const char* name)
{
    // A file's icon is never this grey, and a folder's is.
    const BfBox icon = {BROWSER_ROW.x, BROWSER_ROW.y, 24, 24};
    rig_until(pane->rig, !pane_count_color(pane, icon, BF_COLOR_LABEL));
    browser_await_rows(pane);
    key_press(pane, XK_Down);
    rig_until(pane->rig, rig_plays(pane->rig, name));
}

START_TEST(a_new_editor_starts_where_a_file_was_last_chosen)
{
    Rig* rig = open_with_folders();
    write_filters(rig, (const char*[]){ODD "/b.wav", NULL});
    Pane* pane = pane_open(rig, (PaneOptions){0});
    rig_load(rig, ODD "/a.wav");
    widget_click(pane, BF_WIDGET_NEXT);
    rig_until(rig, rig_plays(rig, ODD "/b.wav"));
    rig_close(rig);

    rig = rig_open(BF_URI_MONO);
    rig_until(rig, holds(last_file(), ODD));
    pane = pane_open(rig, (PaneOptions){0});
    browser_open(pane, BF_WIDGET_OPEN);
    play_first_row(pane, ODD "/a.wav");
    pane_close(pane);

    // One that has a file starts beside it, and a file that the host names is no choice.
    pane = pane_open(rig, (PaneOptions){0});
    write_filters(rig, (const char*[]){"cabs/b.wav", NULL});
    rig_load(rig, "cabs/a.wav");
    browser_open(pane, BF_WIDGET_OPEN);
    ck_assert(holds(last_file(), ODD));
    browser_click_row(pane, 1);
    rig_until(rig, rig_plays(rig, "cabs/b.wav") && holds(last_file(), "cabs"));
    rig_close(rig);
}
END_TEST

START_TEST(a_last_folder_that_has_gone_gives_way_to_its_parent_or_to_home)
{
    Rig* rig = open_with_folders();
    const Path gone[] = {path_of("cabs/gone/too"), {"/binfold-gone/too"}, path_of("cabs/a.wav")};
    ck_assert_int_eq(bf_store_change(last_file().text, BF_STORE_REPLACE, gone[_i].text), 0);
    Pane* pane = pane_open(rig, (PaneOptions){0});
    browser_open(pane, BF_WIDGET_OPEN);
    play_first_row(pane, _i == 0 ? "cabs/a.wav" : "home/a.wav");
    rig_close(rig);
}
END_TEST

START_TEST(two_editors_share_their_favourites)
{
    Rig* rig = open_with_folders();
    Pane* one = pane_open(rig, (PaneOptions){0});
    Pane* other = pane_open(rig, (PaneOptions){0});
    browser_open(other, BF_WIDGET_OPEN);
    rig_load(rig, ODD "/a.wav");
    browser_open(one, BF_WIDGET_OPEN);
    rig_load(rig, "cabs/a.wav");
    click_star(one);
    rig_until(rig, is_starred(one));
    click_star(other);
    rig_until(rig, is_starred(other));
    ck_assert(holds(favourites_file(), ODD) && holds(favourites_file(), "home"));

    pointer_click(other, 164, 78);
    browser_await_rows(other);
    browser_click_row(other, 0);
    play_first_row(other, ODD "/a.wav");
    ck_assert(is_starred(other));
    click_star(other);
    rig_until(rig, !is_starred(other));
    ck_assert(!holds(favourites_file(), ODD) && holds(favourites_file(), "home"));
    rig_close(rig);
}
END_TEST

START_TEST(a_broken_store_stops_only_the_saving)
{
    Rig* rig = open_with_folders();
    ck_assert_int_eq(bf_store_change(favourites_file().text, BF_STORE_ADD, "/a"), 0);
    const int lock = open(bf_label("%s/binfold", getenv("XDG_CONFIG_HOME")).text, O_RDONLY);
    if (_i == 0) {
        setenv("XDG_CONFIG_HOME", path_of("cabs/a.wav").text, 1);
        setenv("XDG_STATE_HOME", path_of("cabs/a.wav").text, 1);
    } else if (_i == 1) {
        ck_assert(unlink(favourites_file().text) == 0 && mkfifo(favourites_file().text, 0600) == 0);
    } else {
        ck_assert_int_eq(flock(lock, LOCK_EX), 0);
    }
    Pane* pane = pane_open(rig, (PaneOptions){0});
    browser_open(pane, BF_WIDGET_OPEN);
    click_star(pane);
    rig_until(rig, pane_count_color(pane, BF_BOX_FOOTER, BF_COLOR_ERROR) > 100);
    ck_assert(!is_starred(pane));
    play_first_row(pane, "home/a.wav");
    close(lock);
    rig_close(rig);
}
END_TEST

START_TEST(a_save_that_waits_holds_up_neither_the_window_nor_its_closing)
{
    Rig* rig = open_with_folders();
    ck_assert_int_eq(bf_store_change(favourites_file().text, BF_STORE_ADD, "/a"), 0);
    const int lock = open(bf_label("%s/binfold", getenv("XDG_CONFIG_HOME")).text, O_RDONLY);
    Pane* pane = pane_open(rig, (PaneOptions){0});
    browser_open(pane, BF_WIDGET_OPEN);
    ck_assert_int_eq(flock(lock, LOCK_EX), 0);
    click_star(pane);
    pane_close(pane);
    ck_assert(!holds(favourites_file(), "home"));
    close(lock);
    rig_until(rig, holds(favourites_file(), "home"));
    rig_close(rig);
}
END_TEST

START_TEST(a_store_stays_text_and_keeps_its_link_and_the_lines_it_cannot_read)
{
    write_text("real", "# mine\nfile:///a/\r\nfile:///cut%00\nfile:///b");
    ck_assert_int_eq(symlink("real", "link"), 0);
    ck_assert_int_eq(bf_store_change(path_of("link").text, BF_STORE_ADD, "/" ODD), 0);
    ck_assert_int_eq(bf_store_change(path_of("link").text, BF_STORE_REMOVE, "/a"), 0);
    char text[128] = "";
    FILE* file = fopen("real", "r");
    ck_assert(file && fread(text, 1, sizeof text - 1, file) > 0 && fclose(file) == 0);
    ck_assert_str_eq(text, "# mine\nfile:///cut%00\nfile:///b\nfile:///two%0Alines %2541 %FF é\n");
}
END_TEST

START_TEST(processes_that_save_at_once_lose_nothing)
{
    const int writers = 4;
    const int each = 10;
    for (int writer = 0; writer < writers; writer++) {
        if (fork() == 0) {
            for (int number = 0; number < each; number++) {
                bf_store_change(favourites_file().text, BF_STORE_ADD,
                                bf_label("/%d/%d", writer, number).text);
            }
            _exit(0);
        }
    }
    for (int writer = 0; writer < writers; writer++) {
        wait(NULL);
    }
    BfListing folders = {0};
    bf_store_read(favourites_file().text, &folders);
    ck_assert_int_eq((int)folders.count, (intmax_t)writers * each);
    bf_listing_clear(&folders);
}
END_TEST

void add_place_tests(TCase* tests)
{
    tcase_add_test(tests, a_new_editor_starts_where_a_file_was_last_chosen);
    tcase_add_loop_test(tests, a_last_folder_that_has_gone_gives_way_to_its_parent_or_to_home, 0,
                        3);
    tcase_add_test(tests, two_editors_share_their_favourites);
    tcase_add_loop_test(tests, a_broken_store_stops_only_the_saving, 0, 3);
    tcase_add_test(tests, a_save_that_waits_holds_up_neither_the_window_nor_its_closing);
    tcase_add_test(tests, a_store_stays_text_and_keeps_its_link_and_the_lines_it_cannot_read);
    tcase_add_test(tests, processes_that_save_at_once_lose_nothing);
}
