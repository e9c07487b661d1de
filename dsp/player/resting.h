// The loops for a cascade whose sections stand still. They take whole strides.
#pragma once

#include "dsp/player/cascade_state.h"

BF_REALTIME BfCascadeLoop bf_run_resting;

// On x86-64.
BF_REALTIME BfCascadeLoop bf_run_resting_avx2;
BF_REALTIME BfCascadeLoop bf_run_resting_avx512;
