#include "dsp/load/formats/table.h"

#include "dsp/base/limits.h"
#include "dsp/design/equalizer.h"
#include "dsp/load/formats/columns.h"
#include "dsp/load/formats/fields.h"
#include "dsp/load/formats/formats.h"
#include "dsp/load/formats/grid.h"
#include "dsp/load/formats/judge.h"
#include "dsp/load/layout.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_PLAIN_COLUMNS = 4, // more than these are channels only in a table that is taller than wide
    LONGEST_WRAP = 64,      // values on a line of a wrapped list
    LEAST_BLOCK_ROWS = 4,   // for blocks of unequal length to be channels
    MOST_BLOCKS = 16,
    MOST_TITLES = 12,
};

typedef enum {
    SURE,
    MAY_BE_ROWS,
    MAY_BE_BLOCKS,
    MAY_BE_CHANNELS, // one list, under a remark that speaks of several
} Doubt;

// Where the values go. A table in doubt is still read, since what its numbers are may say more.
typedef struct {
    BfGridOrder order;
    uint64_t channels;
    uint64_t frames;
    uint64_t row_length; // of one channel's values
    Doubt doubt;
} Reading;

static Reading in_turn(const BfGridShape* shape, uint64_t channels)
{
    return (Reading){BF_GRID_IN_TURN, channels, (shape->values + channels - 1) / channels,
                     channels == 1 && shape->rows > 1 ? shape->columns : 1, SURE};
}

static Reading by_rows(const BfGridShape* shape)
{
    return shape->blocks > 1 ? (Reading){BF_GRID_BY_BLOCK, shape->blocks, shape->most_values,
                                         shape->most_rows > 1 ? shape->columns : 1, SURE}
                             : (Reading){BF_GRID_BY_ROW, shape->rows, shape->widest, 1, SURE};
}

static bool has_blocks(const BfGridShape* shape)
{
    return shape->blocks > 1 &&
           (shape->fewest_rows == shape->most_rows
                ? shape->fewest_rows > 1
                : shape->fewest_rows >= LEAST_BLOCK_ROWS && shape->blocks <= MOST_BLOCKS);
}

// By the short line at its end, or by the commas that carry it from line to line.
static bool is_wrapped(const BfGridShape* shape)
{
    const bool ends_short = shape->odd_row == shape->rows && shape->odd_columns < shape->columns;
    const bool is_continued = shape->continued_rows + !shape->last_is_continued == shape->rows;
    if (ends_short) {
        return shape->columns > MOST_PLAIN_COLUMNS || (is_continued && shape->columns > 2);
    }
    return is_continued && !shape->last_is_continued && shape->columns > 2 && shape->rows > 2;
}

static BfStatus refuse_odd_row(BfLoader* loader, const BfGridShape* shape, BfRemedy remedy)
{
    return BF_REFUSE(
        loader, remedy, "line %u: %" PRIu64 " value%s, where the lines before have %" PRIu64,
        shape->odd_line, shape->odd_columns, bf_plural(shape->odd_columns), shape->columns);
}

static Reading read_one_column(const BfPreamble* preamble, const BfGridShape* shape)
{
    if (preamble->alternates && preamble->channels && shape->values % preamble->channels == 0) {
        return in_turn(shape, preamble->channels);
    }
    Reading reading = in_turn(shape, 1);
    reading.doubt = has_blocks(shape)                                ? MAY_BE_BLOCKS
                    : preamble->channels > 1 || preamble->alternates ? MAY_BE_CHANNELS
                                                                     : SURE;
    return reading;
}

