#include "tests/lv2/parts.h"
#include "tests/support/suite.h"

void add_tests(TCase* tests)
{
    tcase_add_checked_fixture(tests, enter_folder, remove_folder);
    add_message_tests(tests);
    add_thread_tests(tests);
    if (!skip_if(IS_UNDER_TSAN, "ports, audio and state", "slow, with the same threads")) {
        add_port_tests(tests);
        add_audio_tests(tests);
        add_state_tests(tests);
    }
}
