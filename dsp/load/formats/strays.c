#include "dsp/load/formats/strays.h"

#include "dsp/base/limits.h"
#include "dsp/load/formats/columns.h"

#include <math.h>

enum {
    HEAD_VALUES = 8,  // at either end, in which a rate or a count may have strayed
    LEAST_STRAY = 16, // that stands out by its size alone
};

bool bf_table_has_fractions(const BfSound* sound, uint64_t first_frame)
{
    for (uint32_t c = 0; c < sound->channels; ++c) {
        for (uint64_t f = first_frame; f < sound->frames; ++f) {
            if (sound->taps[c][f] != floorf(sound->taps[c][f])) {
                return true;
            }
        }
    }
    return false;
}

// The value at `index`, in the order of a table's lines.
static float value_at(const BfSound* sound, uint64_t index)
{
    return sound->taps[index % sound->channels][index / sound->channels];
}

static bool is_rate_in_khz(float value)
{
    return value == 44.1F || value == 88.2F || value == 176.4F;
}

// Whether all but a few values at either end, which may be a header's, are within full scale.
static bool is_quiet_within(const BfSound* sound)
{
    const uint64_t count = sound->frames * sound->channels;
    uint64_t fractions = 0;
    for (uint64_t v = 0; v < count; ++v) {
        const float size = fabsf(value_at(sound, v));
        const bool is_at_an_end = v < HEAD_VALUES || v + HEAD_VALUES >= count;
        if (size > 1 && !(is_at_an_end && (size == floorf(size) || is_rate_in_khz(size)))) {
            return false;
        }
        fractions += size > 0 && size < 1;
    }
    return fractions >= HEAD_VALUES;
}

// Among whole numbers a header's need not be the largest, so only its place tells.
static bool is_headed(const BfSound* sound)
{
    const float first = value_at(sound, 0);
    const bool is_count = sound->channels == 1 && first >= LEAST_STRAY &&
                          first == (float)(sound->frames - 1) &&
                          fabsf(value_at(sound, 1) - first) > 1;
    return is_count || (first > INT16_MAX && bf_is_usual_rate(first));
}

BfStatus bf_check_strays(BfLoader* loader, const BfSound* sound)
{
    const uint64_t count = sound->frames * sound->channels;
    if (!sound->channels) {
        return BF_OK;
    }
    uint64_t top = 0;
    for (uint64_t v = 1; v < count; ++v) {
        top = fabsf(value_at(sound, v)) > fabsf(value_at(sound, top)) ? v : top;
    }
    const bool is_first = is_headed(sound);
    top = is_first ? 0 : top;
    const double value = value_at(sound, top);
    if (value < 4 || (top >= HEAD_VALUES && top + HEAD_VALUES + sound->channels < count) ||
        (value != floor(value) && !is_rate_in_khz((float)value))) {
        return BF_OK;
    }
    const bool is_among_fractions = bf_table_has_fractions(sound, 0);
    const bool is_rate = is_among_fractions ? value >= BF_MIN_RATE && value <= BF_MAX_RATE
                                            : bf_is_usual_rate(value) && value > INT16_MAX;
    const uint64_t after = (count - top - 1) / sound->channels;
    const bool is_count = (is_among_fractions || is_first) && top < 2 &&
                          (value == (double)after || value == (double)(count - top - 1) ||
                           value == (double)after - 1);
    // Scaled taps with fractions may reach any whole number by chance, but not alone.
    uint64_t peers = 0;
    for (uint64_t v = 0; v < count; ++v) {
        const double other = fabsf(value_at(sound, v));
        peers += v != top && other != floor(other) && other > value / 3;
    }
    if (peers || !(is_rate || is_count || (value >= LEAST_STRAY && is_quiet_within(sound)))) {
        return BF_OK;
    }
    return BF_FAIL(loader->error, BF_BAD_FILE, "the %.9g among the taps looks like %s",
                   round(10 * value) / 10,
                   is_count  ? "their count; remove it, or put a # before it"
                   : is_rate ? "a sample rate; write '# Sample rate:' before it, above the taps"
                             : "part of a header; put a # before each line that is not a tap");
}
