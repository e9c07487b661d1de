#include "dsp/player/live.h"

#include "dsp/base/clamp.h"
#include "dsp/player/delay.h"
#include "dsp/player/gain.h"
#include "dsp/player/sweep.h"

#define MAKEUPS_PER_SECOND 100U // at most: each costs about as much as a short call
#define JUMP_DB 12.0            // of a shelf or of the make-up gain; see BfTuning

// The low bits of a tuning's kind say which of its two filters are on. A slope is in the rest.
enum {
    LOW = 1,
    HIGH = 2,
    SLOPE = 4,
};

struct BfLive {
    uint32_t rate;
    uint32_t channels;
    bool is_at_rest;
    uint64_t quiet; // frames of silence in, lately

    BfCuts cuts;
    const BfMakeup* makeup;
    bool are_cuts_new;
    uint32_t cuts_wait; // frames before they may be corrected again

    BfDelay* delay;
    BfSweep* cut_sweep;
    BfSweep* shelf_sweep;
    BfGlide widening;
};

static double to_octaves(double hz)
{
    return hz > 0 ? log2(hz) : 0;
}

static double to_hz(double octaves, uint32_t rate)
{
    return fmin(exp2(octaves), BF_HIGHEST_TONE * rate);
}

// The make-up gain is part of the filter, so that it can never lag behind cuts that open up.
static BfTuning tuning_of_cuts(const BfCuts* cuts, const BfMakeup* makeup)
{
    const unsigned on = (cuts->low_hz > 0 ? LOW : 0) | (cuts->high_hz > 0 ? HIGH : 0);
    if (!on) {
        return (BfTuning){0};
    }
    const double db = makeup ? 20 * log10(bf_makeup_gain(makeup, *cuts)) : 0;
    return (BfTuning){on + SLOPE * cuts->slope,
                      {to_octaves(cuts->low_hz), to_octaves(cuts->high_hz), db / JUMP_DB}};
}

static size_t tune_cuts(const BfTuning* tuning, uint32_t rate, BfSection* sections)
{
    const BfCuts cuts = {
        .low_hz = tuning->kind & LOW ? to_hz(tuning->values[0], rate) : 0,
        .high_hz = tuning->kind & HIGH ? to_hz(tuning->values[1], rate) : 0,
        .slope = tuning->kind / SLOPE,
    };
    const size_t count = bf_cut_sections(&cuts, rate, sections);
    const double gain = pow(10, tuning->values[2] * JUMP_DB / 20);
    sections[count - 1].high *= gain;
    sections[count - 1].band *= gain;
    sections[count - 1].low *= gain;
    return count;
}

// Both shelves run if either is on, which costs no more, and lets one pass through 0 dB.
static BfTuning tuning_of_shelves(const BfTone* tone)
{
    if (tone->low_shelf.db == 0 && tone->high_shelf.db == 0) {
        return (BfTuning){0};
    }
    return (BfTuning){LOW | HIGH,
                      {to_octaves(tone->low_shelf.hz), tone->low_shelf.db / JUMP_DB,
                       to_octaves(tone->high_shelf.hz), tone->high_shelf.db / JUMP_DB}};
}

static size_t tune_shelves(const BfTuning* tuning, uint32_t rate, BfSection* sections)
{
    const BfTone tone = {
        .low_shelf = {tuning->values[1] * JUMP_DB, to_hz(tuning->values[0], rate)},
        .high_shelf = {tuning->values[3] * JUMP_DB, to_hz(tuning->values[2], rate)},
    };
    bf_shelf_sections(&tone, rate, sections);
    return 2;
}

BfLive* bf_live_new(uint32_t rate, uint32_t channels, BfArena* arena)
{
    BfLive* live = bf_arena_take(arena, 1, sizeof *live);
    if (!live) {
        return NULL;
    }
    live->rate = rate;
    live->channels = channels;
    live->is_at_rest = true;
    live->delay = bf_delay_new(rate, channels, arena);
    live->cut_sweep = bf_sweep_new(tune_cuts, rate, channels, arena);
    live->shelf_sweep = bf_sweep_new(tune_shelves, rate, channels, arena);
    if (!live->delay || !live->cut_sweep || !live->shelf_sweep) {
        bf_live_free(live);
        return NULL;
    }
    return live;
}

void bf_live_free(BfLive* live)
{
    if (live) {
        bf_delay_free(live->delay);
    }
}

void bf_live_page_in(BfLive* live)
{
    bf_delay_page_in(live->delay);
}

BfLiveSettings bf_live_in_range(const BfLiveSettings* settings, uint32_t rate)
{
    const BfCuts* cuts = &settings->cuts;
    const double top = BF_HIGHEST_TONE * rate;
    const bool has_high = cuts->high_hz > 0 && cuts->high_hz < top;
    return (BfLiveSettings){
        .predelay_ms = bf_clamp(settings->predelay_ms, 0, BF_MAX_DELAY_MS),
        .cuts.low_hz = cuts->low_hz > 0 ? bf_clamp(cuts->low_hz, BF_LOWEST_TONE_HZ, top) : 0,
        .cuts.high_hz = has_high ? bf_clamp(cuts->high_hz, BF_LOWEST_TONE_HZ, top) : 0,
        .cuts.slope = cuts->slope && bf_is_cut_slope(cuts->slope) ? cuts->slope : BF_STEEPEST_CUT,
        .tone = bf_tone_in_range(&settings->tone, rate),
    };
}

