// The service in the user's session, and the other programs that it is steered with.
#pragma once

#include "cli/records.h"

// These ask WirePlumber, which knows whether a node's level is its own or its device's, and stores
// it. They return whether that worked.
bool cli_mute_node(uint32_t node);
bool cli_set_node_gain(uint32_t node, float gain);

// The script that starts the service.
BfUserPath cli_launcher_path(void);
BfStatus cli_write_launcher(BfError* error);

bool cli_has_systemd(void);
BfStatus cli_enable_unit(bool restarts, BfError* error);
void cli_disable_unit(void);