static BfStatus choose_reading(const BfGrid* grid, const BfSound* sound, Reading* reading)
{
    BfLoader* loader = grid->loader;
    const BfPreamble* preamble = grid->preamble;
    const BfGridShape* shape = &grid->shape;
    const BfLayoutKind layout = loader->request->layout.kind;
    const bool wants_columns = bf_layout_is_routing(layout) ||
                               loader->request->inputs == shape->columns ||
                               preamble->channels == shape->columns;
    if (layout == BF_LAYOUT_LIST || preamble->is_list || preamble->kind == BF_TEXT_MINIDSP) {
        *reading = in_turn(shape, 1);
    } else if (layout == BF_LAYOUT_ROWS && (shape->blocks > 1 || shape->widest > 1)) {
        *reading = by_rows(shape);
    } else if (shape->widest == 1 || shape->rows == 1) {
        *reading = read_one_column(preamble, shape);
    } else if (is_wrapped(shape) && shape->columns <= LONGEST_WRAP && !wants_columns &&
               !has_blocks(shape)) {
        // A table that was cut short in its last line looks the same, but lacks the break after it.
        const char last = preamble->taps.rest.end[-1];
        bf_advise(loader, shape->odd_row && last != '\n' && last != '\r', BF_REMEDY_NONE,
                  "%s: read as one list of taps, %" PRIu64 " on a line", sound->file.path,
                  shape->columns);
        *reading = in_turn(shape, 1);
    } else if (shape->odd_row) {
        return refuse_odd_row(loader, shape,
                              shape->blocks > 1 || shape->columns > LONGEST_WRAP
                                  ? BF_REMEDY_ROWS_OR_LIST
                                  : BF_REMEDY_LIST);
    } else if (!wants_columns && shape->columns > MOST_PLAIN_COLUMNS &&
               shape->columns > shape->rows) {
        *reading = (Reading){BF_GRID_BY_ROW, shape->rows, shape->columns, 1,
                             shape->columns > LONGEST_WRAP && shape->columns >= 4 * shape->rows
                                 ? SURE
                                 : MAY_BE_ROWS};
    } else {
        *reading = in_turn(shape, shape->columns);
        reading->doubt = has_blocks(shape) && !bf_layout_is_routing(layout) ? MAY_BE_BLOCKS : SURE;
    }
    return BF_OK;
}

static BfStatus refuse_doubt(BfLoader* loader, const BfGridShape* shape, Doubt doubt)
{
    if (doubt == MAY_BE_ROWS) {
        return BF_REFUSE(
            loader, BF_REMEDY_TEXT_LAYOUT,
            "%" PRIu64 " rows of %" PRIu64
            " values could be a channel in each row, one wrapped list, or a channel in each column",
            shape->rows, shape->columns);
    }
    if (doubt == MAY_BE_BLOCKS) {
        return BF_REFUSE(
            loader, shape->widest > 1 ? BF_REMEDY_TEXT_LAYOUT : BF_REMEDY_ROWS_OR_LIST,
            "the values stand in %" PRIu64
            " blocks, the second from line %u, which could be several channels or one filter; "
            "if they are one, remove the lines between them",
            shape->blocks, shape->second_block_line);
    }
    return BF_REFUSE(loader, BF_REMEDY_LIST,
                     "the title speaks of several channels, but the values are one list; put each "
                     "channel in a column");
}

static void report(BfLoader* loader, const BfGrid* grid, Reading reading, BfSound* sound)
{
    static const char* const formats[] = {[BF_TEXT_PLAIN] = "text",
                                          [BF_TEXT_REW] = "REW text",
                                          [BF_TEXT_MINIDSP] = "miniDSP text",
                                          [BF_TEXT_ARRAY] = "array in text"};
    const BfPreamble* preamble = grid->preamble;
    const char* path = sound->file.path;
    snprintf(sound->format, sizeof sound->format, "%s", formats[preamble->kind]);
    loader->loaded->layouts |= 1U << BF_LAYOUT_LIST | 1U << BF_LAYOUT_ROWS;
    // A remark in a comment is weaker than an option; REW's header and a column of times are not.
    if (!sound->rate && (preamble->kind == BF_TEXT_REW || !loader->request->file_rate)) {
        sound->rate = preamble->rate;
    }
    if (preamble->title_lines && preamble->kind != BF_TEXT_REW) {
        bf_note(loader, "%s: skipped %u line%s of title, up to '%.*s'", path, preamble->title_lines,
                bf_plural(preamble->title_lines), bf_span_shown(preamble->title),
                preamble->title.begin);
    }
    if (reading.order != BF_GRID_IN_TURN) {
        bf_note(loader, "%s: each %s is a channel", path,
                reading.order == BF_GRID_BY_ROW ? "row" : "block");
    } else if (sound->channels > 2 && loader->request->layout.kind == BF_LAYOUT_AUTO) {
        bf_advise(loader, sound->channels > sound->frames, BF_REMEDY_LIST,
                  "%s: each of the %u columns is a channel", path, sound->channels);
    }
    if (preamble->promised_frames != 0 && preamble->promised_frames != (double)sound->frames) {
        bf_warn(loader, "%s: the header promises %.0f taps; using the %" PRIu64 " that are there",
                path, preamble->promised_frames, sound->frames);
    }
}

