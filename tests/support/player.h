// A player on its own, outside a convolver.
#pragma once

#include "dsp/player/player.h"

#include <stdlib.h>

static inline BfPlayer* player_new(uint32_t rate, uint32_t inputs, uint32_t outputs)
{
    BfPlayer* player = aligned_alloc(alignof(BfPlayer), sizeof *player);
    if (player && !bf_player_init(player, rate, inputs, outputs)) {
        free(player);
        return NULL;
    }
    return player;
}

static inline void player_free(BfPlayer* player)
{
    if (player) {
        bf_player_clear(player);
    }
    free(player);
}
