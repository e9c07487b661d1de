// The device's transforms against their definition in dsp/plan/executor.h. Each fails the running
// test if they differ. Neither uses the other, so errors cannot cancel.
#pragma once

#include "dsp/plan/executor.h"

void check_forward(BfDevice* device, uint32_t block);
void check_inverse(BfDevice* device, uint32_t block);
