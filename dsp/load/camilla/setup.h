// What the parts of a CamillaDSP config share while it is read.
#pragma once

#include "dsp/load/camilla/keys.h"
#include "dsp/load/config/finder.h"
#include "dsp/load/pipeline.h"

#define BF_CAMILLA_FADERS 5U // Main, and Aux1 to Aux4
#define BF_CAMILLA_RATE_TOKEN "$samplerate$"
#define BF_CAMILLA_CHANNELS_TOKEN "$channels$"

typedef struct BfKnownConv BfKnownConv;

typedef struct {
    BfYaml yaml;
    const char* path;
    BfFinder finder;
    BfPipeline pipeline;
    uint32_t version; // the newest CamillaDSP that has all the config's spellings
    uint32_t rate;
    bool states_rate; // if not, `rate` is the audio's, and a WAV is at its own
    uint32_t inputs;
    double fader_db[BF_CAMILLA_FADERS]; // at rest: 0, or a limit below that
    const BfKnownConv* convs;
} BfCamilla;

// One use of a filter.
typedef struct {
    BfCamilla* setup;
    const BfYamlNode* node; // its key is the filter's name
    const BfSelection* channels;
    uint32_t rate;
    BfKeys keys; // its parameters
} BfCamillaFilter;

// Closes the keys, and adds the filter to the pipeline.
typedef BfStatus BfCamillaReader(BfCamillaFilter* filter);

// Copies the name at `node` with its tokens filled in. `filled` has room for PATH_MAX.
BfStatus bf_camilla_fill(BfCamilla* setup, const BfYamlNode* node, const char* rate, char* filled);

// The newest version of CamillaDSP that would read the config.
uint32_t bf_camilla_version(const BfYamlNode* root);
