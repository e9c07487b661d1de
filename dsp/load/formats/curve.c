#include "dsp/load/formats/curve.h"

#include "dsp/base/limits.h"
#include "dsp/design/equalizer.h"
#include "dsp/load/formats/columns.h"
#include "dsp/load/formats/formats.h"
#include "dsp/load/formats/table.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define LEAST_DB (-200.0)
#define MOST_DB 40.0 // a curve above this is of sound pressure, and no gain
// A logarithmic axis has no 0 Hz, and no two points in one place.
#define LOWEST_HZ 1.0
#define LEAST_RATIO 1.000001

bool bf_table_may_be_curve(const BfSound* table)
{
    return table->channels > 1 &&
           bf_numbers_are_frequencies((BfNumbers){table->taps[0], 1, table->frames},
                                      (BfNumbers){table->taps[1], 1, table->frames});
}

static BfStatus take_points(BfLoader* loader, const BfSound* table, BfCurve* curve)
{
    *curve = (BfCurve){bf_loader_take(loader, table->frames, sizeof *curve->points), table->frames};
    if (!curve->points) {
        return loader->refusal;
    }
    const float* hz = table->taps[0];
    const bool falls = hz[0] > hz[table->frames - 1];
    for (size_t p = 0; p < curve->count; ++p) {
        const size_t row = falls ? curve->count - 1 - p : p;
        const float before = p ? hz[falls ? row + 1 : row - 1] : 0;
        if (hz[row] < before) {
            return BF_FAIL(loader->error, BF_BAD_FILE,
                           "the frequencies must be in order, but %g Hz stands beside %g Hz",
                           hz[row], before);
        }
        const double least = p ? curve->points[p - 1].hz * LEAST_RATIO : LOWEST_HZ;
        curve->points[p] = (BfPoint){fmax(hz[row], least), fmax(table->taps[1][row], LEAST_DB)};
    }
    const double top = bf_curve_highest(curve);
    if (top > MOST_DB) {
        return BF_FAIL(loader->error, BF_BAD_FILE,
                       "the curve reaches %+.0f dB, so it holds sound levels, and not gains; "
                       "subtract the level that is to stay as it is",
                       top);
    }
    if (table->channels > 2) {
        bf_note(loader, "%s: the curve is the first two of its %u columns", table->file.path,
                table->channels);
    }
    return BF_OK;
}

BfStatus bf_table_design_curve(BfLoader* loader, BfSound* table)
{
    BfEqualizer equalizer = {.phase = BF_PHASE_MINIMUM};
    BfResponse* design = NULL;
    BfError warning = {0};
    BfStatus status = take_points(loader, table, &equalizer.gain_db);
    status = status != BF_OK
                 ? status
                 : bf_response_new(bf_loader_rate(loader), 1, 1, &design, loader->error);
    status =
        status != BF_OK ? status : bf_design_equalizer(&equalizer, design, &warning, loader->error);
    status =
        status != BF_OK ? status : bf_sound_allocate(loader, 1, design->filters->length, table);
    if (status == BF_OK) {
        memcpy(table->taps[0], design->filters->taps, table->frames * sizeof(float));
        snprintf(table->format, sizeof table->format, "EQ curve");
        table->rate = design->rate;
    }
    if (status == BF_OK && *warning.message) {
        bf_warn(loader, "%s: %s", table->file.path, warning.message);
    }
    bf_response_free(design);
    return status;
}

BfStatus bf_curve_read(BfLoader* loader, const BfLocation* file, BfCurve* curve)
{
    BfSound table = {.file = *file, .most_frames = BF_MAX_TAPS};
    BfSpan text;
    BfStatus status = bf_format_read_text(loader, file->path, &text);
    status = status != BF_OK ? status : bf_table_read_columns(loader, text, &table);
    if (status == BF_OK && !bf_table_may_be_curve(&table)) {
        status =
            BF_FAIL(loader->error, BF_BAD_FILE, "a curve needs two or more lines of Hz and dB");
    }
    status = status != BF_OK ? status : take_points(loader, &table, curve);
    status = status != BF_OK ? status : bf_loader_add_source(loader, file->path, "EQ curve");
    return bf_loader_blame(loader, status, file->path);
}
