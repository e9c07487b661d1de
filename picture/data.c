#include "picture/data.h"

#include "dsp/base/limits.h"
#include "dsp/convolver/filter.h"
#include "dsp/filter/levels.h"
#include "dsp/filter/spectrum.h"

#include <math.h>
#include <string.h>

#define REVERB_OCTAVES (1.0F / 6)
#define FINE_OCTAVES (1.0F / 48) // about one column

int16_t bf_picture_steps(double level_db)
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
            UINT64_C(1) << grid_cell(path.output, response->outputs);
        if (index < BF_PICTURE_TRACES) {
            picture->traces[index].input = (uint16_t)path.input;
            picture->traces[index].output = (uint16_t)path.output;
            picture->trace_count++;
        }
    }
}

// A filter of no taps where the response lacks the trace's path.
static BfFir filter_of(const BfResponse* response, const BfTrace* trace)
{
    for (uint32_t index = 0; index < response->path_count; index++) {
        const BfPath path = response->paths[index];
        if (path.input == trace->input && path.output == trace->output) {
            return response->firs[path.fir];
        }
    }
    return (BfFir){0};
}

static void fill_figures(BfPicture* picture, const BfResponse* source)
{
    picture->source_length = bf_response_length(source);
    picture->peak = fabsf(bf_response_peak(source).value);
    picture->decay_seconds = (float)bf_response_reverb_seconds(source);
    picture->smoothing = picture->decay_seconds > 0 ? REVERB_OCTAVES : FINE_OCTAVES;
}

static int8_t height_of(const BfPicture* picture, double tap)
{
    const double share = picture->peak > 0 ? tap / picture->peak : 0;
    const double height = picture->decay_seconds > 0 ? copysign(sqrt(fabs(share)), share) : share;
    return (int8_t)lround(height * INT8_MAX);
}

static void fill_outlines(BfPicture* picture, const BfResponse* source)
{
    const uint32_t slices = bf_picture_slices(picture, 0);
    float levels[BF_PICTURE_TRACES][BF_PICTURE_COLUMNS] = {{0}};
    double loudest = BF_SILENCE_DB;
    for (uint32_t index = 0; index < picture->trace_count; index++) {
        BfTrace* trace = &picture->traces[index];
        const BfFir fir = filter_of(source, trace);
        BfColumn columns[BF_PICTURE_COLUMNS];
        // The whole filter comes last, and leaves its columns for the decay.
        for (uint32_t zoom = BF_PICTURE_ZOOMS; zoom-- > 0;) {
            const uint32_t count = bf_picture_slices(picture, zoom);
            bf_filter_columns(&fir, bf_picture_span(picture, zoom), columns, count);
            for (uint32_t column = 0; column < count; column++) {
                trace->outlines[zoom].lowest[column] = height_of(picture, columns[column].low);
                trace->outlines[zoom].highest[column] = height_of(picture, columns[column].high);
            }
        }
        for (uint32_t column = 0; column < slices; column++) {
            levels[index][column] = columns[column].level_db;
            loudest = fmax(loudest, columns[column].level_db);
        }
    }
    const double reference = loudest > BF_SILENCE_DB ? loudest : 0;
    for (uint32_t index = 0; index < picture->trace_count; index++) {
        for (uint32_t column = 0; column < slices; column++) {
            picture->traces[index].decay[column] =
                bf_picture_steps(levels[index][column] - reference);
        }
    }
}

static void fill_bands(BfTrace* trace, const BfBandGain* bands)
{
    for (uint32_t column = 0; column < BF_PICTURE_COLUMNS; column++) {
        const BfBandGain band = bands[column];
        const double coherence = fmin(sqrt(bf_complex_power(band.mean) / band.power), 1);
        trace->gain[column] = bf_picture_steps(bf_power_db(band.power));
        trace->phase[column] =
            (int16_t)lround(atan2(band.mean.im, band.mean.re) / M_PI * INT16_MAX);
        trace->coherence[column] = (uint8_t)lround(coherence * UINT8_MAX);
    }
}

static BfStatus fill_gains(BfPicture* picture, const BfResponse* playing, BfError* error)
{
    double frequencies[BF_PICTURE_COLUMNS];
    for (uint32_t column = 0; column < BF_PICTURE_COLUMNS; column++) {
        frequencies[column] = bf_picture_frequency(picture, column);
    }
    uint32_t filled = 0; // a bit for each trace
    for (uint32_t index = 0; index < picture->trace_count; index++) {
        if (filled >> index & 1U) {
            continue;
        }
        const uint32_t filter = playing->paths[index].fir;
        BfBandGain bands[BF_PICTURE_COLUMNS];
        BF_TRY(bf_filter_bands(&playing->firs[filter], playing->rate, playing->latency,
                               picture->smoothing, frequencies, BF_PICTURE_COLUMNS, bands, error));
        for (uint32_t sharer = index; sharer < picture->trace_count; sharer++) {
            if (playing->paths[sharer].fir == filter) {
                fill_bands(&picture->traces[sharer], bands);
                filled |= 1U << sharer;
            }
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
    if (picture->source_length) {
        fill_outlines(picture, source);
    }
    return fill_gains(picture, playing, error);
}

// The picture's source is what Start and Length cut from.
void bf_picture_draw(BfPicture* picture, BinfoldFilter* playing)
{
    static const BinfoldParam later_steps[] = {
        BINFOLD_PARAM_START,          BINFOLD_PARAM_LENGTH, BINFOLD_PARAM_REVERSE,
        BINFOLD_PARAM_FADE_IN,        BINFOLD_PARAM_PHASE,  BINFOLD_PARAM_LOWCUT,
        BINFOLD_PARAM_HIGHCUT,        BINFOLD_PARAM_MATCH,  BINFOLD_PARAM_NORMALIZE,
        BINFOLD_PARAM_FILTER_LATENCY,
    };
    memset(picture, 0, sizeof *picture);
    if (!playing) {
        return;
    }
    BinfoldValues values = playing->values;
    for (size_t s = 0; s < sizeof later_steps / sizeof *later_steps; ++s) {
        values.of[later_steps[s]] = binfold_param_info(later_steps[s])->initial;
    }
    BinfoldFilter* source = binfold_filter_ref(playing->parent);
    if (binfold_filter_shape(&source, &values, NULL) == BF_OK &&
        bf_picture_fill(picture, source->response, playing->response, NULL) != BF_OK) {
        memset(picture, 0, sizeof *picture);
    }
    binfold_filter_unref(source);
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
           picture->inputs <= BF_MAX_CHANNELS && picture->outputs <= BF_MAX_CHANNELS;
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

uint32_t bf_picture_span(const BfPicture* picture, uint32_t zoom)
{
    static const double seconds[BF_PICTURE_ZOOMS] = {INFINITY, 0.5, 0.05, 0.005};
    return (uint32_t)fmin(picture->source_length, round(seconds[zoom] * picture->rate));
}

uint32_t bf_picture_slices(const BfPicture* picture, uint32_t zoom)
{
    const uint32_t span = bf_picture_span(picture, zoom);
    return span < BF_PICTURE_COLUMNS ? span : BF_PICTURE_COLUMNS;
}

double bf_picture_frequency(const BfPicture* picture, uint32_t column)
{
    return BF_PICTURE_LOW_HZ *
           pow(picture->rate / 2.0 / BF_PICTURE_LOW_HZ, (column + 0.5) / BF_PICTURE_COLUMNS);
}
