#include "dsp/base/siblings.h"
#include "tests/load/files.h"

#include <stdio.h>
#include <sys/stat.h>

// The first `count` are a set, in order. The rest lie beside them.
static const struct {
    size_t count;
    const char* names[6];
} folders[] = {
    {2, {"street2-L.wav", "street2-R.wav", "street3-R.wav"}},
    {2, {"Large Hall L.wav", "Large Hall R.wav", "Large Hall.wav"}},
    {2, {"hall_left_48k.wav", "hall_right_48k.wav", "hall_right_96k.wav"}},
    {2, {"Plate.L.aif", "Plate.R.AIF"}},
    {2, {"ChurchL.wav", "ChurchR.wav"}},
    {2, {"Room (Left).flac", "room (RIGHT).flac"}},
    {2, {"L.wav", "R.wav"}},
    {2, {"left-44100.pcm", "right-44100.pcm"}},
    {2, {"Cor1L48.wav", "Cor1R48.wav"}},
    {2, {"Große Kirche links.wav", "Große Kirche rechts.wav"}},
    {2, {"Hall L 2m L.wav", "Hall L 2m R.wav", "Hall M 2m R.wav"}},
    {4, {"Hall_LL.wav", "Hall_LR.wav", "Hall_RL.wav", "Hall_RR.wav"}},
    {4, {"HallLL.wav", "HallLR.wav", "HallRL.wav", "HallRR.wav"}},
    {4, {"M7 L.L.wav", "M7 L.R.wav", "M7 R.L.wav", "M7 R.R.wav"}},
    {4, {"a (L to L).wav", "a (L to R).wav", "a (R to L).wav", "a (R to R).wav"}},
    {4, {"l2l.raw", "l2r.raw", "r2l.raw", "r2r.raw"}},
    {4, {"left_left.txt", "left_right.txt", "right_left.txt", "right_right.txt"}},
    {0, {"Hall L.wav", "Hall M.wav", "Hall S.wav"}},
    {0, {"Hall.wav", "Halr.wav", "COOL.wav", "COOR.wav", "Lock.wav", "Rock.wav"}},
    {0, {"cleft.wav", "cright.wav", "cab_1.wav", "cab_2.wav"}},
    {0, {"Hall_LL.wav", "Hall_LR.wav", "Hall_RL.wav"}},
    {0, {"Hall L.wav", "Hall R.flac"}},
};

START_TEST(every_file_of_a_set_finds_it_and_no_other_does)
{
    const char* const* names = folders[_i].names;
    char paths[COUNT(folders->names)][PATH_MAX];
    ck_assert_int_eq(mkdir("L R", 0700), 0);
    for (size_t n = 0; n < COUNT(paths) && names[n]; ++n) {
        snprintf(paths[n], PATH_MAX, "L R/%s", names[n]);
        save_text(paths[n], "1");
    }
    for (size_t n = 0; n < COUNT(paths) && names[n]; ++n) {
        BfSiblings set;
        ck_assert_msg(bf_find_siblings(paths[n], &set) == (n < folders[_i].count), "%s", names[n]);
        ck_assert_uint_eq(set.count, n < folders[_i].count ? folders[_i].count : 0);
        for (size_t s = 0; s < set.count; ++s) {
            ck_assert_str_eq(set.paths[s], paths[s]);
        }
    }
}
END_TEST

START_TEST(a_folder_a_missing_file_and_a_choice_of_two_make_no_set)
{
    BfSiblings set;
    save_text("a L.wav", "1");
    ck_assert_int_eq(mkdir("a R.wav", 0700), 0);
    ck_assert(!bf_find_siblings("a L.wav", &set));
    ck_assert(!bf_find_siblings("a Right.wav", &set));
    ck_assert(!bf_find_siblings("nowhere/a L.wav", &set));
    save_text("a Right.wav", "1");
    ck_assert(bf_find_siblings("a L.wav", &set));
    save_text("a r.wav", "1");
    ck_assert(!bf_find_siblings("a L.wav", &set));
}
END_TEST

void add_tests(TCase* tests)
{
    use_empty_folders(tests);
    tcase_add_loop_test(tests, every_file_of_a_set_finds_it_and_no_other_does, 0, COUNT(folders));
    tcase_add_test(tests, a_folder_a_missing_file_and_a_choice_of_two_make_no_set);
}
