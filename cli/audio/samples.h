// Loops over every sample of a render, written so that the compiler vectorises them.
#pragma once

#include <stddef.h>
#include <stdint.h>

// What a full-scale sample may become by an engine's rounding. Holding that to 1 is no clipping.
#define CLI_FULL_SCALE (1 + 0x1p-20F)

// The highest level whose dither still fits in 16 bits.
#define CLI_DITHER_ROOM (1 - 0x1p-14F)

// Turns NaNs and infinities into 0, and returns how many there were.
size_t cli_scrub(float* samples, size_t count);

// The largest of `peak` and the samples' magnitudes; not finite if a sample is not.
float cli_raise_peak(float peak, const float* samples, size_t count);

// Holds finite samples to 1, and returns how many were past CLI_FULL_SCALE.
size_t cli_clip(float* samples, size_t count);

// Rounds samples that are within full scale to 16, 24 or 32 bits, at the top of each word. 16 bits
// get triangular dither, which depends only on a sample's number, counted from `first`.
void cli_quantize(const float* samples, int32_t* words, size_t count, unsigned bits,
                  uint64_t first);

// Uniform bits that depend only on `index`.
static inline uint32_t cli_random(uint32_t index)
{
    uint32_t bits = (index + 1) * 0x9E3779B1U;
    bits = (bits ^ bits >> 16) * 0x85EBCA6BU;
    bits = (bits ^ bits >> 13) * 0xC2B2AE35U;
    return bits ^ bits >> 16;
}
