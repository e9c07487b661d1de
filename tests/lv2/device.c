// What the plugin says of a device, with the real helper on whatever OpenCL the machine has.
#include "tests/lv2/fixtures.h"
#include "tests/support/suite.h"

#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LATENCY 32768U

static Host* open_on_opencl(BfResponse** response)
{
    *response = write_filter("a.wav", &bf_variants[2], 30000);
    Host* host = host_open(BF_URI_STEREO, HOST_LIVE);
    host->controls[BF_PARAM_BACKEND] = 2;
    host->controls[BF_PARAM_BUFFERED] = 1;
    host->controls[BF_PARAM_BUFFER_FRAMES] = LATENCY;
    choose_file(host, "a.wav");
    return host;
}

// The helper is this test's only child, though another thread started it.
static pid_t find_helper(void)
{
    glob_t lists;
    ck_assert_int_eq(glob("/proc/self/task/*/children", 0, NULL, &lists), 0);
    long child = 0;
    for (size_t i = 0; i < lists.gl_pathc && child == 0; ++i) {
        char line[64];
        FILE* file = fopen(lists.gl_pathv[i], "r");
        child = file && fgets(line, sizeof line, file) ? strtol(line, NULL, 10) : 0;
        if (file) {
            fclose(file);
        }
    }
    globfree(&lists);
    ck_assert_int_gt(child, 1);
    return (pid_t)child;
}

START_TEST(the_outputs_follow_the_device_and_its_death)
{
    BfResponse* response = NULL;
    Host* host = open_on_opencl(&response);
    const float* outputs = host->controls;
    host->controls[BF_PARAM_FREEWHEEL] = 1;
    ck_assert_double_lt(play_noise(host, response, LATENCY, 150000), EXACT_DB);
    ck_assert_float_ne(outputs[BF_PARAM_DEVICE], BF_DEVICE_KIND_CPU);
    ck_assert_float_eq(outputs[BF_PARAM_DEVICE_SHARE], 100);
    ck_assert_float_gt(outputs[BF_PARAM_ROUND_TRIP], 0);
    ck_assert(outputs[BF_PARAM_SLACK] > 10 &&
              outputs[BF_PARAM_SLACK] < 1000.0 * LATENCY / HOST_RATE);
    ck_assert_float_eq(outputs[BF_PARAM_FAILOVERS], 0);
    ck_assert_ptr_null(strstr(host->heard.texts[BF_TEXT_DEVICE], "CPU ("));
    assert_status(host, BF_FILTER_READY);

    host_reactivate(host);
    host_idle(host, 1); // for the engine that an export starts with
    ck_assert_int_eq(kill(find_helper(), SIGKILL), 0);
    ck_assert_double_lt(play_noise(host, response, LATENCY, 150000), EXACT_DB);
    ck_assert_float_ge(outputs[BF_PARAM_FAILOVERS], 1);
    assert_mentions(host->log, "CPU");
    host_close(host);
    bf_response_free(response);
}
END_TEST

START_TEST(with_no_driver_the_cpu_plays_and_the_user_is_told)
{
    setenv("OCL_ICD_VENDORS", path_of("").text, 1);
    BfResponse* response = NULL;
    Host* host = open_on_opencl(&response);
    host->controls[BF_PARAM_FREEWHEEL] = 1;
    ck_assert_double_lt(play_noise(host, response, LATENCY, 80000), EXACT_DB);
    ck_assert_float_eq(host->controls[BF_PARAM_DEVICE], BF_DEVICE_KIND_CPU);
    ck_assert_float_eq(host->controls[BF_PARAM_DEVICE_SHARE], 0);
    assert_status(host, BF_FILTER_WARNING);
    assert_mentions(host->heard.texts[BF_TEXT_REASON], "OpenCL");
    assert_mentions(host->log, "OpenCL");
    host_close(host);
    bf_response_free(response);
}
END_TEST

START_TEST(a_host_with_closed_standard_descriptors_may_still_print)
{
    close_range(STDIN_FILENO, STDERR_FILENO, 0);
    BfResponse* response = NULL;
    Host* host = open_on_opencl(&response);
    host->controls[BF_PARAM_FREEWHEEL] = 1;
    ck_assert_double_lt(play_noise(host, response, LATENCY, 80000), EXACT_DB);
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; ++descriptor) {
        dprintf(descriptor, "a line from the host\n");
    }
    host_reactivate(host);
    ck_assert_double_lt(play_noise(host, response, LATENCY, 150000), EXACT_DB);
    ck_assert_float_ne(host->controls[BF_PARAM_DEVICE], BF_DEVICE_KIND_CPU);
    ck_assert_float_eq(host->controls[BF_PARAM_FAILOVERS], 0);
    host_close(host);
    bf_response_free(response);
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_checked_fixture(tests, enter_folder, remove_folder);
    tcase_add_test(tests, the_outputs_follow_the_device_and_its_death);
    tcase_add_test(tests, with_no_driver_the_cpu_plays_and_the_user_is_told);
    tcase_add_test(tests, a_host_with_closed_standard_descriptors_may_still_print);
}
