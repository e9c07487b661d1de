// The pipeline of a CamillaDSP config: its steps, and the mixers that they name.
#pragma once

#include "dsp/load/camilla/setup.h"

// Runs the steps of the config at `root`, whose sections are of the right kinds.
BfStatus bf_camilla_run_steps(BfCamilla* setup, const BfYamlNode* root);

// For a config that states no count of inputs: that of its first mixer, or else the audio's.
uint32_t bf_camilla_inputs_of_steps(const BfLoadRequest* request, const BfYamlNode* root);
