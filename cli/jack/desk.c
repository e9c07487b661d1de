#include "cli/jack/desk.h"

#include "cli/message.h"
#include "dsp/base/clock.h"

#include <inttypes.h>
#include <string.h>

#define WARNING_INTERVAL (10 * BF_SECOND)

// What a driver may be sent of the bass: as much as this slope leaves below its band, so that a
// gentler crossover can be tried, down to a level that harms nothing. A first filter that lets more
// through than that is trusted, with some room for gains.
#define GENTLEST_DB_AN_OCTAVE 15.0
#define HARMLESS_DB (-80.0)
#define ROOM_DB 12.0

// A gain below 0 dB earns no credit: it may still be on its way down, or be raised again while the
// filter rings out.
static double bass_db(const CliJackKnobs* knobs, const BinfoldBand* bands, uint32_t output)
{
    return bands[output].bass_db + fmax(CLI_JACK_KNOB(knobs, WET), 0) +
           fmax(knobs->trims[output].gain_db, 0);
}

static bool is_split(const CliJackDesk* desk, const BinfoldBand* bands)
{
    bool lacks = false;
    for (uint32_t o = 0; o < desk->outputs; ++o) {
        lacks |= bands[o].edge_hz > 0 || bands[o].lacks_highs;
    }
    return lacks;
}

static BfStatus check(const CliJackDesk* desk, const CliJackKnobs* knobs, const BinfoldBand* bands,
                      BfError* error)
{
    const bool is_bypassed = CLI_JACK_KNOB(knobs, ENABLED) == 0;
    if ((desk->feeds_drivers || is_split(desk, bands)) &&
        (is_bypassed || isfinite(CLI_JACK_KNOB(knobs, DRY)))) {
        return BF_FAIL(error, BF_OVER_LIMIT,
                       "the filter splits its inputs into bands for different drivers, and %s "
                       "would send each of them the full range; if all outputs can take that, "
                       "start with --full-range",
                       is_bypassed ? "bypass" : "the dry sound");
    }
    for (uint32_t o = 0; o < desk->outputs; ++o) {
        const double bass = bass_db(knobs, bands, o);
        if (desk->is_guarded[o] && bass > desk->most_bass_db[o]) {
            return BF_FAIL(error, BF_OVER_LIMIT,
                           "output %u feeds a driver that a crossover has kept the bass from, and "
                           "this would pass %d Hz to it at %.0f dB, where %.0f dB is the most "
                           "until a restart",
                           o + 1, BINFOLD_BASS_HZ, bass, desk->most_bass_db[o]);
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
    memcpy(desk->playing, bands, sizeof desk->playing);
    desk->feeds_drivers |= is_split(desk, bands);
    for (uint32_t o = 0; o < desk->outputs; ++o) {
        if (bands[o].edge_hz > 0 && !desk->is_guarded[o]) {
            const double octaves = log2(bands[o].edge_hz / (double)BINFOLD_BASS_HZ);
            const double most = fmax(HARMLESS_DB, -GENTLEST_DB_AN_OCTAVE * octaves);
            const double own = bass_db(&desk->knobs, bands, o);
            desk->most_bass_db[o] = own > most ? own + ROOM_DB : most;
            desk->is_guarded[o] = true;
        }
    }
}

static BfStatus apply(const CliJackKnobs* knobs, uint32_t outputs, Binfold* convolver,
                      BfError* error)
{
    for (uint32_t o = 0; o < outputs; ++o) {
        const CliJackTrim* set = &knobs->trims[o];
        const BinfoldTrim trim = {(float)cli_gain(set->gain_db), set->is_muted, set->is_inverted,
                                  (float)set->delay_ms};
        BF_TRY(binfold_set_trim(convolver, o, trim, error));
    }
    return binfold_mix(convolver, &knobs->values, error);
}

BfStatus cli_jack_desk_turn(CliJackDesk* desk, const CliJackKnobs* knobs, BfError* error)
{
    BfStatus status = check(desk, knobs, desk->playing, error);
    if (status == BF_OK && desk->incoming) {
        status = check(desk, knobs, desk->incoming, error);
    }
    if (status != BF_OK) {
        return status;
    }
    status = apply(knobs, desk->outputs, desk->convolver, error);
    if (status == BF_OK) {
        desk->knobs = *knobs;
    } else {
        apply(&desk->knobs, desk->outputs, desk->convolver, NULL);
    }
    return status;
}

BfStatus cli_jack_desk_attach(CliJackDesk* desk, Binfold* convolver, BfError* error)
{
    BF_TRY(apply(&desk->knobs, desk->outputs, convolver, error));
    binfold_set_metering(convolver, true);
    if (desk->convolver) {
        cli_jack_desk_meter(desk);
    }
    desk->convolver = convolver;
    desk->counted_limited = 0;
    for (uint32_t o = 0; o < desk->outputs; ++o) {
        desk->counted_clips[o] = 0;
    }
    return BF_OK;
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
