// One of the filters that a CamillaDSP config defines, by its type.
#pragma once

#include "dsp/load/camilla/setup.h"

// Adds the filter at `node`, which is for `rate`, to the pipeline.
BfStatus bf_camilla_add_filter(BfCamilla* setup, const BfYamlNode* node,
                               const BfSelection* channels, uint32_t rate);

// The keys gain, scale, inverted and mute, as a Gain and a mixer's source have them.
double bf_camilla_take_factor(BfKeys* keys, double usual_gain);

// Lets a fader rest at 0 dB, or at the limit under `key` if that is lower. Gives its factor.
double bf_camilla_rest_fader(BfCamilla* setup, size_t fader, BfKeys* keys, const char* key);
