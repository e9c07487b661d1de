// What the editor hears from the plugin: values, texts, pictures and levels.
#pragma once

#include "plugin/editor/state.h"

// Shows the defaults and silence, until the host tells otherwise.
void bf_editor_expect(BfEditor* editor);

// As LV2's port_event(). What it does not understand it ignores.
void bf_editor_receive(BfEditor* editor, uint32_t index, uint32_t size, uint32_t format,
                       const void* buffer);

// Lets the peak meters fall, also when the plugin has stopped.
void bf_tick_meters(BfEditor* editor, uint64_t now);
