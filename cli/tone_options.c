// The options of FILTER for its tone: the cuts' slope, two shelves and the stereo width.
#include "cli/groups.h"

#include "dsp/base/number.h"

#include <stdlib.h>
#include <string.h>

#define SHAPING(member) offsetof(CliFilter, request.shaping.member)

static BfStatus set_slope(const CliOption* option, const char* text, void* field, BfError* error)
{
    (void)option;
    uint64_t slope = 0;
    if (!bf_parse_count(text, BF_STEEPEST_CUT, &slope) || !slope ||
        !bf_is_cut_slope((unsigned)slope)) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "'%s' is not 6, 12, 24, 48 or 120", text);
    }
    *(unsigned*)field = (unsigned)slope;
    return BF_OK;
}

static BfStatus set_shelf(const CliOption* option, const char* text, void* field, BfError* error)
{
    BfShelf* shelf = field;
    const char* colon = strchrnul(text, ':');
    char* db = strndup(text, (size_t)(colon - text));
    if (!db) {
        return BF_FAIL_MEMORY(error);
    }
    *shelf = (BfShelf){0};
    const BfStatus status = cli_set_number(option, db, &shelf->db, error);
    free(db);
    const CliOption hz = {.least = BF_LOWEST_TONE_HZ, .most = BF_HIGHEST_TONE * BF_MAX_RATE};
    return status == BF_OK && *colon ? cli_set_number(&hz, colon + 1, &shelf->hz, error) : status;
}

static BfStatus set_width(const CliOption* option, const char* text, void* field, BfError* error)
{
    double percent = 100;
    const BfStatus status = cli_set_number(option, text, &percent, error);
    *(double*)field = percent / 100 - 1;
    return status;
}

const CliOption cli_tone_options[] = {
    {"--slope", "6|12|24|48|120", "of --lowcut and --highcut, in dB per octave (default 120)",
     set_slope, SHAPING(slope), 0, 0},
    {"--low-shelf", "DB[:HZ]", "raise or lower the bass by up to 24 (default 200 Hz)", set_shelf,
     SHAPING(tone.low_shelf), -BF_MAX_SHELF_DB, BF_MAX_SHELF_DB},
    {"--high-shelf", "DB[:HZ]", "the same for the treble (default 4000 Hz)", set_shelf,
     SHAPING(tone.high_shelf), -BF_MAX_SHELF_DB, BF_MAX_SHELF_DB},
    {"--width", "PERCENT", "of two outputs: 0 is mono, 100 as it is, 200 twice as wide", set_width,
     SHAPING(tone.widening), 0, 200},
    {0},
};
