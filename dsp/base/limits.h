// The product's limits. Anything past them is refused before memory is taken.
#pragma once

#define BF_MAX_TAPS (1U << 24) // on one path
#define BF_MAX_CHANNELS 256U   // inputs, and outputs
#define BF_MIN_RATE 8000U
#define BF_MAX_RATE 768000U
#define BF_MAX_LATENCY (1U << 20) // frames that a live plan may be allowed
#define BF_MAX_CALL (1U << 20)    // frames in the calls that a plan is tuned for
#define BF_MAX_THREADS 64U
