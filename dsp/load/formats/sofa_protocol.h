// What the SOFA reader says on its socket, of the file on its standard input: a header and, unless
// that has a failure, a BfSofaPair for each measurement and emitter, then the taps as floats by
// measurement, ear and emitter.
#pragma once

#include "dsp/base/status.h"
#include "dsp/spatial/scene.h"

#define BF_SOFA_READER "binfold-sofa"
#define BF_SOFA_PROTOCOL "--read=" BF_VERSION "/2"

typedef struct {
    uint32_t status; // a BfStatus
    uint32_t measurements;
    uint32_t emitters;
    uint32_t frames;
    uint64_t lists_right_ear_first; // by the receivers' positions, which are often wrong
    double rate;
    char convention[64];
    char failure[448];
} BfSofaHeader;

typedef struct {
    BfBearing bearing;
    double delays[2]; // frames, for each ear
} BfSofaPair;
