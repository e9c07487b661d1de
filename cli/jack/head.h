// The listener's head in a running client: what the tracker last said, and what that means.
#pragma once

#include "dsp/base/head.h"

#include <stdbool.h>

typedef struct {
    bool yaw;
    bool pitch;
    bool roll;
} CliJackAxes;

// All zeros is a head that looks straight ahead, from a tracker that agrees with us.
typedef struct {
    BfHead tracked; // as it came
    BfHead front;   // what came when the user said that this is the front
    bool has_front;
    CliJackAxes inverted;
} CliJackHead;

void cli_jack_head_take_front(CliJackHead* head);

// What is heard: the axes are inverted first, and then counted from the front.
BfHead cli_jack_head_now(const CliJackHead* head);
