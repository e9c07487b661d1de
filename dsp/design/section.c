#include "dsp/design/section.h"

#include "dsp/base/limits.h"
#include "dsp/base/memory.h"
#include "dsp/design/taps.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

// Of the slowest pole, until its ringing is 120 dB down.
#define TIME_CONSTANTS 14
// The dropped taps' magnitudes sum to less than this, so no frequency moves by more than -134 dB.
#define DROPPED_GAIN 2e-7
// An impulse is followed until about this much is left, which later sections may still amplify.
#define FOLLOWED_GAIN 1e-10

typedef struct {
    BfRecursion recursion;
    double frames; // its time constant, about
    double s1;
    double s2;
} Running;

double bf_warp(double hz, uint32_t rate)
{
    return tan(M_PI * hz / rate);
}

double bf_butterworth_damping(unsigned order, unsigned pair)
{
    return 2 * sin(M_PI * (2 * pair + 1) / (2 * order));
}

size_t bf_linkwitz_riley_sections(BfSection cut, unsigned order, BfSection* sections)
{
    // The dullest come first, so that no part of the series has a peak for a moving corner to let
    // out.
    if (order % 2) {
        cut.damping = 2; // the pole on the real axis, twice
        *sections++ = cut;
    }
    for (unsigned pair = 0; pair < order / 2; ++pair) {
        cut.damping = bf_butterworth_damping(order, order / 2 - 1 - pair);
        sections[pair] = sections[order / 2 + pair] = cut;
    }
    return order;
}

BfSection bf_low_shelf(double hz, double db, double q, uint32_t rate)
{
    const double root = pow(10, db / 40);
    return (BfSection){bf_warp(hz, rate) / sqrt(root), 1 / q, 1, root / q, root * root};
}

BfSection bf_high_shelf(double hz, double db, double q, uint32_t rate)
{
    const double root = pow(10, db / 40);
    return (BfSection){bf_warp(hz, rate) * sqrt(root), 1 / q, root * root, root / q, 1};
}

BfRecursion bf_section_recursion(const BfSection* section)
{
    const double corner = section->corner;
    const double scale = 1 / (1 + corner * (corner + section->damping));
    // The high-pass output is the input less the two others, so it is shared out among them.
    const double band = (section->band - section->high * section->damping) * scale;
    const double low = section->low - section->high;
    const double through = corner * (band + low * corner * scale);
    return (BfRecursion){
        .keep = 2 * scale - 1,
        .feed = 2 * scale * corner,
        .pass = 2 * scale * corner * corner,
        .from_input = section->high + through,
        .from_first = band + low * corner * scale,
        .from_second = low - through,
    };
}

double complex bf_sections_gain(const BfSection* sections, size_t count, double warped)
{
    double complex gain = 1;
    for (const BfSection* s = sections; s < sections + count; ++s) {
        const double x = warped / s->corner;
        const double re = 1 - x * x;
        const double im = s->damping * x;
        const double scale = 1 / (re * re + im * im);
        gain *= (s->low - s->high * x * x + I * (s->band * x)) * (re * scale - I * (im * scale));
    }
    return gain;
}

// Gives the next tap of the impulse response, and in `left` about the sum of all that follow.
static double next_tap(Running* sections, size_t count, double x, double* left)
{
    *left = 0;
    for (Running* s = sections; s < sections + count; ++s) {
        const BfRecursion* r = &s->recursion;
        const double s1 = s->s1;
        const double difference = x - s->s2;
        x = r->from_input * x + r->from_first * s1 + r->from_second * s->s2;
        s->s1 = r->keep * s1 + r->feed * difference;
        s->s2 += r->feed * s1 + r->pass * difference;
        *left += (fabs(s->s1) + fabs(s->s2)) * s->frames;
    }
    return x;
}

static void start(Running* running, const BfSection* sections, size_t count)
{
    for (size_t s = 0; s < count; ++s) {
        const BfRecursion recursion = bf_section_recursion(&sections[s]);
        const double damping = sections[s].damping;
        running[s] = (Running){recursion, .frames = (damping + 1 / damping) / recursion.feed};
    }
}

// The impulse is run twice: once to learn how long it rings, and once into the taps.
static BfStatus append_taps(Running* running, const BfSection* sections, size_t count,
                            BfResponse* response, BfError* error)
{
    uint32_t length = 0;
    double left = 1;
    start(running, sections, count);
    for (; !(left < FOLLOWED_GAIN) && length <= BF_MAX_TAPS; ++length) {
        next_tap(running, count, length == 0, &left);
    }
    if (length > BF_MAX_TAPS) {
        return BF_FAIL(error, BF_OVER_LIMIT, "the filter would ring for over the limit of %u taps",
                       BF_MAX_TAPS);
    }
    float* taps = NULL;
    BF_TRY(bf_append_fir(response, length, &taps, error));
    start(running, sections, count);
    for (uint32_t t = 0; t < length; ++t) {
        taps[t] = (float)next_tap(running, count, t == 0, &left);
    }
    for (double dropped = 0; length > 1; --length) {
        dropped += fabsf(taps[length - 1]);
        if (dropped > DROPPED_GAIN) {
            break;
        }
    }
    response->firs[response->fir_count - 1].length = length;
    return BF_OK;
}

// About how many frames it rings.
static double likely_length(const BfSection* section)
{
    return TIME_CONSTANTS * fmax(section->damping / 2, 1 / section->damping) *
           (section->corner + 1 / section->corner);
}

BfStatus bf_design_sections(const BfSection* sections, size_t count, BfResponse* response,
                            BfError* error)
{
    double length = 1;
    for (size_t s = 0; s < count; ++s) {
        length = fmax(length, ceil(likely_length(&sections[s])));
    }
    BF_TRY(bf_check_length(length, error));
    BF_TRY(bf_memory_check((uint64_t)length * sizeof(float), "the filter", error));
    Running* running = calloc(count + 1, sizeof *running);
    if (!running) {
        return BF_FAIL_MEMORY(error);
    }
    const BfFloatMode mode = bf_flush_denormals();
    const BfStatus status = append_taps(running, sections, count, response, error);
    bf_set_float_mode(mode);
    free(running);
    return status;
}
