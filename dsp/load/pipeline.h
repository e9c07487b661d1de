// For programs that send channels through filters and mixers, one after another. Between two mixers
// the order does not matter, so all of a channel's biquads become one filter, which is shorter and
// more exact than theirs in series.
#pragma once

#include "dsp/design/parametric.h"
#include "dsp/design/recursion.h"
#include "dsp/load/matrix.h"
#include "dsp/load/series.h"

#define BF_MAX_SECTIONS 4096U // on one channel between two mixers

typedef struct BfPending BfPending;

// It starts as zeros, with a loader and a width. From its first filter on, the engine's rate is
// settled.
typedef struct {
    BfLoader* loader;
    uint32_t width; // the channels that there are now
    uint32_t rate;  // of the biquads and delays to come; 0 is the engine's
    BfSeries series;
    const BfPending* pending[BF_MAX_CHANNELS]; // since the last mixer, the newest first
} BfPipeline;

// Whether a filter is for each of the channels.
typedef struct {
    bool has[BF_MAX_CHANNELS];
} BfSelection;

typedef struct {
    uint32_t from;
    uint32_t to;
    double gain;
} BfRoute;

// Settles the engine's rate.
uint32_t bf_pipeline_rate(BfPipeline* pipeline);

// The biquads and delays that follow are at `rate`, and are resampled to the engine's.
BfStatus bf_pipeline_work_at(BfPipeline* pipeline, uint32_t rate);

// A factor, and a delay of whole frames.
BfStatus bf_pipeline_gain(BfPipeline* pipeline, const BfSelection* channels, double gain,
                          double frames);

BfStatus bf_pipeline_section(BfPipeline* pipeline, const BfSelection* channels, BfSection section);

// Refuses a frequency that is not under half the rate.
BfStatus bf_pipeline_band(BfPipeline* pipeline, const BfSelection* channels, BfEqBand band);

// Coefficients for `rate`. Refuses an unstable filter.
BfStatus bf_pipeline_recursion(BfPipeline* pipeline, const BfSelection* channels,
                               const BfCoefficients* filter, uint32_t rate);

// Taps in the loader's memory, at the term's rate.
BfStatus bf_pipeline_taps(BfPipeline* pipeline, const BfSelection* channels, BfTerm term);

// The one filter of `design`, if `status` is BF_OK. Frees the design in any case.
BfStatus bf_pipeline_design(BfPipeline* pipeline, const BfSelection* channels, BfStatus status,
                            BfResponse* design);

// Replaces the channels with `width` new ones. Those that no route leads to are silent.
BfStatus bf_pipeline_mix(BfPipeline* pipeline, uint32_t width, const BfRoute* routes, size_t count);

// Moves all of `later`, which began as wide as `pipeline` ends, to its end. If `status` is not
// BF_OK, it only empties `later`.
BfStatus bf_pipeline_append(BfPipeline* pipeline, BfPipeline* later, BfStatus status);

// As bf_series_finish(). With no filters at all, the channels pass.
BfStatus bf_pipeline_finish(BfPipeline* pipeline, BfStatus status, BfResponse** response);
