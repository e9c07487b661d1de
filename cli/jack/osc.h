// Head trackers, over OSC. A message can move the head, and do nothing else; none is answered.
#pragma once

#include "cli/jack/head.h"
#include "dsp/base/status.h"

#include <stddef.h>

typedef struct {
    uint64_t taken;   // messages that moved the head
    uint64_t ignored; // other messages, and packets that are not OSC
} CliJackOscCounts;

// Binds a UDP socket to [ADDRESS:]PORT. With no address, that is the loopback's.
BfStatus cli_jack_osc_open(const char* place, int* descriptor, BfError* error);

// Applies the packets that wait, up to a bound so that a flood starves nothing else.
void cli_jack_osc_read(int socket, CliJackHead* head, CliJackOscCounts* counts);
