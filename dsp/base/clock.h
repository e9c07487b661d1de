// Time, for deadlines and load figures.
#pragma once

#include "dsp/base/realtime.h"

#include <stdint.h>
#include <time.h>

#define BF_SECOND UINT64_C(1000000000)
#define BF_FOREVER UINT64_MAX // a deadline that never comes

// Nanoseconds on CLOCK_MONOTONIC, which all processes share.
BF_REALTIME uint64_t bf_now(void);

// `start` is from bf_now().
BF_REALTIME double bf_seconds_since(uint64_t start);

BF_REALTIME struct timespec bf_timespec(uint64_t nanoseconds);
