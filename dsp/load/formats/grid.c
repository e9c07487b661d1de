#include "dsp/load/formats/grid.h"

#include "dsp/load/formats/fields.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

// The text is walked twice: to measure it, and then with `sound` to fill that.
typedef struct {
    const BfGrid* grid;
    BfError* error;
    BfLines lines;
    BfGridShape shape;
    uint64_t block_rows;
    uint64_t block_values;
    const BfSound* sound;
    BfGridOrder order;
} Walk;

static BfStatus refuse_value(const Walk* walk, BfSpan field, const char* fault, uint64_t channel,
                             uint64_t frame)
{
    if (bf_span_is_among(field, "[-inf] -inf")) {
        return BF_FAIL(walk->error, BF_BAD_FILE,
                       "'%.*s' is silence in dB, and levels in dB have lost the taps' signs; "
                       "export them on a linear scale",
                       bf_span_shown(field), field.begin);
    }
    return BF_FAIL(walk->error, BF_BAD_FILE,
                   "'%.*s' is %s (channel %" PRIu64 ", frame %" PRIu64 ")", bf_span_shown(field),
                   field.begin, fault, channel + 1, frame);
}

static BfStatus take_tap(Walk* walk, BfSpan field, uint64_t column)
{
    if (field.begin == field.end) {
        return BF_FAIL(walk->error, BF_BAD_FILE, "value %" PRIu64 " is missing", column + 1);
    }
    const uint64_t index = walk->shape.values++;
    const uint64_t place = walk->block_values++;
    if (!walk->sound) {
        return BF_OK;
    }
    const uint32_t channels = walk->sound->channels;
    const uint64_t places[][2] = {[BF_GRID_IN_TURN] = {index % channels, index / channels},
                                  [BF_GRID_BY_ROW] = {walk->shape.rows, column},
                                  [BF_GRID_BY_BLOCK] = {walk->shape.blocks, place}};
    const uint64_t channel = places[walk->order][0];
    const uint64_t frame = places[walk->order][1];
    double value = 0;
    if (!bf_span_number(field, &value)) {
        return refuse_value(walk, field, "not a finite number", channel, frame);
    }
    if (!((float)fmin(fabs(value), 2.0 * FLT_MAX) <= FLT_MAX)) {
        return refuse_value(walk, field, "too large for a tap", channel, frame);
    }
    walk->sound->taps[channel][frame] = (float)value;
    return BF_OK;
}

// Text where a value belongs says more about what is wrong than the count of values does.
static BfStatus refuse_words(const Walk* walk, BfSpan values)
{
    BfFields fields = {values, walk->grid->decimal_commas};
    for (BfSpan field; bf_fields_next(&fields, &field);) {
        if (!bf_field_is_value(field) && !bf_span_is(field, "[-inf]")) {
            return BF_FAIL(walk->error, BF_BAD_FILE,
                           "'%.*s' is not a number; a title or a comment needs a # before it",
                           bf_span_shown(field), field.begin);
        }
    }
    return BF_OK;
}

static void end_row(Walk* walk, uint64_t count)
{
    BfGridShape* shape = &walk->shape;
    if (shape->blocks == 1 && !walk->block_rows) {
        shape->second_block_line = walk->lines.number;
    }
    ++walk->block_rows;
    shape->columns = shape->rows++ ? shape->columns : count;
    shape->widest = count > shape->widest ? count : shape->widest;
    if (count != shape->columns && !shape->odd_row) {
        shape->odd_row = shape->rows;
        shape->odd_columns = count;
        shape->odd_line = walk->lines.number;
    }
}

static void end_block(Walk* walk)
{
    BfGridShape* shape = &walk->shape;
    if (!walk->block_rows) {
        return;
    }
    if (!shape->blocks++ || walk->block_rows < shape->fewest_rows) {
        shape->fewest_rows = walk->block_rows;
    }
    shape->most_rows = walk->block_rows > shape->most_rows ? walk->block_rows : shape->most_rows;
    shape->most_values =
        walk->block_values > shape->most_values ? walk->block_values : shape->most_values;
    walk->block_rows = walk->block_values = 0;
}

// In "20 0; 100 3" what follows the semicolon is no comment, and no single value either.
static bool has_more_groups(BfSpan after_values)
{
    BfSpan rest = bf_span_trim(after_values);
    if (!bf_span_begins(rest, ";")) {
        return false;
    }
    ++rest.begin;
    BfFields fields = {bf_span_trim(bf_span_split(&rest, ';')), true};
    size_t count = 0;
    for (BfSpan field; bf_fields_next(&fields, &field); ++count) {
        if (!bf_field_is_value(field)) {
            return false;
        }
    }
    return count > 1;
}

