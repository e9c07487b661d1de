#include "dsp/player/array.h"

#include "dsp/player/gain.h"

#include <inttypes.h>
#include <string.h>

BfStatus bf_array_check(const BinfoldArray* array, uint32_t channels, const char* name,
                        BfError* error)
{
    if (array->channels != channels) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "the %s has %u channel%s, and the filter has %u",
                       name, array->channels, bf_plural(array->channels), channels);
    }
    return array->first || !array->frames
               ? BF_OK
               : BF_FAIL(error, BF_BAD_ARGUMENT, "the %s's samples are null", name);
}

static char* place_of(const BinfoldArray* array, uint64_t frame, uint32_t channel)
{
    return (char*)array->first + (ptrdiff_t)frame * array->frame_stride +
           (ptrdiff_t)channel * array->channel_stride;
}

static inline void move(char* restrict samples, float* restrict plane, size_t frames,
                        bool is_double, ptrdiff_t stride, bool is_read)
{
    for (size_t i = 0; i < frames; ++i) {
        char* sample = samples + (ptrdiff_t)i * stride;
        double wide = is_read ? 0 : plane[i];
        void* own = is_double ? (void*)&wide : &plane[i];
        memcpy(is_read ? own : sample, is_read ? sample : own,
               is_double ? sizeof(double) : sizeof(float));
        if (is_read && is_double) {
            plane[i] = (float)wide;
        }
    }
}

// Each case is a loop of its own, and with a constant stride it is vectorised.
static inline void move_channel(const BinfoldArray* array, char* samples, float* plane,
                                size_t frames, bool is_read)
{
    const ptrdiff_t stride = array->frame_stride;
    if (array->is_double && stride == sizeof(double)) {
        move(samples, plane, frames, true, sizeof(double), is_read);
    } else if (array->is_double) {
        move(samples, plane, frames, true, stride, is_read);
    } else if (stride == sizeof(float)) {
        memcpy(is_read ? (void*)plane : samples, is_read ? (void*)samples : plane,
               frames * sizeof *plane);
    } else {
        move(samples, plane, frames, false, stride, is_read);
    }
}

BfStatus bf_array_read(const BinfoldArray* array, uint64_t first, float* const* planes,
                       size_t* frames, BfError* error)
{
    *frames = array->frames - first < *frames ? (size_t)(array->frames - first) : *frames;
    for (uint32_t c = 0; *frames && c < array->channels; ++c) {
        move_channel(array, place_of(array, first, c), planes[c], *frames, true);
        const size_t finite = bf_finite_length(planes[c], *frames);
        if (finite < *frames) {
            return BF_FAIL(error, BF_BAD_ARGUMENT,
                           "frame %" PRIu64 " of input %u is not finite, or too large for a float",
                           first + finite, c);
        }
    }
    return BF_OK;
}

BfStatus bf_array_write(const BinfoldArray* array, uint64_t first, float* const* planes,
                        size_t frames, BfError* error)
{
    if (first + frames > array->frames) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "the result is longer than the output's %" PRIu64 " frames", array->frames);
    }
    for (uint32_t c = 0; frames && c < array->channels; ++c) {
        if (bf_finite_length(planes[c], frames) < frames) {
            return BF_FAIL(error, BF_OVER_LIMIT, "the result grew too large for a float");
        }
        move_channel(array, place_of(array, first, c), planes[c], frames, false);
    }
    return BF_OK;
}
