#include "dsp/shape/envelope.h"

#include <math.h>

// The part of the sound that is taken for its noise floor: late, but before a fade at the end.
#define FLOOR_FROM 0.7
#define FLOOR_TO 0.9
#define LEAST_OVER_FLOOR 4.0 // 6 dB
#define LEAST_FALL 1.4       // from one window to the next: 1.5 dB
#define MOST_FALL 1e8        // from the first: any lower is the rounding of the taps

enum {
    LEAST_WINDOWS = 4,
};

static double mean_between(const double* energies, size_t first, size_t end)
{
    double sum = 0;
    for (size_t s = first; s < end; ++s) {
        sum += energies[s];
    }
    return end > first ? sum / (double)(end - first) : 0;
}

// The step by which all but `db` of the energy over the floor has passed.
static size_t step_at(const double* energies, size_t first, size_t count, double floor, double db)
{
    double total = 0;
    double sum = 0;
    for (size_t s = first; s < count; ++s) {
        sum += energies[s] - floor;
        total = fmax(total, sum);
    }
    double left = total * (1 - pow(10, db / 10));
    while (first < count && left > 0) {
        left -= energies[first++] - floor;
    }
    return first;
}

BfEnvelope bf_envelope_fit(const double* energies, size_t count, size_t start)
{
    const size_t first = start / BF_ENVELOPE_STEP + 1;
    if (first >= count) {
        return (BfEnvelope){0};
    }
    const double span = (double)(count - first);
    const double floor = mean_between(energies, first + (size_t)(FLOOR_FROM * span),
                                      first + (size_t)(FLOOR_TO * span));
    size_t from = step_at(energies, first, count, floor, -5);
    size_t window = step_at(energies, first, count, floor, -15) - from + 1;
    double least = LEAST_OVER_FLOOR * floor;
    // A sound that is cut off long before it has died away has no floor.
    if (window > (count - first) / LEAST_WINDOWS + 1) {
        from = first;
        window = (count - first) / LEAST_WINDOWS + 1;
        least = 0;
    }

    BfEnvelope envelope = {.window = (double)window * BF_ENVELOPE_STEP};
    double most = INFINITY;
    size_t end = from;
    for (; envelope.knot_count < BF_MOST_KNOTS && end + window <= count; end += window) {
        const double power = mean_between(energies, end, end + window);
        if (power <= least || power > most) {
            break;
        }
        envelope.levels[envelope.knot_count++] = log(power);
        least = fmax(least, power / MOST_FALL);
        most = power / LEAST_FALL;
    }
    if (envelope.knot_count < 2) {
        return (BfEnvelope){0};
    }
    envelope.first_knot = (double)from * BF_ENVELOPE_STEP + envelope.window / 2;
    envelope.start = fmax((double)start, envelope.first_knot - envelope.window);
    envelope.end = (double)end * BF_ENVELOPE_STEP;
    return envelope;
}

double bf_envelope_at(const BfEnvelope* envelope, double frame)
{
    const double* levels = envelope->levels;
    const size_t last = envelope->knot_count - 1;
    const double place = (frame - envelope->first_knot) / envelope->window;
    if (place >= (double)last) {
        return levels[last] + (place - (double)last) * (levels[last] - levels[0]) / (double)last;
    }
    const size_t knot = place > 0 ? (size_t)place : 0;
    return levels[knot] + (place - (double)knot) * (levels[knot + 1] - levels[knot]);
}
