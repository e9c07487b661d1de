// The service in the user's session, and the other programs that it is steered with.
#pragma once

#include "cli/records.h"

// Runs a program from the PATH with no output, and returns whether it succeeded.
bool cli_run_tool(const char* const* words);

// The script that starts the service.
BfUserPath cli_launcher_path(void);
BfStatus cli_write_launcher(BfError* error);

bool cli_has_systemd(void);
BfStatus cli_enable_unit(bool restarts, BfError* error);
void cli_disable_unit(void);
