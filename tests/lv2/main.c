#include "tests/lv2/parts.h"
#include "tests/support/suite.h"

void add_tests(TCase* tests)
{
    tcase_add_checked_fixture(tests, enter_folder, remove_folder);
    add_message_tests(tests);
    add_thread_tests(tests);
    if (!skip_if(IS_UNDER_TSAN, "ports, audio, state and controls",
                 "slow, with the same threads")) {
        add_port_tests(tests);
        add_head_tests(tests);
        add_audio_tests(tests);
        add_state_tests(tests);
        add_project_tests(tests);
        add_moving_tests(tests);
    }
    if (!skip_if(IS_SANITIZED, "options, sample files and levels", "slow, with the same code")) {
        add_command_tests(tests);
        add_file_tests(tests);
        add_level_tests(tests);
    }
}