static bool are_equal_cuts(const BfCuts* a, const BfCuts* b)
{
    return a->low_hz == b->low_hz && a->high_hz == b->high_hz && a->slope == b->slope;
}

static bool are_equal_shelves(BfShelf a, BfShelf b)
{
    return a.db == b.db && a.hz == b.hz;
}

bool bf_live_are_equal(const BfLiveSettings* a, const BfLiveSettings* b)
{
    return a->predelay_ms == b->predelay_ms && are_equal_cuts(&a->cuts, &b->cuts) &&
           are_equal_shelves(a->tone.low_shelf, b->tone.low_shelf) &&
           are_equal_shelves(a->tone.high_shelf, b->tone.high_shelf) &&
           a->tone.widening == b->tone.widening;
}

static void pass_on_cuts(BfLive* live)
{
    const BfTuning tuning = tuning_of_cuts(&live->cuts, live->makeup);
    bf_sweep_set(live->cut_sweep, &tuning);
    live->are_cuts_new = false;
    live->cuts_wait = live->makeup && tuning.kind ? live->rate / MAKEUPS_PER_SECOND : 0;
}

void bf_live_set(BfLive* live, const BfLiveSettings* settings, const BfMakeup* makeup)
{
    live->are_cuts_new |= !are_equal_cuts(&live->cuts, &settings->cuts) || makeup != live->makeup;
    live->cuts = settings->cuts;
    live->makeup = makeup;
    const BfTuning shelves = tuning_of_shelves(&settings->tone);
    bf_sweep_set(live->shelf_sweep, &shelves);
    bf_delay_set(live->delay, settings->predelay_ms);
    if (live->channels == 2) {
        bf_glide_to(&live->widening, settings->tone.widening, live->rate * BF_FADE_MS / 1000);
    }
}

// What was set while at rest is taken up only now, so that it costs nothing in silence.
static void start(BfLive* live)
{
    if (live->are_cuts_new) {
        pass_on_cuts(live);
    }
    bf_delay_reset(live->delay);
    bf_sweep_reset(live->cut_sweep);
    bf_sweep_reset(live->shelf_sweep);
    live->widening.left = 0;
    live->is_at_rest = false;
}

static void widen(BfGlide* widening, float* restrict left, float* restrict right, uint32_t frames)
{
    uint32_t t = 0;
    for (; t < frames && t < widening->left; ++t) {
        const float more = (float)(bf_glide_at(widening, t) / 2) * (left[t] - right[t]);
        left[t] += more;
        right[t] -= more;
    }
    const float half = (float)(widening->target / 2);
    for (size_t rest = t; half != 0 && rest < frames; ++rest) {
        const float more = half * (left[rest] - right[rest]);
        left[rest] += more;
        right[rest] -= more;
    }
    bf_glide_advance(widening, frames);
}

BF_HOT void bf_live_expect(const BfLive* live, uint32_t frames)
{
    bf_delay_expect(live->delay, frames);
    bf_sweep_expect(live->cut_sweep);
    bf_sweep_expect(live->shelf_sweep);
}

BF_HOT void bf_live_run(BfLive* live, float* const* planes, uint32_t frames)
{
    const bool is_silent = bf_are_silent(planes, live->channels, frames);
    if (live->is_at_rest && is_silent) {
        return;
    }
    if (live->is_at_rest) {
        start(live);
    } else if (live->are_cuts_new && !live->cuts_wait) {
        pass_on_cuts(live);
    }
    live->cuts_wait -= live->cuts_wait < frames ? live->cuts_wait : frames;
    bf_delay_run(live->delay, planes, frames);
    bf_sweep_run(live->cut_sweep, planes, frames);
    bf_sweep_run(live->shelf_sweep, planes, frames);
    if (live->channels == 2) {
        widen(&live->widening, planes[0], planes[1], frames);
    }
    live->quiet = is_silent ? live->quiet + frames : 0;
    live->is_at_rest = is_silent && live->quiet >= bf_delay_reach(live->delay) &&
                       bf_sweep_has_died(live->cut_sweep) && bf_sweep_has_died(live->shelf_sweep);
}

void bf_live_reset(BfLive* live)
{
    live->is_at_rest = true;
}

void bf_live_wake(BfLive* live)
{
    live->quiet = 0;
    if (live->is_at_rest) {
        start(live);
    }
}

void bf_live_follow(BfLive* live, const BfLive* before)
{
    if (live->is_at_rest && !before->is_at_rest && bf_delay_waits(before->delay)) {
        bf_live_wake(live);
        bf_delay_start_as(live->delay, before->delay);
    }
}

bool bf_live_is_at_rest(const BfLive* live)
{
    return live->is_at_rest;
}

BF_HOT bool bf_live_is_off(const BfLive* live)
{
    return live->cuts.low_hz == 0 && live->cuts.high_hz == 0 && bf_delay_is_off(live->delay) &&
           bf_sweep_is_off(live->cut_sweep) && bf_sweep_is_off(live->shelf_sweep) &&
           live->widening.target == 0 && !live->widening.left;
}

uint32_t bf_live_delay(const BfLive* live)
{
    return bf_delay_reach(live->delay);
}
