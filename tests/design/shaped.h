// What the suites of shaping share.
#pragma once

#include "tests/design/measure.h"
#include "tests/support/loading.h"
#include "tests/support/suite.h"

// A shaped copy. `second` and `shaped` may be null.
BfResponse* shaped_copy(const BfResponse* first, const BfResponse* second, BfShaping shaping,
                        BfShaped* shaped);

// Loading must succeed.
BfResponse* response_from(Loading request);
BfResponse* preset_at(const char* name, uint32_t rate, uint32_t inputs);

// One path: `delay` zeros, then white noise that falls by 60 dB in `seconds`, over a floor at
// `floor_db`.
BfResponse* noisy_room(uint32_t delay, uint32_t length, double seconds, double floor_db);

// One path with one tap of 1.
BfResponse* lone_tap(uint32_t frame, uint32_t length);

// The mean square of the taps from `first` on, in dB. Past the end they are zeros.
double level_db(const BfFir* fir, uint32_t first, uint32_t count);

void assert_same_taps(const float* actual, const float* wanted, size_t count);
