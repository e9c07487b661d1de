#include "dsp/convolver/effects.h"

#include "dsp/player/delay.h"

#include <math.h>
#include <string.h>

#define VALUE(name) (values->of[BINFOLD_PARAM_##name])
#define IS_ON(name) (VALUE(name) > 0)

static double finite_or_zero(double value)
{
    return isfinite(value) ? value : 0;
}

// These can act on the sound or on the taps.
static BfLiveSettings tone_of(const BinfoldValues* values)
{
    return (BfLiveSettings){
        .predelay_ms = VALUE(PREDELAY),
        .cuts = {VALUE(LOWCUT), finite_or_zero(VALUE(HIGHCUT)), (unsigned)VALUE(SLOPE)},
        .tone.low_shelf = {VALUE(LOW_SHELF), VALUE(LOW_SHELF_HZ)},
        .tone.high_shelf = {VALUE(HIGH_SHELF), VALUE(HIGH_SHELF_HZ)},
        .tone.widening = VALUE(WIDTH) / 100 - 1,
    };
}

BfShaping bf_shaping_of(const BinfoldValues* values)
{
    const BfLiveSettings live = tone_of(values);
    return (BfShaping){
        .predelay_ms = live.predelay_ms,
        .lowcut_hz = live.cuts.low_hz,
        .highcut_hz = live.cuts.high_hz,
        .slope = live.cuts.slope,
        .tone = live.tone,
        .phase = IS_ON(PHASE) ? BF_PHASE_LINEAR : BF_PHASE_MINIMUM,
        .trim_start_ms = VALUE(START),
        .length_ms = finite_or_zero(VALUE(LENGTH)),
        .normalize = IS_ON(NORMALIZE),
        .filter_latency =
            VALUE(FILTER_LATENCY) < 0 ? BF_LATENCY_AT_PEAK : (uint32_t)VALUE(FILTER_LATENCY),
        .match = IS_ON(MATCH),
        .decay_percent = VALUE(DECAY),
        .high_decay_percent = VALUE(HIGH_DECAY),
        .stretch_percent = VALUE(STRETCH),
        .fade_in_ms = VALUE(FADE_IN),
        .reverse = IS_ON(REVERSE),
        .trim_onset = IS_ON(TRIM_ONSET),
        .minimum_phase = IS_ON(MINIMUM_PHASE),
        .sum_inputs = IS_ON(SUM_INPUTS),
        .gain_db = VALUE(IR_GAIN),
        .pan = VALUE(PAN),
        .second.gain_db = VALUE(SECOND_GAIN),
        .second.blend_percent = VALUE(BLEND),
        .second.pan = VALUE(SECOND_PAN),
        .second.is_inverted = IS_ON(SECOND_INVERT),
        .second.is_aligned = IS_ON(ALIGN),
        .second.delay_ms = VALUE(SECOND_DELAY),
        .headroom = IS_ON(HEADROOM),
    };
}

BfLoadRequest bf_reading_of(const BinfoldValues* values)
{
    const char* named =
        VALUE(SPEAKERS) < 0 ? NULL : bf_param_word(BINFOLD_PARAM_SPEAKERS, VALUE(SPEAKERS));
    return (BfLoadRequest){
        .rig = values->speakers[0] ? values->speakers : named,
        .head = bf_head_in(values),
        .layout = {(BfLayoutKind)VALUE(LAYOUT), (uint32_t)VALUE(PACKED_INPUTS)},
        .raw_format = (BfRawFormat)VALUE(RAW_FORMAT),
        .file_rate = (uint32_t)VALUE(FILE_RATE),
    };
}

BfBuildRequest bf_engine_of(const BinfoldValues* values)
{
    return (BfBuildRequest){
        .kind = (BfBackendKind)VALUE(BACKEND),
        .latency = (uint32_t)fmax(VALUE(LATENCY), IS_ON(BUFFERED) ? VALUE(BUFFER_FRAMES) : 0),
        .threads = (uint32_t)VALUE(THREADS),
    };
}

double bf_gain_of(const BinfoldValues* values, BinfoldParam level)
{
    return pow(10, values->of[level] / 20);
}

