// The devices of a BruteFIR config as binfold's ports: their order, names and connections.
#pragma once

#include "dsp/base/limits.h"
#include "dsp/load/brutefir/outline.h"

typedef struct BfBruteDevice {
    const BfBruteBlock* block;
    const char* module;
    BfBruteToken connections; // JACK's list of ports
    bool has_ports;           // as JACK and PipeWire have, where others have a card's channels
    uint32_t opened;
    uint32_t used;
    uint32_t ports[BF_MAX_CHANNELS]; // for each channel that it uses
    struct BfBruteDevice* next;
} BfBruteDevice;

// Gives a device for each block of that kind, and the count of ports. Reports their names.
BfStatus bf_brute_read_devices(BfBruteOutline* outline, BfBruteKind kind, BfBruteDevice** first,
                               uint32_t* ports);
