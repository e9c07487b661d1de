// Head trackers, over OSC. A message can move the head, and do nothing else; none is answered.
#pragma once

#include "dsp/base/head.h"
#include "dsp/base/status.h"

#include <stdbool.h>
#include <stddef.h>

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

// New angles for some of the axes.
typedef struct {
    CliJackAxes axes;
    BfHead angles;
} CliJackTurn;

static inline bool cli_jack_is_any_axis(CliJackAxes axes)
{
    return axes.yaw || axes.pitch || axes.roll;
}

void cli_jack_head_turn(CliJackHead* head, CliJackTurn turn);
void cli_jack_head_take_front(CliJackHead* head);

// What is heard: the axes are inverted first, and then counted from the front.
BfHead cli_jack_head_now(const CliJackHead* head);

typedef struct {
    uint64_t taken;   // messages that moved the head
    uint64_t ignored; // other messages, and packets that are not OSC
} CliJackOscCounts;

// Binds a UDP socket to [ADDRESS:]PORT. With no address, that is the loopback's.
BfStatus cli_jack_osc_open(const char* place, int* descriptor, BfError* error);

// Applies the packets that wait, up to a bound so that a flood starves nothing else.
void cli_jack_osc_read(int socket, CliJackHead* head, CliJackOscCounts* counts);