BfHead bf_head_in(const BinfoldValues* values)
{
    return (BfHead){VALUE(YAW), VALUE(PITCH), VALUE(ROLL)};
}

// --- Which way a parameter goes

// The live stage would clamp what is past its range, and headroom must count all that is heard.
static bool has_live_stage(const BinfoldValues* values, bool is_checked)
{
    return !is_checked && !IS_ON(HEADROOM) && VALUE(PREDELAY) <= BF_MAX_DELAY_MS &&
           (!IS_ON(LOWCUT) || VALUE(LOWCUT) >= BF_LOWEST_TONE_HZ) &&
           VALUE(HIGHCUT) >= BF_LOWEST_TONE_HZ;
}

BfEffect bf_effect_of(const BinfoldValues* values, bool is_checked, BinfoldParam param)
{
    if ((param == BINFOLD_PARAM_LOWCUT || param == BINFOLD_PARAM_HIGHCUT) && IS_ON(PHASE)) {
        return BF_EFFECT_SHAPING;
    }
    const BfEffect effect = bf_param_rows[param].effect;
    return effect == BF_EFFECT_LIVE && !has_live_stage(values, is_checked) ? BF_EFFECT_MOVING
                                                                           : effect;
}

BfDifference bf_greatest_change(const BinfoldValues* before, const BinfoldValues* after,
                                bool is_checked)
{
    if (strcmp(before->speakers, after->speakers) != 0) {
        return (BfDifference){BINFOLD_PARAM_SPEAKERS, BF_EFFECT_READING};
    }
    BfDifference change = {0};
    BF_EACH_PARAM (param) {
        if (before->of[param] != after->of[param] && bf_param_rows[param].effect > BF_EFFECT_MIX) {
            const BfEffect from = bf_effect_of(before, is_checked, param);
            const BfEffect to = bf_effect_of(after, is_checked, param);
            const BfDifference own = {param, from > to ? from : to};
            change = own.effect > change.effect ? own : change;
        }
    }
    return change;
}

void bf_take_scope(BinfoldValues* to, const BinfoldValues* from, BinfoldScope scope)
{
    BF_EACH_PARAM (param) {
        if (bf_param_rows[param].info.scope == scope) {
            to->of[param] = from->of[param];
        }
    }
}

void bf_take_unshaping(BinfoldValues* to, const BinfoldValues* from, bool is_checked)
{
    const BinfoldValues before = *to;
    BF_EACH_PARAM (param) {
        if (bf_effect_of(&before, is_checked, param) < BF_EFFECT_MOVING &&
            bf_effect_of(from, is_checked, param) < BF_EFFECT_MOVING) {
            to->of[param] = from->of[param];
        }
    }
}

BfLiveSettings bf_live_of(const BinfoldValues* values, bool is_checked)
{
    return has_live_stage(values, is_checked) ? tone_of(values) : (BfLiveSettings){0};
}

BinfoldValues bf_values_for_taps(const BinfoldValues* values, bool is_checked, uint32_t rate)
{
    BinfoldValues taps = *values;
    BF_EACH_PARAM (param) {
        if (bf_effect_of(values, is_checked, param) == BF_EFFECT_LIVE) {
            taps.of[param] = bf_param_rows[param].info.initial;
        }
    }
    // A high cut that the live stage would take as off is off in linear phase too.
    if (has_live_stage(values, is_checked) && VALUE(HIGHCUT) >= BF_HIGHEST_TONE * rate) {
        taps.of[BINFOLD_PARAM_HIGHCUT] = INFINITY;
    }
    return taps;
}

BfTreatment bf_treatment_of(const BinfoldValues* values, bool is_checked)
{
    const bool is_live = has_live_stage(values, is_checked);
    return (BfTreatment){is_live && IS_ON(NORMALIZE) && !IS_ON(MATCH), !is_live || IS_ON(PHASE)};
}

bool bf_shapes_nothing(const BinfoldValues* values)
{
    BF_EACH_PARAM (param) {
        const BfParamRow* row = &bf_param_rows[param];
        if (row->info.scope <= BINFOLD_OF_FILTER && row->effect != BF_EFFECT_READING &&
            values->of[param] != row->info.initial) {
            return false;
        }
    }
    return true;
}
