// A stereo LV2 plugin in a small host, which treats every plugin alike.
#pragma once

#include <stdint.h>

typedef struct Plugin Plugin;

// Control ports are at their defaults.
Plugin* plugin_new(const char* uri, uint32_t block);
void plugin_free(Plugin* plugin);

float* plugin_control(Plugin* plugin, const char* symbol);

// The two ways to give it a file under `key`: as saved state, and as a patch:Set, which goes
// to the next plugin that runs.
void plugin_restore_path(Plugin* plugin, const char* key, const char* path);
void plugin_send_path(Plugin* plugin, const char* key, const char* path);

void plugin_activate(Plugin* plugin);

// The block of audio at an input or output.
float* plugin_input(Plugin* plugin, uint32_t channel);
float* plugin_output(Plugin* plugin, uint32_t channel);

// One block.
void plugin_run(Plugin* plugin);

// Does the work that the plugin has scheduled, as a host's worker thread would.
void plugin_work(Plugin* plugin);
