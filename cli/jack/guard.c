#include "cli/jack/guard.h"

#include <math.h>

// Below its band a driver may be sent what a Linkwitz-Riley crossover of this slope leaves, with a
// little to spare, down to a level that harms nothing. So two octaves down is under -40 dB. A first
// filter that lets more through is trusted, with some room for gains.
#define DB_AN_OCTAVE 24.0
#define SPARE_DB 4.0
#define FREE_OCTAVES 0.3 // just below the edge
#define HARMLESS_DB (-80.0)
#define ROOM_DB 6.0

bool cli_jack_is_split(const BinfoldBand* bands, uint32_t outputs)
{
    bool lacks = false;
    for (uint32_t o = 0; o < outputs; ++o) {
        lacks |= bands[o].edge_hz > 0 || bands[o].lacks_highs;
    }
    return lacks;
}

void cli_jack_guard_adopt(CliJackGuard* guard, const BinfoldBand* band, double gain_db)
{
    if (guard->is_set || band->edge_hz == 0) {
        return;
    }
    guard->is_set = true;
    for (int p = 0; p < BINFOLD_BAND_POINTS; ++p) {
        const double octaves = log2(band->edge_hz / BINFOLD_BAND_HZ(p));
        const double usual = fmax(HARMLESS_DB, SPARE_DB - DB_AN_OCTAVE * octaves);
        guard->most_db[p] = octaves < FREE_OCTAVES
                                ? INFINITY
                                : (float)fmax(usual, band->most_db[p] + gain_db + ROOM_DB);
    }
}

BfStatus cli_jack_guard_check(const CliJackGuard* guard, const BinfoldBand* band, double gain_db,
                              BfError* error)
{
    int worst = 0;
    for (int p = 1; p < BINFOLD_BAND_POINTS; ++p) {
        if (band->most_db[p] - guard->most_db[p] > band->most_db[worst] - guard->most_db[worst]) {
            worst = p;
        }
    }
    const double db = band->most_db[worst] + gain_db;
    if (guard->is_set && db > guard->most_db[worst]) {
        return BF_FAIL(
            error, BF_OVER_LIMIT,
            "feeds a driver that a crossover has kept the bass from, and this would pass "
            "up to %.0f Hz to it at %.1f dB, where %.1f dB is the most",
            BINFOLD_BAND_HZ(worst), db, guard->most_db[worst]);
    }
    return BF_OK;
}
