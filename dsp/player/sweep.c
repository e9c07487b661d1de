#include "dsp/player/sweep.h"

#include "dsp/player/gain.h"

#include <math.h>
#include <string.h>

#define MOVE_MS 40U // a glide or a fade
#define STEP 64U    // frames of a glide between two designs

struct BfSweep {
    uint32_t channels;
    unsigned kind;
    uint32_t fade_left;
    uint32_t now;   // which cascade is in charge; the other is heard only in a fade
    bool is_moving; // else a call needs none of what follows, but for one cascade and its states
    bool is_wanted_new;
    BfTuning wanted;
    BfTuner tuner;
    uint32_t rate;
    uint32_t move_steps;
    BfGlide glides[BF_TUNING_VALUES]; // in steps
    BfCascade cascades[2];
    BfCascadeState states[][2]; // for each pair of channels
};

BfSweep* bf_sweep_new(BfTuner tuner, uint32_t rate, uint32_t channels, BfArena* arena)
{
    const size_t bytes = sizeof(BfSweep) + (channels + 1) / 2 * sizeof(BfCascadeState[2]);
    BfSweep* sweep = bf_arena_take(arena, 1, bytes);
    if (sweep) {
        sweep->tuner = tuner;
        sweep->rate = rate;
        sweep->channels = channels;
        sweep->move_steps = rate * MOVE_MS / 1000 / STEP;
    }
    return sweep;
}

void bf_sweep_set(BfSweep* sweep, const BfTuning* tuning)
{
    sweep->wanted = *tuning;
    sweep->is_wanted_new = true;
}

static void tune(BfSweep* sweep, uint32_t frames)
{
    BfTuning tuning = {.kind = sweep->kind};
    for (uint32_t v = 0; v < BF_TUNING_VALUES; ++v) {
        tuning.values[v] = bf_glide_at(&sweep->glides[v], 0);
    }
    BfSection sections[BF_MAX_CUT_SECTIONS];
    const size_t count = sweep->kind ? sweep->tuner(&tuning, sweep->rate, sections) : 0;
    bf_cascade_tune(&sweep->cascades[sweep->now], sections, count, frames);
}

static void start_afresh(BfSweep* sweep)
{
    sweep->kind = sweep->wanted.kind;
    sweep->is_wanted_new = false;
    for (uint32_t v = 0; v < BF_TUNING_VALUES; ++v) {
        sweep->glides[v] = (BfGlide){.target = sweep->wanted.values[v]};
    }
    for (uint32_t c = 0; sweep->kind && c < sweep->channels; c += 2) {
        memset(&sweep->states[c / 2][sweep->now], 0, sizeof(BfCascadeState));
    }
    tune(sweep, 0);
}

void bf_sweep_reset(BfSweep* sweep)
{
    sweep->fade_left = 0;
    start_afresh(sweep);
}

// A jump waits for a fade that is under way.
static void head_for_wanted(BfSweep* sweep)
{
    bool is_near = sweep->wanted.kind == sweep->kind;
    for (uint32_t v = 0; v < BF_TUNING_VALUES; ++v) {
        is_near &= fabs(sweep->wanted.values[v] - bf_glide_at(&sweep->glides[v], 0)) <= 1;
    }
    if (is_near) {
        for (uint32_t v = 0; v < BF_TUNING_VALUES; ++v) {
            bf_glide_to(&sweep->glides[v], sweep->wanted.values[v], sweep->move_steps);
        }
        sweep->is_wanted_new = false;
    } else if (!sweep->fade_left) {
        sweep->now ^= 1;
        sweep->fade_left = sweep->move_steps * STEP;
        start_afresh(sweep);
    }
}

static void steer(BfSweep* sweep)
{
    if (sweep->is_wanted_new) {
        head_for_wanted(sweep);
    }
    sweep->is_moving = false;
    for (uint32_t v = 0; v < BF_TUNING_VALUES; ++v) {
        sweep->is_moving |= sweep->glides[v].left > 0;
        bf_glide_advance(&sweep->glides[v], 1);
    }
    if (sweep->is_moving) {
        tune(sweep, STEP);
    }
}

// At most STEP frames of `count` channels, 1 or 2.
static void fade_pair(const BfSweep* sweep, BfCascadeState* states, float* const* pair,
                      uint32_t count, uint32_t frames)
{
    const uint32_t old = sweep->now ^ 1;
    const BfSlope falling = bf_slope_falling(sweep->fade_left, sweep->move_steps * STEP);
    float leaving[2][STEP];
    for (uint32_t c = 0; c < count; ++c) {
        memcpy(leaving[c], pair[c], frames * sizeof(float));
        bf_gain_fade(pair[c], pair[c], frames, bf_slope_opposite(falling));
    }
    bf_cascade_run(&sweep->cascades[old], &states[old], leaving[0], leaving[count - 1], frames);
    bf_cascade_run(&sweep->cascades[sweep->now], &states[sweep->now], pair[0], pair[count - 1],
                   frames);
    for (uint32_t c = 0; c < count; ++c) {
        bf_gain_fade(leaving[c], leaving[c], frames, falling);
        bf_gain_add(pair[c], leaving[c], frames, (BfSlope){1, 0});
    }
}

static void run_piece(BfSweep* sweep, float* const* planes, uint32_t offset, uint32_t frames)
{
    for (uint32_t c = 0; c < sweep->channels; c += 2) {
        const uint32_t count = c + 1 < sweep->channels ? 2 : 1;
        float* const pair[] = {planes[c] + offset, planes[c + count - 1] + offset};
        BfCascadeState* states = sweep->states[c / 2];
        if (sweep->fade_left) {
            fade_pair(sweep, states, pair, count, frames);
        } else {
            bf_cascade_run(&sweep->cascades[sweep->now], &states[sweep->now], pair[0], pair[1],
                           frames);
        }
    }
    bf_cascade_advance(&sweep->cascades[sweep->now], frames);
    sweep->fade_left -= sweep->fade_left ? frames : 0;
}

BF_HOT void bf_sweep_expect(const BfSweep* sweep)
{
    if (sweep->kind) {
        bf_cascade_expect(&sweep->cascades[sweep->now], &sweep->states[0][sweep->now]);
    }
}

// Steering happens only between steps, so the second filter never takes over from one in mid-step.
BF_HOT void bf_sweep_run(BfSweep* sweep, float* const* planes, uint32_t frames)
{
    for (uint32_t done = 0, length = 0; done < frames && !bf_sweep_is_off(sweep); done += length) {
        if (!sweep->cascades[sweep->now].left && (sweep->is_wanted_new || sweep->is_moving)) {
            steer(sweep);
        }
        length = bf_up_to(frames - done, sweep->cascades[sweep->now].left);
        length = sweep->fade_left ? bf_up_to(bf_up_to(length, STEP), sweep->fade_left) : length;
        run_piece(sweep, planes, done, length);
    }
}

BF_HOT bool bf_sweep_is_off(const BfSweep* sweep)
{
    return !sweep->kind && !sweep->wanted.kind && !sweep->fade_left;
}

bool bf_sweep_has_died(const BfSweep* sweep)
{
    bool has_died = !sweep->fade_left;
    for (uint32_t c = 0; has_died && c < sweep->channels; c += 2) {
        has_died =
            bf_cascade_has_died(&sweep->cascades[sweep->now], &sweep->states[c / 2][sweep->now]);
    }
    return has_died;
}