// --- A table of frequencies and levels, taken for an EQ curve because the user says so.

#define LEAST_DB (-200.0)
#define MOST_DB 40.0 // a curve above this is of sound pressure, and no gain

// Whether the first two channels of a table can be Hz and dB.
static bool table_may_be_curve(const BfSound* table)
{
    return table->channels > 1 &&
           bf_numbers_are_frequencies((BfNumbers){table->taps[0], 1, table->frames},
                                      (BfNumbers){table->taps[1], 1, table->frames});
}

// AutoEq's table of results begins with the measurement, and has the correction further on.
static BfStatus find_gains(BfLoader* loader, const BfPreamble* preamble, const BfSound* table,
                           uint32_t* column)
{
    bool is_measured = false;
    BfLines lines = {.rest = {preamble->start, preamble->taps.rest.begin}};
    for (BfSpan line; preamble->start && bf_lines_next(&lines, &line);) {
        BfFields fields = {bf_span_skip(line, bf_span_begins(line, "#")), false};
        BfSpan name;
        if (!bf_fields_next(&fields, &name) || !bf_span_is(name, "frequency")) {
            continue;
        }
        for (*column = 1; *column < table->channels && bf_fields_next(&fields, &name); ++*column) {
            if (bf_span_is(name, "equalization")) {
                bf_note(loader, "%s: the curve is its column 'equalization'", table->file.path);
                return BF_OK;
            }
            is_measured |= *column == 1 && bf_span_is(name, "raw");
        }
    }
    if (is_measured && table->channels > 2) {
        return BF_FAIL(loader->error, BF_BAD_FILE,
                       "this table of AutoEq's has a measurement in its column 'raw', but no "
                       "correction in one called 'equalization'");
    }
    if (table->channels > 2) {
        bf_note(loader, "%s: the curve is the first two of its %u columns", table->file.path,
                table->channels);
    }
    *column = 1;
    return BF_OK;
}

static BfStatus take_points(BfLoader* loader, const BfPreamble* preamble, const BfSound* table,
                            BfCurve* curve)
{
    uint32_t column = 0;
    BF_TRY(find_gains(loader, preamble, table, &column));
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
        curve->points[p] = (BfPoint){hz[row], fmax(table->taps[column][row], LEAST_DB)};
    }
    bf_curve_put_in_order(curve);
    return BF_OK;
}

static BfStatus check_gains(BfLoader* loader, const BfCurve* curve)
{
    const double top = bf_curve_highest(curve);
    if (top > MOST_DB) {
        return BF_FAIL(loader->error, BF_BAD_FILE,
                       "the curve reaches %+.0f dB, so it holds sound levels, and not gains; "
                       "subtract the level that is to stay as it is",
                       top);
    }
    return BF_OK;
}

// Replaces such a table with the minimum-phase filter for it, at the engine's rate.
static BfStatus table_design_curve(BfLoader* loader, const BfPreamble* preamble, BfSound* table)
{
    BfEqualizer equalizer = {.phase = BF_PHASE_MINIMUM};
    BfResponse* design = NULL;
    BfError warning = {0};
    BfStatus status = take_points(loader, preamble, table, &equalizer.gain_db);
    status = status != BF_OK ? status : check_gains(loader, &equalizer.gain_db);
    status = status != BF_OK
                 ? status
                 : bf_response_new(bf_loader_rate(loader), 1, 1, &design, loader->error);
    status =
        status != BF_OK ? status : bf_design_equalizer(&equalizer, design, &warning, loader->error);
    status = status != BF_OK ? status : bf_sound_allocate(loader, 1, design->firs->length, table);
    if (status == BF_OK) {
        memcpy(table->taps[0], design->firs->taps, table->frames * sizeof(float));
        snprintf(table->format, sizeof table->format, "EQ curve");
        table->rate = design->rate;
    }
    if (status == BF_OK && *warning.message) {
        bf_warn(loader, "%s: %s", table->file.path, warning.message);
    }
    bf_response_free(design);
    return status;
}

