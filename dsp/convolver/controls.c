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
    controls->is_held = false;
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

// A moving control brings every call here, so no values are copied but those that are due.
BfEffect bf_controls_take_due(BfControls* controls)
{
    BinfoldValues* asked = &controls->asked;
    BinfoldParam due[BINFOLD_PARAM_COUNT];
    size_t count = 0;
    BfEffect greatest = BF_EFFECT_NONE;
    controls->is_held = false;
    BF_EACH_PARAM (param) {
        if (asked->of[param] == controls->wanted.of[param]) {
            continue;
        }
        // A cut is live only once both the controls and the taps are out of linear phase.
        const BfEffect before = bf_effect_of(asked, controls->is_checked, param);
        if ((before == BF_EFFECT_LIVE && effect_of(controls, param) == BF_EFFECT_LIVE) ||
            (controls->until_update == 0 &&
             (controls->until_slow_rest == 0 || !waits_for_rest(controls, param)))) {
            due[count++] = param;
            greatest = before > greatest ? before : greatest;
        } else {
            controls->is_held = true;
        }
    }
    for (size_t d = 0; d < count; ++d) {
        asked->of[due[d]] = controls->wanted.of[due[d]];
    }
    for (size_t d = 0; d < count; ++d) {
        const BfEffect after = bf_effect_of(asked, controls->is_checked, due[d]);
        greatest = after > greatest ? after : greatest;
    }
    if (greatest > BF_EFFECT_LIVE) {
        controls->until_update = controls->rate / BF_UPDATES_A_SECOND;
    }
    return greatest;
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
