#include "tests/lv2/parts.h"
#include "tests/support/suite.h"

void add_tests(TCase* tests)
{
    tcase_add_checked_fixture(tests, enter_folder, remove_folder);
    add_message_tests(tests);
    add_thread_tests(tests);
#ifndef __SANITIZE_THREAD__ // the rest would take it a minute, for no other meeting of threads
    add_port_tests(tests);
    add_audio_tests(tests);
    add_state_tests(tests);
#endif
}