// Among several files, the format may be meant for another.
static bool must_be_curve(const BfLoader* loader, const BfSound* sound)
{
    const BfLoadRequest* request = loader->request;
    size_t files = loader->loaded->response != NULL; // before a second file
    bool is_it = false;
    for (size_t s = 0; s < request->step_count; ++s) {
        const BinfoldStep* step = &request->steps[s];
        files += step->kind != BINFOLD_STEP_PRESET;
        is_it |= step->kind == BINFOLD_STEP_FILE && strcmp(step->name, sound->file.path) == 0;
    }
    return request->raw_format == BF_RAW_CURVE && files == 1 && is_it;
}

BfStatus bf_table_read(BfLoader* loader, const BfPreamble* preamble, BfSound* sound)
{
    BfGrid grid = {loader, preamble,
                   .takes_headings = loader->request->layout.kind == BF_LAYOUT_ROWS};
    Reading reading = {0};
    BfStatus status = bf_grid_measure(&grid);
    if (status == BF_OK && !grid.shape.values) {
        return BF_FAIL(loader->error, BF_BAD_FILE, "the file holds no taps");
    }
    status = status != BF_OK ? status : choose_reading(&grid, sound, &reading);
    status = status != BF_OK
                 ? status
                 : bf_grid_fill(&grid, reading.order, reading.channels, reading.frames, sound);
    if (status != BF_OK) {
        return status;
    }
    if (loader->request->raw_format == BF_RAW_CURVE && table_may_be_curve(sound)) {
        return table_design_curve(loader, preamble, sound);
    }
    status = bf_judge_table(loader, preamble, reading.row_length, sound);
    if (status == BF_OK && must_be_curve(loader, sound)) {
        return BF_FAIL(loader->error, BF_BAD_FILE,
                       "an EQ curve was asked for, which needs two or more lines of Hz and dB");
    }
    if (status == BF_OK && reading.doubt != SURE) {
        status = refuse_doubt(loader, &grid.shape, reading.doubt);
    }
    if (status == BF_OK && preamble->title_lines > MOST_TITLES &&
        preamble->title_lines > grid.shape.rows) {
        status = BF_FAIL(loader->error, BF_BAD_FILE,
                         "%u lines of words and only %" PRIu64
                         " of numbers look like a config or a document; "
                         "if the numbers are taps, put a # before each line above them",
                         preamble->title_lines, grid.shape.rows);
    }
    report(loader, &grid, reading, sound);
    return status;
}

// Reads a text's columns into channels, whatever they are.
static BfStatus read_any_columns(BfLoader* loader, BfSpan text, BfPreamble* preamble,
                                 BfSound* sound)
{
    BfGrid grid = {.loader = loader, .preamble = preamble};
    BF_TRY(bf_preamble_read(text, preamble, loader->error));
    BF_TRY(bf_grid_measure(&grid));
    if (grid.shape.odd_row) {
        return refuse_odd_row(loader, &grid.shape, BF_REMEDY_NONE);
    }
    return bf_grid_fill(&grid, BF_GRID_IN_TURN, grid.shape.columns, grid.shape.rows, sound);
}

static bool is_text(const BfContent* content)
{
    return content->text.begin != NULL;
}

static BfStatus read_text(BfLoader* loader, const BfContent* content, BfSound* sound)
{
    BfPreamble preamble;
    BF_TRY(bf_preamble_read(content->text, &preamble, loader->error));
    return bf_table_read(loader, &preamble, sound);
}

const BfFormat bf_format_table = {is_text, .read = read_text};

BfStatus bf_levels_read(BfLoader* loader, const BfLocation* file, BfCurve* curve)
{
    BfSound table = {.file = *file, .most_frames = BF_MAX_TAPS};
    BfSpan text;
    BfPreamble preamble = {0};
    BfStatus status = bf_format_read_text(loader, file->path, &text);
    status = status != BF_OK ? status : read_any_columns(loader, text, &preamble, &table);
    if (status == BF_OK && !table_may_be_curve(&table)) {
        status =
            BF_FAIL(loader->error, BF_BAD_FILE, "a curve needs two or more lines of Hz and dB");
    }
    status = status != BF_OK ? status : take_points(loader, &preamble, &table, curve);
    status =
        status != BF_OK
            ? status
            : bf_loader_add_source(loader, (BinfoldFile){.path = file->path, .format = "EQ curve"});
    return bf_loader_blame(loader, status, file->path);
}

BfStatus bf_curve_read(BfLoader* loader, const BfLocation* file, BfCurve* curve)
{
    BF_TRY(bf_levels_read(loader, file, curve));
    return bf_loader_blame(loader, check_gains(loader, curve), file->path);
}
