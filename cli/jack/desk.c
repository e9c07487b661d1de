#include "cli/jack/desk.h"

#include "cli/jack/address.h"
#include "cli/message.h"
#include "dsp/base/clock.h"

#include <inttypes.h>
#include <string.h>

#define WARNING_INTERVAL (10 * BF_SECOND)
#define LONGEST_DELAY_MS 1000

CliJackTrim cli_jack_heard_trim(const CliJackKnobs* knobs, uint32_t output)
{
    const CliJackTrim* own = &knobs->trims[output];
    return (CliJackTrim){
        own->gain_db + knobs->all.gain_db, own->is_muted || knobs->is_muted_with_all[output],
        own->is_inverted != knobs->all.is_inverted, own->delay_ms + knobs->all.delay_ms};
}

// A gain below 0 dB earns no credit: it may still be on its way down, or be raised again while the
// filter rings out.
static double raise_db(const CliJackKnobs* knobs, uint32_t output)
{
    return fmax(CLI_JACK_KNOB(knobs, WET), 0) + fmax(cli_jack_heard_trim(knobs, output).gain_db, 0);
}

static BfStatus check(const CliJackDesk* desk, const CliJackKnobs* knobs, const BinfoldBand* bands,
                      BfError* error)
{
    const double ceiling = CLI_JACK_KNOB(knobs, CEILING);
    if (desk->is_desktop && (!isfinite(ceiling) || ceiling > 0)) {
        return BF_FAIL(error, BF_OVER_LIMIT, "the desktop's ceiling is 0 dBFS at most");
    }
    const bool is_bypassed = CLI_JACK_KNOB(knobs, ENABLED) == 0;
    if ((desk->feeds_drivers || cli_jack_is_split(bands, desk->outputs)) &&
        (is_bypassed || isfinite(CLI_JACK_KNOB(knobs, DRY)))) {
        return BF_FAIL(error, BF_OVER_LIMIT,
                       "the filter splits its inputs into bands for different drivers, and %s "
                       "would send each of them the full range; if all outputs can take that, "
                       "start with --full-range",
                       is_bypassed ? "bypass" : "the dry sound");
    }
    for (uint32_t o = 0; o < desk->outputs; ++o) {
        BfError harm;
        if (cli_jack_guard_check(&desk->guards[o], &bands[o], raise_db(knobs, o), &harm) != BF_OK) {
            const bool is_named = strcmp(desk->keeper, CLI_JACK_DEFAULT_NAME) != 0;
            return BF_FAIL(
                error, BF_OVER_LIMIT,
                "output %u %s; if the driver can take that, run `binfold ctl %s%s%sforget`", o + 1,
                harm.message, is_named ? "--name " : "", is_named ? desk->keeper : "",
                is_named ? " " : "");
        }
    }
    return BF_OK;
}

BfStatus cli_jack_desk_check(const CliJackDesk* desk, const BinfoldBand* bands, BfError* error)
{
    return check(desk, &desk->knobs, bands, error);
}

void cli_jack_desk_adopt(CliJackDesk* desk, const BinfoldBand* bands)
{
    memmove(desk->playing, bands, sizeof desk->playing);
    desk->feeds_drivers =
        (desk->feeds_drivers && !desk->is_forgotten) || cli_jack_is_split(bands, desk->outputs);
    for (uint32_t o = 0; o < desk->outputs; ++o) {
        cli_jack_guard_adopt(&desk->guards[o], &bands[o], raise_db(&desk->knobs, o));
    }
    desk->is_forgotten = desk->forgets_trims = false;
    desk->is_unsaved = true;
}

void cli_jack_desk_forget(CliJackDesk* desk)
{
    memset(desk->guards, 0, sizeof desk->guards);
    desk->feeds_drivers = cli_jack_is_split(desk->playing, desk->outputs);
    desk->is_forgotten = desk->forgets_trims = desk->is_unsaved = true;
}

static BfStatus apply(const CliJackKnobs* knobs, uint32_t outputs, Binfold* convolver,
                      BfError* error)
{
    for (uint32_t o = 0; o < outputs; ++o) {
        const CliJackTrim set = cli_jack_heard_trim(knobs, o);
        const BinfoldTrim trim = {(float)cli_gain(set.gain_db), set.is_muted || knobs->is_hushed,
                                  set.is_inverted, (float)set.delay_ms};
        BF_TRY(binfold_set_trim(convolver, o, trim, error));
    }
    return binfold_mix(convolver, &knobs->values, error);
}

