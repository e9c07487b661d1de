#include "dsp/measure/sweep.h"

#include "dsp/design/taps.h"

#include <math.h>

#define FADE_IN_OCTAVES 0.5
#define FADE_OUT_OCTAVES (1 / 48.0)
#define LEAD_SECONDS 0.5
#define MARKER_SECONDS 0.2
#define MARKER_TOP_HZ 12000.0
#define MARKER_OCTAVES 4.0
#define TICKS 50.0 // in a second. All begins on one, which is a whole frame at every usual rate

typedef struct {
    double low_hz;
    double pace; // L
    double seconds;
    double fade_in;
    double fade_out;
} Chirp;

static void add_chirp(BfAudio* audio, uint32_t channel, double start, Chirp chirp, double level_db)
{
    float* samples = audio->planes[channel] + lround(start * audio->rate);
    const double end = fmin(chirp.seconds, chirp.pace * log(audio->rate / 2.0 / chirp.low_hz));
    const double level = pow(10, level_db / 20);
    for (size_t frame = 0; (double)frame < end * audio->rate; ++frame) {
        const double t = (double)frame / audio->rate;
        const double fade =
            bf_fade_out(1 - t / chirp.fade_in) * bf_fade_out(1 - (end - t) / chirp.fade_out);
        samples[frame] = (float)(level * fade *
                                 sin(2 * M_PI * chirp.low_hz * chirp.pace * expm1(t / chirp.pace)));
    }
}

static double to_ticks(double seconds)
{
    return ceil(seconds * TICKS) / TICKS;
}

BfStatus bf_sweep_make(const BfSweepDesign* design, uint32_t rate, BfAudio* audio, BfError* error)
{
    const double low = design->low_hz;
    if (fmin(design->high_hz, rate / 2.0) < 2 * low) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "a sweep from %g Hz needs an octave or more, and would end at %g Hz", low,
                       fmin(design->high_hz, rate / 2.0));
    }
    const double span = log(design->high_hz / low);
    const double pace = fmax(round(low * design->seconds / span), 1) / low;
    const Chirp sweep = {low, pace, pace * span, pace * M_LN2 * fmin(FADE_IN_OCTAVES, span / 8),
                         pace * M_LN2 * FADE_OUT_OCTAVES};
    const double top = fmin(design->high_hz, fmax(MARKER_TOP_HZ, 2 * low));
    const double bottom = fmax(low, top / exp2(MARKER_OCTAVES));
    const Chirp marker = {bottom, MARKER_SECONDS / log(top / bottom), MARKER_SECONDS,
                          MARKER_SECONDS / 4, MARKER_SECONDS / 10};

    const double marking =
        design->has_markers ? to_ticks(MARKER_SECONDS + design->tail_seconds) : 0;
    const double period = to_ticks(sweep.seconds + design->tail_seconds);
    const uint32_t takes = design->channels * design->repeats;
    const double end = LEAD_SECONDS + marking + takes * period;
    const double ending = design->has_markers ? MARKER_SECONDS + LEAD_SECONDS : 0;
    BF_TRY(bf_audio_new(audio, rate, design->channels, ceil((end + ending) * rate), "the sweep",
                        error));
    for (uint32_t take = 0; take < takes; ++take) {
        add_chirp(audio, take % design->channels, LEAD_SECONDS + marking + take * period, sweep,
                  design->level_db);
    }
    for (int side = 0; design->has_markers && side < 2; ++side) {
        add_chirp(audio, 0, side ? end : LEAD_SECONDS, marker, design->level_db);
    }
    return BF_OK;
}
