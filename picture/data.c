#include "picture/data.h"

#include "dsp/base/limits.h"
#include "dsp/filter/levels.h"
#include "dsp/filter/spectrum.h"

#include <math.h>
#include <string.h>

#define REVERB_OCTAVES (1.0F / 6)
#define FINE_OCTAVES (1.0F / 48) // about one column

static int16_t to_steps(double level_db)
{
    return (int16_t)lround(fmin(fmax(level_db, BF_SILENCE_DB), -(BF_SILENCE_DB)) *
                           BF_PICTURE_STEPS_PER_DB);
}

static uint32_t grid_cell(uint32_t channel, uint32_t count)
{
    return count <= BF_PICTURE_GRID ? channel : channel * BF_PICTURE_GRID / count;
}

static void fill_routing(BfPicture* picture, const BfResponse* response)
{
    picture->inputs = response->inputs;
    picture->outputs = response->outputs;
    picture->path_count = response->path_count;
    for (uint32_t index = 0; index < response->path_count; index++) {
        const BfPath path = response->paths[index];
        picture->routing[grid_cell(path.input, response->inputs)] |=
            1U << grid_cell(path.output, response->outputs);
        if (index < BF_PICTURE_TRACES) {
            picture->traces[index].input = (uint16_t)path.input;
            picture->traces[index].output = (uint16_t)path.output;
            picture->trace_count++;
        }
    }
}

// A filter of no taps where the response lacks the trace's path.
static BfFilter filter_of(const BfResponse* response, const BfTrace* trace)
{
    for (uint32_t index = 0; index < response->path_count; index++) {
        const BfPath path = response->paths[index];
        if (path.input == trace->input && path.output == trace->output) {
            return response->filters[path.filter];
        }
    }
    return (BfFilter){0};
}

static void fill_figures(BfPicture* picture, const BfResponse* source)
{
    const uint32_t length = bf_response_length(source);
    picture->source_length = length;
    picture->time_columns = length < BF_PICTURE_COLUMNS ? length : BF_PICTURE_COLUMNS;
    picture->peak = fabsf(bf_response_peak(source).value);
    picture->decay_seconds = (float)bf_response_reverb_seconds(source);
    picture->smoothing = picture->decay_seconds > 0 ? REVERB_OCTAVES : FINE_OCTAVES;
}

static void fill_outlines(BfPicture* picture, const BfResponse* source)
{
    const double scale = picture->peak > 0 ? INT16_MAX / (double)picture->peak : 0;
    float levels[BF_PICTURE_TRACES][BF_PICTURE_COLUMNS];
    double loudest = BF_SILENCE_DB;
    for (uint32_t index = 0; index < picture->trace_count; index++) {
        BfTrace* trace = &picture->traces[index];
        const BfFilter filter = filter_of(source, trace);
        BfColumn columns[BF_PICTURE_COLUMNS];
        bf_filter_columns(&filter, picture->source_length, columns, picture->time_columns);
        for (uint32_t column = 0; column < picture->time_columns; column++) {
            trace->lowest[column] = (int16_t)lround(columns[column].low * scale);
            trace->highest[column] = (int16_t)lround(columns[column].high * scale);
            levels[index][column] = columns[column].level_db;
            loudest = fmax(loudest, columns[column].level_db);
        }
    }
    const double reference = loudest > BF_SILENCE_DB ? loudest : 0;
    for (uint32_t index = 0; index < picture->trace_count; index++) {
        for (uint32_t column = 0; column < picture->time_columns; column++) {
            picture->traces[index].decay[column] = to_steps(levels[index][column] - reference);
        }
    }
}

static BfStatus fill_gains(BfPicture* picture, const BfResponse* playing, BfError* error)
{
    double frequencies[BF_PICTURE_COLUMNS];
    for (uint32_t column = 0; column < BF_PICTURE_COLUMNS; column++) {
        frequencies[column] = bf_picture_frequency(picture, column);
    }
    for (uint32_t index = 0; index < picture->trace_count; index++) {
        uint32_t first = 0; // of the paths that share this filter
        while (playing->paths[first].filter != playing->paths[index].filter) {
            first++;
        }
        if (first < index) {
            memcpy(picture->traces[index].gain, picture->traces[first].gain,
                   sizeof picture->traces[index].gain);
            continue;
        }
        float levels[BF_PICTURE_COLUMNS];
        const BfStatus status = bf_filter_spectrum_db(
            &playing->filters[playing->paths[index].filter], playing->rate, picture->smoothing,
            frequencies, BF_PICTURE_COLUMNS, levels, error);
        if (status != BF_OK) {
            return status;
        }
        for (uint32_t column = 0; column < BF_PICTURE_COLUMNS; column++) {
            picture->traces[index].gain[column] = to_steps(levels[column]);
        }
    }
    return BF_OK;
}

BfStatus bf_picture_fill(BfPicture* picture, const BfResponse* source, const BfResponse* playing,
                         BfError* error)
{
    source = source ? source : playing;
    memset(picture, 0, sizeof *picture);
    picture->rate = playing->rate;
    picture->playing_length = bf_response_length(playing);
    fill_routing(picture, playing);
    fill_figures(picture, source);
    if (picture->time_columns) {
        fill_outlines(picture, source);
    }
    return fill_gains(picture, playing, error);
}

size_t bf_picture_size(const BfPicture* picture)
{
    return offsetof(BfPicture, traces) + picture->trace_count * sizeof(BfTrace);
}

// What the drawing relies on, as an index or a divisor.
static bool is_drawable(const BfPicture* picture)
{
    const bool has_rate = picture->rate >= BF_MIN_RATE && picture->rate <= BF_MAX_RATE;
    const bool is_empty = !picture->rate && !picture->trace_count && !picture->source_length;
    return (has_rate || is_empty) && picture->trace_count <= BF_PICTURE_TRACES &&
           picture->time_columns <= BF_PICTURE_COLUMNS && picture->inputs <= BF_MAX_CHANNELS &&
           picture->outputs <= BF_MAX_CHANNELS;
}

bool bf_picture_read(BfPicture* picture, const void* bytes, size_t size)
{
    BfPicture read = {0};
    if (size > sizeof read) {
        return false;
    }
    memcpy(&read, bytes, size);
    if (!is_drawable(&read) || size < bf_picture_size(&read)) {
        return false;
    }
    *picture = read;
    return true;
}

double bf_picture_frequency(const BfPicture* picture, uint32_t column)
{
    return BF_PICTURE_LOW_HZ *
           pow(picture->rate / 2.0 / BF_PICTURE_LOW_HZ, (column + 0.5) / BF_PICTURE_COLUMNS);
}
