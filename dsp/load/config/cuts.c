#include "dsp/load/config/cuts.h"

#include <math.h>

static bool spans(BfPassband band, float hz)
{
    return hz > 0 && band.low_hz < hz && (band.high_hz == 0 || band.high_hz > hz);
}

// A low-pass that is taken away from the full range is the usual way to make its complement.
static bool undoes(BfPassband other, BfPassband cut)
{
    return !other.is_added && (spans(other, cut.low_hz) ||
                               (spans(other, cut.high_hz) && other.is_inverted == cut.is_inverted));
}

static BfStatus check_path(const BfEntry* entries, BfError* error)
{
    for (const BfEntry* cut = entries; cut; cut = cut->next) {
        const BfPassband band = cut->term.band;
        for (const BfEntry* other = entries; band.is_correction && other; other = other->next) {
            if (other != cut && !band.is_added && !other->term.band.is_added) {
                return BF_FAIL(error, BF_BAD_FILE,
                               "line %u: its sound is added to that of the correction on line %u; "
                               "give a speaker's files on one line, in= and out= for each "
                               "speaker, or /then for one after the other",
                               other->line, cut->line);
            }
        }
        const bool is_cut = !band.is_added && band.low_hz + band.high_hz > 0;
        for (const BfEntry* other = entries; is_cut && other; other = other->next) {
            if (undoes(other->term.band, band)) {
                return BF_FAIL(error, BF_BAD_FILE,
                               "line %u: its sound is added to that of the cut on line %u, and "
                               "passes what that cuts; put /then between them for one after the "
                               "other, or give a /design line add=yes if the sum is meant",
                               other->line, cut->line);
            }
        }
    }
    return BF_OK;
}

BfStatus bf_check_cuts(const BfMatrix* matrix, BfError* error)
{
    for (uint32_t i = 0; i < matrix->inputs; ++i) {
        for (uint32_t o = 0; matrix->rows[i] && o < matrix->outputs; ++o) {
            BF_TRY(check_path(matrix->rows[i][o], error));
        }
    }
    return BF_OK;
}

// A crossover cuts the lows of an input that also goes elsewhere, or cuts the lows of one path
// about where it cuts the highs of another.
uint32_t bf_crossover_line(const BfMatrix* matrix)
{
    const BfEntry* highest = NULL; // of the cuts of lows
    float lowest_top = INFINITY;
    for (uint32_t i = 0; i < matrix->inputs; ++i) {
        uint32_t paths = 0;
        uint32_t line = 0;
        for (uint32_t o = 0; matrix->rows[i] && o < matrix->outputs; ++o) {
            paths += matrix->rows[i][o] != NULL;
            for (const BfEntry* entry = matrix->rows[i][o]; entry; entry = entry->next) {
                const BfPassband band = entry->term.band;
                line = band.low_hz > 0 ? entry->line : line;
                if (band.low_hz == 0 && band.high_hz > 0) {
                    lowest_top = fminf(lowest_top, band.high_hz);
                } else if (band.low_hz > (highest ? highest->term.band.low_hz : 0)) {
                    highest = entry;
                }
            }
        }
        if (line && paths > 1) {
            return line;
        }
    }
    return highest && 2 * highest->term.band.low_hz >= lowest_top ? highest->line : 0;
}
