#include "cli/jack/desk.h"

#include "cli/message.h"
#include "dsp/base/clock.h"
#include "dsp/player/ceiling.h"

#include <inttypes.h>

#define WARNING_INTERVAL (10 * BF_SECOND)

// What a driver may be sent of the bass: as much as this slope leaves below its band, so that a
// gentler crossover can be tried, down to a level that harms nothing. A first filter that lets more
// through than that is trusted, with some room for gains.
#define GENTLEST_DB_AN_OCTAVE 15.0
#define HARMLESS_DB (-80.0)
#define ROOM_DB 12.0

// A gain below 0 dB earns no credit: it may still be on its way down, or be raised again while the
// filter rings out.
static double bass_db(const CliJackKnobs* knobs, const CliJackBands* bands, uint32_t output)
{
    return bands->bass_db[output] + fmax(knobs->mix.wet, 0) + fmax(knobs->trims[output].gain_db, 0);
}

static BfStatus check(const CliJackDesk* desk, const CliJackKnobs* knobs, const CliJackBands* bands,
                      BfError* error)
{
    if ((desk->feeds_drivers || bands->is_split) && (knobs->bypass || isfinite(knobs->mix.dry))) {
        return BF_FAIL(error, BF_OVER_LIMIT,
                       "the filter splits its inputs into bands for different drivers, and %s "
                       "would send each of them the full range; if all outputs can take that, "
                       "start with --full-range",
                       knobs->bypass ? "bypass" : "the dry sound");
    }
    for (uint32_t o = 0; o < desk->outputs; ++o) {
        const double bass = bass_db(knobs, bands, o);
        if (desk->is_guarded[o] && bass > desk->most_bass_db[o]) {
            return BF_FAIL(error, BF_OVER_LIMIT,
                           "output %u feeds a driver that a crossover has kept the bass from, and "
                           "this would pass %d Hz to it at %.0f dB, where %.0f dB is the most "
                           "until a restart",
                           o + 1, CLI_JACK_BASS_HZ, bass, desk->most_bass_db[o]);
        }
    }
    return BF_OK;
}

BfStatus cli_jack_desk_check(const CliJackDesk* desk, const CliJackBands* bands, BfError* error)
{
    return check(desk, &desk->knobs, bands, error);
}

void cli_jack_desk_adopt(CliJackDesk* desk, const CliJackBands* bands)
{
    desk->playing = *bands;
    desk->feeds_drivers |= bands->is_split;
    for (uint32_t o = 0; o < desk->outputs; ++o) {
        if (bands->edge_hz[o] > 0 && !desk->is_guarded[o]) {
            const double octaves = log2(bands->edge_hz[o] / (double)CLI_JACK_BASS_HZ);
            const double most = fmax(HARMLESS_DB, -GENTLEST_DB_AN_OCTAVE * octaves);
            const double own = bass_db(&desk->knobs, bands, o);
            desk->most_bass_db[o] = own > most ? own + ROOM_DB : most;
            desk->is_guarded[o] = true;
        }
    }
}

static BfStatus apply(const CliJackKnobs* knobs, uint32_t outputs, BfPlayer* player, BfError* error)
{
    for (uint32_t o = 0; o < outputs; ++o) {
        const CliJackTrim* set = &knobs->trims[o];
        const BfTrim trim = {(float)cli_gain(set->gain_db), set->is_muted, set->is_inverted,
                             (float)set->delay_ms};
        const BfStatus status = bf_player_set_trim(player, o, trim, error);
        if (status != BF_OK) {
            return status;
        }
    }
    bf_player_set_mix(player, (BfMix){(float)cli_gain(knobs->mix.wet),
                                      (float)cli_gain(knobs->mix.dry), knobs->bypass});
    return BF_OK;
}

BfStatus cli_jack_desk_turn(CliJackDesk* desk, const CliJackKnobs* knobs, BfError* error)
{
    BfStatus status = check(desk, knobs, &desk->playing, error);
    if (status == BF_OK && desk->incoming) {
        status = check(desk, knobs, desk->incoming, error);
    }
    if (status != BF_OK) {
        return status;
    }
    status = apply(knobs, desk->outputs, desk->player, error);
    if (status == BF_OK) {
        desk->knobs = *knobs;
    } else {
        apply(&desk->knobs, desk->outputs, desk->player, NULL);
    }
    return status;
}

BfStatus cli_jack_desk_attach(CliJackDesk* desk, BfPlayer* player, BfError* error)
{
    const BfStatus status = apply(&desk->knobs, desk->outputs, player, error);
    if (status != BF_OK) {
        return status;
    }
    bf_player_set_ceiling(player, bf_ceiling_level(desk->ceiling_dbfs));
    bf_player_set_metering(player, true);
    if (desk->player) {
        cli_jack_desk_meter(desk);
    }
    desk->player = player;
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
    for (uint32_t i = 0; i < desk->inputs; ++i) {
        const float peak = bf_player_take_input_peak(desk->player, i);
        peaks->input_peaks[i] = fmaxf(peaks->input_peaks[i], peak);
        desk->recent_input = fmaxf(desk->recent_input, peak);
    }
    for (uint32_t o = 0; o < desk->outputs; ++o) {
        const float peak = bf_player_take_output_peak(desk->player, o);
        peaks->output_peaks[o] = fmaxf(peaks->output_peaks[o], peak);
        desk->recent_output = fmaxf(desk->recent_output, peak);
        peaks->clips[o] += growth(bf_player_output_clips(desk->player, o), &desk->counted_clips[o]);
    }
    const BfPlayerStatus status = bf_player_status(desk->player);
    const uint64_t limited = growth(status.limited, &desk->counted_limited);
    peaks->limited += limited;
    desk->untold_limited += limited;
    if (desk->untold_limited && bf_now() >= desk->next_warning) {
        cli_warn("the ceiling held %" PRIu64 " frame%s down to %g dBFS", desk->untold_limited,
                 bf_plural(desk->untold_limited), desk->ceiling_dbfs);
        desk->untold_limited = 0;
        desk->next_warning = bf_now() + WARNING_INTERVAL;
    }
}
