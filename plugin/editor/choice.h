// What choosing a filter does beside loading it: Match, the cuts' slope and Dry.
#pragma once

#include "plugin/editor/state.h"

// An empty path unloads.
void bf_choose_file(BfEditor* editor, BfSlot slot, const char* path);
void bf_choose_preset(BfEditor* editor, const BfPreset* preset);

// The plugin has said what kind of filter `path` is.
void bf_choice_inspected(BfEditor* editor, const char* path);

// It has sent new facts.
void bf_choice_follow(BfEditor* editor);
