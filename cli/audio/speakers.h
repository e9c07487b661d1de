// Ogg keeps surround channels in an order of its own, which libsndfile passes on as it is. All else
// here, the HeSuVi layout included, has them in WAV's order.
#pragma once

#include <stddef.h>
#include <stdint.h>

// These reorder interleaved frames in place.
void cli_order_from_ogg(float* samples, uint32_t channels, size_t frames);
void cli_order_for_ogg(float* samples, uint32_t channels, size_t frames);
