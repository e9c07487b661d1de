// CamillaDSP's filters that are given as taps or as coefficients.
#pragma once

#include "dsp/load/camilla/setup.h"

BfCamillaReader bf_camilla_conv;
BfCamillaReader bf_camilla_difference_equation;
