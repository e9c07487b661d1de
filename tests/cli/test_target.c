// Where files cannot be made without a name, as on NFS, the draft has one and must be removed.
#include "cli/audio/target.h"
#include "tests/support/suite.h"

#include <errno.h>
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static struct {
    off_t new_size; // at the last sync
    off_t old_size;
    bool fails;
} disk;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
__typeof__(access) __real_access;
__typeof__(access) __wrap_access;

int __wrap_access(const char* path, int mode)
{
    return strcmp(path, "/proc/self/fd") == 0 ? -1 : __real_access(path, mode);
}

__typeof__(fsync) __wrap_fsync;

int __wrap_fsync(int file)
{
    struct stat status;
    disk.new_size = fstat(file, &status) ? 0 : status.st_size;
    disk.old_size = stat("file", &status) ? 0 : status.st_size;
    errno = EIO;
    return disk.fails ? -1 : 0;
}
// NOLINTEND(bugprone-reserved-identifier)

static char folder[] = "/tmp/binfold-target-XXXXXX";

static size_t draft_count(void)
{
    glob_t found = {0};
    glob(".binfold-*", 0, NULL, &found);
    const size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

static CliTarget draft_of(const char* text)
{
    CliTarget target;
    BfError error;
    assert_ok(cli_target_open(&target, "file", &error), error);
    cli_target_reserve(&target, 1 << 20);
    fputs(text, target.stream);
    ck_assert_uint_eq(draft_count(), 1);
    return target;
}

static void commit(CliTarget target)
{
    BfError error;
    assert_ok(cli_target_commit(&target, &error), error);
}

static void start_with_a_file(void)
{
    ck_assert(mkdtemp(folder) && chdir(folder) == 0);
    commit(draft_of("old"));
}

static void assert_only_file_has(const char* text)
{
    struct stat status;
    ck_assert_int_eq(stat("file", &status), 0);
    ck_assert_int_eq(status.st_size, (off_t)strlen(text));
    ck_assert_int_lt(status.st_blocks * 512, 1 << 20);
    ck_assert(unlink("file") == 0 && rmdir(folder) == 0);
}

START_TEST(a_commit_replaces_the_file)
{
    start_with_a_file();
    commit(draft_of("the new"));
    assert_only_file_has("the new");
    // All of it was synced while the earlier file still had the name.
    ck_assert_int_eq(disk.new_size, 7);
    ck_assert_int_eq(disk.old_size, 3);
}
END_TEST

START_TEST(a_failed_sync_leaves_the_file)
{
    start_with_a_file();
    CliTarget target = draft_of("the new");
    disk.fails = true;
    BfError error;
    ck_assert_int_eq(cli_target_commit(&target, &error), BF_SYSTEM_FAILED);
    assert_only_file_has("old");
}
END_TEST

START_TEST(a_discard_leaves_the_file)
{
    start_with_a_file();
    CliTarget target = draft_of("the new");
    cli_target_discard(&target);
    assert_only_file_has("old");
}
END_TEST

START_TEST(a_signal_leaves_the_file)
{
    start_with_a_file();
    const pid_t child = check_fork();
    if (child == 0) {
        signal(SIGTERM, SIG_DFL);
        CliTarget target = draft_of("the new");
        raise(SIGTERM);
        commit(target);
        _exit(0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    ck_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
    assert_only_file_has("old");
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_test(tests, a_commit_replaces_the_file);
    tcase_add_test(tests, a_failed_sync_leaves_the_file);
    tcase_add_test(tests, a_discard_leaves_the_file);
    tcase_add_test(tests, a_signal_leaves_the_file);
}
