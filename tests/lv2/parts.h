// The parts of the plugin's suite, a file each.
#pragma once

#include "tests/lv2/fixtures.h"

void add_audio_tests(TCase* tests);
void add_message_tests(TCase* tests);
void add_port_tests(TCase* tests);
void add_state_tests(TCase* tests);
void add_thread_tests(TCase* tests);
