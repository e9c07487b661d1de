// The parts of the plugin's suite, a file each.
#pragma once

#include "tests/lv2/fixtures.h"

#define COUNT(array) (int)(sizeof(array) / sizeof *(array))

void add_audio_tests(TCase* tests);
void add_command_tests(TCase* tests);
void add_file_tests(TCase* tests);
void add_level_tests(TCase* tests);
void add_moving_tests(TCase* tests);
void add_project_tests(TCase* tests);
void add_message_tests(TCase* tests);
void add_port_tests(TCase* tests);
void add_head_tests(TCase* tests);
void add_state_tests(TCase* tests);
void add_thread_tests(TCase* tests);
