#include "dsp/spatial/rotator.h"

#include "dsp/spatial/harmonics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    BAND = 2 * BF_MAX_ORDER + 1, // the most harmonics of one order, which mix only with each other
    MOST_POINTS = BF_SPHERE_POINTS(BF_MAX_ORDER + 1),
    PIECE = 64, // frames
};

// What is left of a zero by the rounding of doubles.
#define NO_GAIN 1e-12

// For each output, the gain of each input of its order.
typedef struct {
    float gains[BF_MAX_HARMONICS][BAND];
} Matrix;

struct BfRotator {
    uint32_t harmonics;
    uint32_t rings;
    uint32_t fade_frames;
    uint32_t fade_left;
    bool is_fresh;
    bool has_news; // `to` is not for `aim`
    BfHead aim;
    Matrix from;
    Matrix to;
    BfSpherePoint points[MOST_POINTS];
    double values[MOST_POINTS][BF_MAX_HARMONICS];
};

BfRotator* bf_rotator_new(uint32_t harmonics, uint32_t rate)
{
    BfRotator* rotator = malloc(sizeof *rotator);
    if (!rotator) {
        return NULL;
    }
    const uint32_t rings = bf_order_of(harmonics);
    *rotator =
        (BfRotator){harmonics, rings, bf_turn_frames(rate), .is_fresh = true, .has_news = true};
    bf_sphere_points(rings, rotator->points);
    for (uint32_t p = 0; p < BF_SPHERE_POINTS(rings); ++p) {
        bf_harmonics(rotator->points[p].direction, harmonics, rotator->values[p]);
    }
    return rotator;
}

void bf_rotator_aim(BfRotator* rotator, BfHead head)
{
    const BfHead aim = rotator->aim;
    rotator->has_news |= head.yaw != aim.yaw || head.pitch != aim.pitch || head.roll != aim.roll;
    rotator->aim = head;
}

void bf_rotator_reset(BfRotator* rotator)
{
    rotator->is_fresh = true;
    rotator->fade_left = 0;
}

// Each harmonic, as the head sees it, is projected on those of the room.
static void take_aim(BfRotator* rotator)
{
    const BfPose pose = bf_pose_of(rotator->aim);
    double sums[BF_MAX_HARMONICS][BAND] = {{0}};
    for (uint32_t p = 0; p < BF_SPHERE_POINTS(rotator->rings); ++p) {
        double seen[BF_MAX_HARMONICS];
        bf_harmonics(bf_seen_from(&pose, rotator->points[p].direction), rotator->harmonics, seen);
        for (uint32_t o = 0; o < rotator->harmonics; ++o) {
            const uint32_t order = bf_order_of(o);
            const double weight = (2 * order + 1) * rotator->points[p].weight * seen[o];
            for (uint32_t i = 0; i <= 2 * order; ++i) {
                sums[o][i] += weight * rotator->values[p][order * order + i];
            }
        }
    }
    rotator->from = rotator->to;
    for (uint32_t o = 0; o < rotator->harmonics; ++o) {
        for (uint32_t i = 0; i < BAND; ++i) {
            rotator->to.gains[o][i] = fabs(sums[o][i]) < NO_GAIN ? 0 : (float)sums[o][i];
        }
    }
    rotator->has_news = false;
    rotator->fade_left = rotator->is_fresh ? 0 : rotator->fade_frames;
}

static void mix(const float* gains, float band[BAND][PIECE], uint32_t width, uint32_t frames,
                float* restrict sum)
{
    memset(sum, 0, frames * sizeof *sum);
    for (uint32_t i = 0; i < width; ++i) {
        const float gain = gains[i];
        for (uint32_t t = 0; gain != 0 && t < frames; ++t) {
            sum[t] += gain * band[i][t];
        }
    }
}

// The fade has the shape of the bank's.
static void fade_from(const BfRotator* rotator, const float* old, uint32_t frames, float* sum)
{
    for (uint32_t t = 0; t < frames; ++t) {
        const float left = (float)(rotator->fade_left - t - 1) / (float)rotator->fade_frames;
        sum[t] += left * left * (3 - 2 * left) * (old[t] - sum[t]);
    }
}

static void run_order(const BfRotator* rotator, uint32_t order, const float* const* inputs,
                      float* const* outputs, size_t offset, uint32_t frames)
{
    const uint32_t first = order * order;
    const uint32_t width = 2 * order + 1;
    float band[BAND][PIECE];
    for (uint32_t i = 0; i < width; ++i) {
        if (inputs[first + i]) {
            memcpy(band[i], inputs[first + i] + offset, frames * sizeof(float));
        } else {
            memset(band[i], 0, sizeof band[i]);
        }
    }
    for (uint32_t o = first; o < first + width; ++o) {
        mix(rotator->to.gains[o], band, width, frames, outputs[o] + offset);
        if (rotator->fade_left) {
            float old[PIECE];
            mix(rotator->from.gains[o], band, width, frames, old);
            fade_from(rotator, old, frames, outputs[o] + offset);
        }
    }
}

void bf_rotator_run(BfRotator* rotator, const float* const* inputs, float* const* outputs,
                    size_t frames)
{
    for (size_t done = 0; done < frames;) {
        if (rotator->has_news && !rotator->fade_left) {
            take_aim(rotator);
        }
        rotator->is_fresh = false;
        uint32_t length = frames - done < PIECE ? (uint32_t)(frames - done) : PIECE;
        length = rotator->fade_left && rotator->fade_left < length ? rotator->fade_left : length;
        for (uint32_t order = 0; order < rotator->rings; ++order) {
            run_order(rotator, order, inputs, outputs, done, length);
        }
        rotator->fade_left -= rotator->fade_left ? length : 0;
        done += length;
    }
}

// To turn the sound one way is to turn the filters the other.
BfStatus bf_rotate_filters(BfResponse* response, BfHead head, BfError* error)
{
    const uint32_t harmonics = response->fir_count / 2;
    BfRotator* rotator = bf_rotator_new(harmonics, response->rate);
    if (!rotator) {
        return BF_FAIL_MEMORY(error);
    }
    const BfPose pose = bf_pose_of(head);
    const BfPose back = bf_pose_inverse(&pose);
    bf_rotator_aim(rotator, bf_head_of(&back));
    for (uint32_t ear = 0; ear < 2; ++ear) {
        float* taps[BF_MAX_HARMONICS];
        for (uint32_t h = 0; h < BF_MAX_HARMONICS; ++h) {
            taps[h] = response->firs[2 * (h % harmonics) + ear].taps;
        }
        bf_rotator_run(rotator, (const float* const*)taps, taps, response->firs->length);
    }
    free(rotator);
    return BF_OK;
}
