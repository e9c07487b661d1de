// The editor's only way to the plugin: ports and messages, through the host.
#pragma once

#include "plugin/editor/state.h"

// Sends the value, within the parameter's range, if that changes it.
void bf_link_set(BfEditor* editor, BfParameter parameter, float value);

// Tells the host that a gesture on the parameter begins or ends, for automation and undo.
void bf_link_touch(const BfEditor* editor, BfParameter parameter, bool is_held);

// Sets the value in a gesture of its own, as for a click.
void bf_link_change(BfEditor* editor, BfParameter parameter, float value);

// Asks for a file (BF_TEXT_IR) or a preset (BF_TEXT_PRESET); an empty name unloads.
void bf_link_load(BfEditor* editor, BfText kind, const char* name);

// Keeps the plugin sending pictures and levels. Call it often.
void bf_link_tick(BfEditor* editor, uint64_t now);

// Takes a parameter event from the host. What it does not understand it ignores.
void bf_link_receive(BfEditor* editor, uint32_t index, uint32_t size, uint32_t format,
                     const void* buffer);
