#include "plugin/logic/controls.h"

// A switch or a menu is never on its way to another value, so it has no rest to wait for.
static bool can_be_dragged(BfParameter parameter)
{
    return bf_parameters[parameter].scale < BF_SCALE_CHOICE;
}

static bool waits_for_rest(const BfControls* controls, BfParameter parameter)
{
    const BfEffect effect = bf_settings_effect(&controls->wanted, parameter);
    return effect > BF_EFFECT_LIVE && effect != BF_EFFECT_MOVING && can_be_dragged(parameter);
}

void bf_controls_reset(BfControls* controls, const BfSettings* settings)
{
    controls->wanted = controls->asked = *settings;
    controls->until_update = controls->until_slow_rest = controls->until_rest = 0;
}

void bf_controls_set(BfControls* controls, BfParameter parameter, float value)
{
    if (value == controls->wanted.values[parameter]) {
        return;
    }
    controls->wanted.values[parameter] = value;
    if (bf_settings_effect(&controls->wanted, parameter) > BF_EFFECT_LIVE &&
        can_be_dragged(parameter)) {
        controls->until_rest = controls->rate * BF_REST_MS / 1000;
    }
    if (waits_for_rest(controls, parameter)) {
        controls->until_slow_rest = controls->until_rest;
    }
}

BfEffect bf_controls_take_all(BfControls* controls)
{
    const BfSettings wanted = controls->wanted;
    const BfEffect effect =
        bf_settings_effect(&wanted, bf_settings_change(&controls->asked, &wanted));
    bf_controls_reset(controls, &wanted);
    return effect;
}

BfEffect bf_controls_take_due(BfControls* controls)
{
    BfSettings due = controls->asked;
    for (BfParameter parameter = BF_FIRST_INPUT; parameter < BF_FIRST_OUTPUT; ++parameter) {
        if (due.values[parameter] == controls->wanted.values[parameter]) {
            continue;
        }
        // A cut is live only once both the controls and the worker are out of linear phase.
        const bool is_live = bf_settings_effect(&controls->wanted, parameter) == BF_EFFECT_LIVE &&
                             bf_settings_effect(&controls->asked, parameter) == BF_EFFECT_LIVE;
        if (is_live || (controls->until_update == 0 &&
                        (controls->until_slow_rest == 0 || !waits_for_rest(controls, parameter)))) {
            due.values[parameter] = controls->wanted.values[parameter];
        }
    }
    const BfEffect effect = bf_settings_effect(&due, bf_settings_change(&controls->asked, &due));
    controls->asked = due;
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
    return bf_settings_change(&controls->asked, &controls->wanted) != BF_PARAM_NONE;
}
