// Which voices run: the one that takes the input, those that ring out, and the one that waits.
// All of this is the audio thread's.
#pragma once

#include "dsp/player/state.h"

// Takes the newest offer, if there is one, to wait in place of any older one.
BF_REALTIME void bf_swap_take_offer(BfPlayer* player);

// Lets the waiting voice take over if it can, or else starts to make room for it.
BF_REALTIME void bf_swap_try(BfPlayer* player);

// Moves the fades on by `frames`, which passes the end of neither, and retires what has ended.
BF_REALTIME void bf_swap_advance(BfPlayer* player, uint32_t frames);

// Retires every ringing voice now.
BF_REALTIME void bf_swap_drop_tails(BfPlayer* player);

// Tells the running engines `player->is_freewheeling`.
BF_REALTIME void bf_swap_pass_on_freewheel(const BfPlayer* player);

// Tells the running voices `player->live`.
BF_REALTIME void bf_swap_pass_on_live(const BfPlayer* player);
