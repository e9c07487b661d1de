// Synthetic rooms: a few early reflections, and a dense tail that decays at its own pace at each
// frequency. There is no direct sound.
#pragma once

#include "dsp/base/status.h"
#include "dsp/design/curve.h"
#include "dsp/filter/response.h"

#include <stdint.h>

typedef struct {
    BfCurve decay_ms; // to fall by 60 dB
    double size_ms;   // how long the reflections take to thicken into the tail; 0 has none
    double early_db;  // the reflections' energy against the tail's
    double tone_hz;   // everything is 6 dB down here, and falls 12 dB an octave above
    uint32_t seed;
} BfRoom;

// Taps in each of the room's filters.
double bf_room_length(const BfRoom* room, uint32_t rate);

// Appends the room as heard along one path. Each pair of channels gives another filter, unrelated
// to the rest. `power` is its mean power gain in the three octaves around 1 kHz, at any rate.
BfStatus bf_design_room(const BfRoom* room, uint32_t input, uint32_t output, double power,
                        BfResponse* response, BfError* error);
