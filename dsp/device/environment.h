// The helper's environment: the host's, less the libraries that the host brought along for itself.
// Ardour's own bundle puts its old C++ runtime and others on LD_LIBRARY_PATH, and a driver that is
// given those may not load. Other folders there stay, since they may hold the driver.
#pragma once

// Null when out of memory. Release with one free().
char** bf_helper_environment(void);
