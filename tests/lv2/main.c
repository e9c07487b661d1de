#include "tests/lv2/parts.h"
#include "tests/support/suite.h"

void add_tests(TCase* tests)
{
    tcase_add_checked_fixture(tests, enter_folder, remove_folder);
    add_port_tests(tests);
    add_audio_tests(tests);
    add_message_tests(tests);
    add_state_tests(tests);
    add_thread_tests(tests);
}