static BfStatus take_row(Walk* walk, BfSpan values, BfSpan line)
{
    if (has_more_groups((BfSpan){values.end, line.end})) {
        return BF_FAIL(walk->error, BF_BAD_FILE,
                       "semicolons part groups of values, which could be rows or the points of a "
                       "frequency response; give each a line of its own");
    }
    BfFields fields = {values, walk->grid->decimal_commas};
    BfStatus status = BF_OK;
    uint64_t count = 0;
    for (BfSpan field; status == BF_OK && bf_fields_next(&fields, &field); ++count) {
        status = take_tap(walk, field, count);
    }
    if (status == BF_OK && count != walk->shape.columns) {
        status = refuse_words(walk, values);
    }
    walk->shape.last_is_continued =
        bf_span_begins(bf_span_trim((BfSpan){values.end, line.end}), ",");
    walk->shape.continued_rows += walk->shape.last_is_continued;
    end_row(walk, count);
    return status;
}

// "b0 = 0.5,": each counts as a row.
static BfStatus take_minidsp_row(Walk* walk, BfSpan values)
{
    BfFields fields = {values, true};
    BfStatus status = BF_OK;
    while (status == BF_OK && fields.rest.begin < values.end) {
        char name[24];
        const int length = snprintf(name, sizeof name, "b%" PRIu64, walk->shape.rows);
        const BfSpan rest = fields.rest;
        const BfSpan after =
            bf_span_skip(rest, bf_span_begins(rest, name) ? (size_t)length : bf_span_length(rest));
        if (!bf_span_begins(after, "=")) {
            return BF_FAIL(walk->error, BF_BAD_FILE, "'%.*s' stands where '%s =' is due%s",
                           bf_span_shown(rest), rest.begin, name,
                           bf_span_begins(rest, "a") ? "; biquads are not an FIR filter" : "");
        }
        fields.rest = bf_span_skip(after, 1);
        BfSpan field = fields.rest;
        bf_fields_next(&fields, &field);
        status = take_tap(walk, field, 0);
        end_row(walk, 1);
    }
    return status;
}

// ";0.5" is a comment, unless semicolons separate: then it is a row that lacks its first value.
static bool lacks_first_value(const Walk* walk, BfSpan line)
{
    if (walk->shape.columns < 2 || !bf_span_begins(line, ";")) {
        return false;
    }
    BfFields fields = {line, walk->grid->decimal_commas};
    uint64_t count = 0;
    BfSpan field = {0};
    while (bf_fields_next(&fields, &field) &&
           (field.begin == field.end || bf_field_is_value(field))) {
        ++count;
    }
    return count == walk->shape.columns && bf_field_is_value(field);
}

static BfStatus take_heading(Walk* walk, BfSpan heading)
{
    const bool is_last = bf_span_length(bf_span_trim(walk->lines.rest)) == 0;
    if (!walk->grid->takes_headings || is_last) {
        return BF_REFUSE(walk->grid->loader, is_last ? BF_REMEDY_NONE : BF_REMEDY_ROWS,
                         "'%.*s' is not a finite number, and a comment needs a # before it%s",
                         bf_span_shown(heading), heading.begin,
                         is_last ? "" : "; it may head another channel");
    }
    end_block(walk);
    return BF_OK;
}

static BfStatus run(Walk* walk)
{
    const BfPreamble* preamble = walk->grid->preamble;
    BfStatus status = BF_OK;
    walk->error = walk->grid->loader->error;
    walk->lines = preamble->taps;
    for (BfSpan line; status == BF_OK && bf_lines_next(&walk->lines, &line);) {
        const BfSpan values = lacks_first_value(walk, line) ? line : bf_fields_of_line(line);
        if (values.begin == values.end) {
            end_block(walk);
        } else if (preamble->kind == BF_TEXT_MINIDSP) {
            status = take_minidsp_row(walk, values);
        } else if (bf_begins_like_a_tap(values)) {
            status = take_row(walk, values, line);
        } else {
            status = take_heading(walk, values);
        }
    }
    end_block(walk);
    return status == BF_OK ? BF_OK
                           : BF_FAIL(walk->error, status, "line %u: %s", walk->lines.number,
                                     walk->error->message);
}

BfStatus bf_grid_measure(BfGrid* grid)
{
    const BfTextKind kind = grid->preamble->kind;
    // These two have one column, so their commas cannot separate.
    grid->decimal_commas = kind == BF_TEXT_REW || kind == BF_TEXT_MINIDSP;
    BfStatus status = grid->decimal_commas
                          ? BF_OK
                          : bf_find_decimal_commas(grid->preamble->taps, &grid->decimal_commas,
                                                   grid->loader->error);
    Walk walk = {.grid = grid};
    status = status != BF_OK ? status : run(&walk);
    grid->shape = walk.shape;
    return status;
}

BfStatus bf_grid_fill(const BfGrid* grid, BfGridOrder order, uint64_t channels, uint64_t frames,
                      BfSound* sound)
{
    BF_TRY(bf_sound_allocate(grid->loader, channels, frames, sound));
    return run(&(Walk){.grid = grid, .sound = sound, .order = order});
}
