// The engine's properties, with every stage that can be there on the OpenCL device.

#include "tests/engine/switching.h"
#include "tests/opencl/rig.h"
#include "tests/support/suite.h"

// One process for all cases of a property, because opening the device costs more than most cases.
static void check_all(void (*check)(const Subject*, int), int cases)
{
    const Subject subject = {.device = open_test_device()};
    for (int index = 0; index < cases; ++index) {
        check(&subject, index);
    }
    bf_opencl_close(subject.device);
}

START_TEST(filters_of_any_length_are_exact)
{
    check_all(check_length, LENGTH_CASES);
}
END_TEST

START_TEST(taps_beside_every_seam_are_exact)
{
    check_all(check_seams, SEAM_CASES);
}
END_TEST

START_TEST(sparse_matrices_are_exact)
{
    check_all(check_matrix, MATRIX_CASES);
}
END_TEST

START_TEST(a_reset_forgets_all_input)
{
    check_all(check_reset, RESET_CASES);
}
END_TEST

static void check_switches(const Subject* subject, int index)
{
    ck_assert_uint_gt(check_switching(subject, index, NULL).device_jobs, 0);
}

START_TEST(switches_are_exact)
{
    check_all(check_switches, SWITCHING_CASES);
    check_all(check_moving, 2);
}
END_TEST

void add_tests(TCase* tests)
{
    if (!skip_if(IS_UNDER_TSAN, "lengths and seams", "slow, with the same threads")) {
        tcase_add_test(tests, filters_of_any_length_are_exact);
        tcase_add_test(tests, taps_beside_every_seam_are_exact);
    }
    tcase_add_test(tests, sparse_matrices_are_exact);
    tcase_add_test(tests, a_reset_forgets_all_input);
    tcase_add_test(tests, switches_are_exact);
}
