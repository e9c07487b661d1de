#include "dsp/convolver/controls.h"

static BfEffect effect_of(const BfControls* controls, BinfoldParam param)
{
    return bf_effect_of(&controls->wanted, controls->is_checked, param);
}

// A switch or a menu is never on its way to another value, so it has no rest to wait for.
static bool can_be_dragged(BinfoldParam param)
{
    return bf_param_rows[param].info.kind < BINFOLD_CHOICE;
}

static bool waits_for_rest(const BfControls* controls, BinfoldParam param)
{
    const BfEffect effect = effect_of(controls, param);
    return effect > BF_EFFECT_LIVE && effect != BF_EFFECT_MOVING && can_be_dragged(param);
}

void bf_controls_reset(BfControls* controls, const BinfoldValues* values)
{
    controls->wanted = controls->asked = *values;
    controls->until_update = controls->until_slow_rest = controls->until_rest = 0;
}

void bf_controls_set(BfControls* controls, BinfoldParam param, double value)
{
    if (value == controls->wanted.of[param]) {
        return;
    }
    controls->wanted.of[param] = value;
    if (effect_of(controls, param) > BF_EFFECT_LIVE && can_be_dragged(param)) {
        controls->until_rest = controls->rate * BF_REST_MS / 1000;
    }
    if (waits_for_rest(controls, param)) {
        controls->until_slow_rest = controls->until_rest;
    }
}

BfEffect bf_controls_take_all(BfControls* controls)
{
    const BinfoldValues wanted = controls->wanted;
    const BfDifference change = bf_greatest_change(&controls->asked, &wanted, controls->is_checked);
    bf_controls_reset(controls, &wanted);
    return change.effect;
}

BfEffect bf_controls_take_due(BfControls* controls)
{
    BinfoldValues due = controls->asked;
    BF_EACH_PARAM (param) {
        if (due.of[param] == controls->wanted.of[param]) {
            continue;
        }
        // A cut is live only once both the controls and the taps are out of linear phase.
        const bool is_live =
            effect_of(controls, param) == BF_EFFECT_LIVE &&
            bf_effect_of(&controls->asked, controls->is_checked, param) == BF_EFFECT_LIVE;
        if (is_live || (controls->until_update == 0 &&
                        (controls->until_slow_rest == 0 || !waits_for_rest(controls, param)))) {
            due.of[param] = controls->wanted.of[param];
        }
    }
    const BfEffect effect = bf_greatest_change(&controls->asked, &due, controls->is_checked).effect;
    if (effect != BF_EFFECT_NONE) {
        controls->asked = due;
    }
    if (effect > BF_EFFECT_LIVE) {
        controls->until_update = controls->rate / BF_UPDATES_A_SECOND;
    }
    return effect;
}

static void count_down(uint32_t* left, uint32_t frames)
{
    *left -= frames < *left ? frames : *left;
}

void bf_controls_advance(BfControls* controls, uint32_t frames)
{
    count_down(&controls->until_update, frames);
    count_down(&controls->until_slow_rest, frames);
    count_down(&controls->until_rest, frames);
}

bool bf_controls_are_held(const BfControls* controls)
{
    return bf_greatest_change(&controls->asked, &controls->wanted, controls->is_checked).effect !=
           BF_EFFECT_NONE;
}
