// CamillaDSP's filters that are made of biquads.
#pragma once

#include "dsp/load/camilla/setup.h"

BfCamillaReader bf_camilla_biquad;
BfCamillaReader bf_camilla_combo;

// The two shelves of a Loudness.
BfStatus bf_camilla_lift_ends(BfCamillaFilter* filter, double low_db, double high_db);