static BfStatus apply_to_all(const CliJackDesk* desk, const CliJackKnobs* knobs, BfError* error)
{
    for (const CliJackSpare* spare = desk->spares; spare < desk->spares + CLI_JACK_MOST_SPARES;
         ++spare) {
        BF_TRY(spare->convolver ? apply(knobs, desk->outputs, spare->convolver, error) : BF_OK);
    }
    return apply(knobs, desk->outputs, desk->convolver, error);
}

void cli_jack_desk_mix(const CliJackDesk* desk)
{
    binfold_mix(desk->convolver, &desk->knobs.values, NULL);
    for (const CliJackSpare* spare = desk->spares; spare < desk->spares + CLI_JACK_MOST_SPARES;
         ++spare) {
        if (spare->convolver) {
            binfold_mix(spare->convolver, &desk->knobs.values, NULL);
        }
    }
}

BfStatus cli_jack_desk_turn(CliJackDesk* desk, const CliJackKnobs* knobs, BfError* error)
{
    BF_TRY(check(desk, knobs, desk->playing, error));
    BF_TRY(desk->incoming ? check(desk, knobs, desk->incoming, error) : BF_OK);
    for (const CliJackSpare* spare = desk->spares; spare < desk->spares + CLI_JACK_MOST_SPARES;
         ++spare) {
        BF_TRY(spare->convolver ? check(desk, knobs, spare->facts.bands, error) : BF_OK);
    }
    for (uint32_t o = 0; o < desk->outputs; ++o) {
        if (cli_jack_heard_trim(knobs, o).delay_ms > LONGEST_DELAY_MS) {
            return BF_FAIL(error, BF_OVER_LIMIT, "output %u would be delayed by over a second",
                           o + 1);
        }
    }
    const BfStatus status = apply_to_all(desk, knobs, error);
    if (status == BF_OK) {
        desk->knobs = *knobs;
    } else {
        apply_to_all(desk, &desk->knobs, NULL);
    }
    return status;
}

BfStatus cli_jack_desk_prepare(const CliJackDesk* desk, Binfold* convolver, BfError* error)
{
    binfold_set_metering(convolver, true);
    return apply(&desk->knobs, desk->outputs, convolver, error);
}

void cli_jack_desk_attach(CliJackDesk* desk, Binfold* convolver)
{
    if (desk->convolver) {
        cli_jack_desk_meter(desk);
    }
    desk->convolver = convolver;
    desk->counted_limited = binfold_state(convolver).limited;
    for (uint32_t o = 0; o < desk->outputs; ++o) {
        desk->counted_clips[o] = binfold_take_meter(convolver, o).clips;
    }
}

// What `count` has grown by since the last call.
static uint64_t growth(uint64_t count, uint64_t* counted)
{
    const uint64_t before = *counted;
    *counted = count;
    return count - before;
}

void cli_jack_desk_meter(CliJackDesk* desk)
{
    CliJackPeaks* peaks = &desk->peaks;
    for (uint32_t c = 0; c < desk->inputs || c < desk->outputs; ++c) {
        const BinfoldMeter meter = binfold_take_meter(desk->convolver, c);
        peaks->input_peaks[c] = fmaxf(peaks->input_peaks[c], meter.input_peak);
        peaks->output_peaks[c] = fmaxf(peaks->output_peaks[c], meter.output_peak);
        desk->recent_input = fmaxf(desk->recent_input, meter.input_peak);
        desk->recent_output = fmaxf(desk->recent_output, meter.output_peak);
        peaks->clips[c] += growth(meter.clips, &desk->counted_clips[c]);
    }
    const uint64_t limited = growth(binfold_state(desk->convolver).limited, &desk->counted_limited);
    peaks->limited += limited;
    desk->untold_limited += limited;
    if (desk->untold_limited && bf_now() >= desk->next_warning) {
        cli_warn("the ceiling held %" PRIu64 " frame%s down to %g dBFS", desk->untold_limited,
                 bf_plural(desk->untold_limited), CLI_JACK_KNOB(&desk->knobs, CEILING));
        desk->untold_limited = 0;
        desk->next_warning = bf_now() + WARNING_INTERVAL;
    }
}
