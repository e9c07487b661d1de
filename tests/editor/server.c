// The editor's suite runs on an X server of its own, and each test has a home of its own.
#include "picture/text.h"
#include "tests/editor/pixels.h"
#include "tests/editor/rig.h"
#include "tests/support/suite.h"

#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t server;
static char homes[] = "/tmp/binfold-homes-XXXXXX";

static void start_server(void)
{
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    server = fork();
    ck_assert_int_ge(server, 0);
    if (server == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        dup2(ends[1], STDOUT_FILENO);
        execlp("Xvfb", "Xvfb", "-displayfd", "1", "-screen", "0", "1920x1280x24", "-nolisten",
               "tcp", "-noreset", NULL);
        _exit(EXIT_FAILURE);
    }
    close(ends[1]);
    // Once it is ready it writes the number of a free display.
    FILE* answer = fdopen(ends[0], "r");
    char name[16] = ":";
    ck_assert_msg(answer && fgets(name + 1, sizeof name - 1, answer), "Xvfb did not start");
    fclose(answer);
    name[strcspn(name, "\n")] = '\0';
    setenv("DISPLAY", name, 1);
}

static void stop_server(void)
{
    kill(server, SIGTERM);
    waitpid(server, NULL, 0);
}

static void make_homes(void)
{
    ck_assert_ptr_nonnull(mkdtemp(homes));
    setenv("XDG_CACHE_HOME", homes, 1);
}

// Not in the test's folder, which is removed while a closed editor may still be saving.
static void enter_home(void)
{
    char home[sizeof homes + sizeof "/XXXXXX"];
    snprintf(home, sizeof home, "%s/XXXXXX", homes);
    ck_assert_ptr_nonnull(mkdtemp(home));
    setenv("HOME", home, 1);
    setenv("XDG_CONFIG_HOME", bf_label("%s/.config", home).text, 1);
    setenv("XDG_STATE_HOME", bf_label("%s/.local/state", home).text, 1);
}

static int remove_entry(const char* path, const struct stat* status, int kind, struct FTW* place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_homes(void)
{
    nftw(homes, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void add_tests(TCase* tests)
{
    tcase_add_unchecked_fixture(tests, start_server, stop_server);
    tcase_add_unchecked_fixture(tests, make_homes, remove_homes);
    tcase_add_checked_fixture(tests, enter_home, NULL);
    tcase_add_checked_fixture(tests, NULL, forget_fonts);
    tcase_add_checked_fixture(tests, enter_folder, remove_folder);
    add_choice_tests(tests);
    add_file_tests(tests);
    add_address_tests(tests);
    add_place_tests(tests);
    if (!skip_if(IS_UNDER_TSAN, "controls, edits, life and view", "they run on one thread")) {
        add_control_tests(tests);
        add_edit_tests(tests);
        add_life_tests(tests);
        add_view_tests(tests);
    }
}
