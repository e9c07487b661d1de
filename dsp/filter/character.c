#include "dsp/filter/character.h"

#include "dsp/filter/levels.h"
#include "dsp/filter/spectrum.h"

#include <math.h>
#include <stdbool.h>

// A correction for a room can ring as long as the room does, but only in the bass, or as much
// before its peak as after it.
#define DIRECT_SECONDS 0.02
#define TILT_HZ 16000.0 // differences over its period rise by 6 dB an octave up to the treble
#define LEAST_LATE_SHARE 0.003 // -25 dB
#define MOST_EARLY_OVER_LATE 0.8

// A cabinet is not linear in phase, reaches from the bass to the presence range, and falls above
// that without the stop band of a crossover. Its cone makes ripples, which no designer would.
#define ATTACK_SECONDS 0.002
#define LEAST_ASYMMETRY 0.02

#define MOST_DIP_DB 15.0 // under the middle
#define LEAST_TOP_FALL_DB 12.0
#define MOST_TOP_FALL_DB 60.0
#define RIPPLES_FROM_HZ 1000.0
#define LEAST_RIPPLE_DB 0.5

enum {
    RIPPLES_IN_OCTAVE = 12,
    RIPPLE_COUNT = 28, // up to 5 kHz
    MOST_CABINET_FILTERS = 4,
};

// Shares of the energy of all paths, with the treble raised.
typedef struct {
    double early;
    double late;
} Spread;

static Spread spread_about_peak(const BfResponse* response, double seconds)
{
    const double peak = bf_response_peak(response).frame;
    const double reach = seconds * response->rate;
    const uint32_t lag = (uint32_t)ceil(response->rate / TILT_HZ);
    double energies[3] = {0};
    for (uint32_t p = 0; p < response->path_count; ++p) {
        const BfFir fir = response->firs[response->paths[p].fir];
        for (uint32_t t = 0; t < fir.length; ++t) {
            const double change = (double)fir.taps[t] - (t < lag ? 0 : fir.taps[t - lag]);
            energies[(t >= peak - reach) + (t > peak + reach)] += change * change;
        }
    }
    const double total = energies[0] + energies[1] + energies[2];
    return total > 0 ? (Spread){energies[0] / total, energies[2] / total} : (Spread){0};
}

static bool is_lopsided(Spread spread)
{
    return fabs(spread.early - spread.late) >= LEAST_ASYMMETRY * (spread.early + spread.late);
}

// Paths that are only delayed against each other put energy late too, so each is judged alone.
static bool is_reverb(const BfResponse* response)
{
    for (uint32_t f = 0; f < response->fir_count; ++f) {
        const BfResponse* alone = BF_BORROW(response->rate, &response->firs[f], 1);
        const Spread spread = spread_about_peak(alone, DIRECT_SECONDS);
        if (spread.late >= LEAST_LATE_SHARE && spread.early <= MOST_EARLY_OVER_LATE * spread.late &&
            bf_response_reverb_seconds(alone) > 0) {
            return true;
        }
    }
    return false;
}

static BfStatus sounds_like_cabinet(const BfFir* fir, uint32_t rate, bool* is_cabinet,
                                    BfError* error)
{
    enum {
        MIDDLE,
        BASS,
        BODY,
        PRESENCE,
        TOP,
        BAND_COUNT
    };
    static const double centres[BAND_COUNT] = {1500, 150, 500, 3500, 14000};
    float bands[BAND_COUNT];
    double hz[RIPPLE_COUNT];
    float fine[RIPPLE_COUNT];
    for (int r = 0; r < RIPPLE_COUNT; ++r) {
        hz[r] = RIPPLES_FROM_HZ * exp2((double)r / RIPPLES_IN_OCTAVE);
    }
    BF_TRY(bf_filter_spectrum_db(fir, rate, 1, centres, BAND_COUNT, bands, error));
    BF_TRY(
        bf_filter_spectrum_db(fir, rate, 1.0 / RIPPLES_IN_OCTAVE, hz, RIPPLE_COUNT, fine, error));
    double ripple = 0; // the mean distance from the line between a point's neighbours
    for (int r = 1; r + 1 < RIPPLE_COUNT; ++r) {
        ripple += fabsf(fine[r] - (fine[r - 1] + fine[r + 1]) / 2) / (RIPPLE_COUNT - 2);
    }
    const double fall = fmaxf(bands[MIDDLE], bands[PRESENCE]) - bands[TOP];
    *is_cabinet =
        ripple >= LEAST_RIPPLE_DB && fall >= LEAST_TOP_FALL_DB && fall <= MOST_TOP_FALL_DB;
    for (int b = BASS; b <= PRESENCE; ++b) {
        *is_cabinet &= bands[MIDDLE] - bands[b] <= MOST_DIP_DB;
    }
    return BF_OK;
}

BfStatus bf_response_character(const BfResponse* response, BfCharacter* character, BfError* error)
{
    if (is_reverb(response)) {
        *character = BF_CHARACTER_REVERB;
        return BF_OK;
    }
    bool is_cabinet = response->fir_count > 0 && response->fir_count <= MOST_CABINET_FILTERS &&
                      is_lopsided(spread_about_peak(response, ATTACK_SECONDS));
    BfStatus status = BF_OK;
    for (uint32_t f = 0; is_cabinet && status == BF_OK && f < response->fir_count; ++f) {
        status = sounds_like_cabinet(&response->firs[f], response->rate, &is_cabinet, error);
    }
    *character = is_cabinet && status == BF_OK ? BF_CHARACTER_CABINET : BF_CHARACTER_OTHER;
    return status;
}
