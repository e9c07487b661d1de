#include "dsp/load/pipeline.h"

#include "dsp/design/taps.h"
#include "dsp/load/mix.h"

// One filter, with the sums of all those before it. Channels that have had the same filters share
// one of these, and so later their taps and spectra.
struct BfPending {
    const BfPending* before;
    BfSection section; // if its corner is not 0
    BfTerm term;       // if it has taps
    double gain;
    double frames;
    uint32_t sections;
    uint32_t terms;
};

static const BfPending wire = {.gain = 1};

static const BfPending* pending_on(const BfPipeline* pipeline, uint32_t channel)
{
    return pipeline->pending[channel] ? pipeline->pending[channel] : &wire;
}

uint32_t bf_pipeline_rate(BfPipeline* pipeline)
{
    return pipeline->loader->rate = bf_loader_rate(pipeline->loader);
}

static uint32_t working_rate(BfPipeline* pipeline)
{
    return pipeline->rate ? pipeline->rate : bf_pipeline_rate(pipeline);
}

static BfStatus follow(BfLoader* loader, const BfPending* before, BfPending filter,
                       const BfPending** after)
{
    filter.before = before;
    filter.gain *= before->gain;
    filter.frames += before->frames;
    filter.sections += before->sections;
    filter.terms += before->terms;
    if (filter.sections > BF_MAX_SECTIONS || filter.terms > BF_MAX_STEPS) {
        return BF_FAIL(loader->error, BF_OVER_LIMIT,
                       "a channel is over the limit of %u biquads, or of %u other filters",
                       BF_MAX_SECTIONS, BF_MAX_STEPS);
    }
    BF_TRY(bf_check_length(filter.frames, loader->error));
    BfPending* kept = bf_loader_take(loader, 1, sizeof *kept);
    if (!kept) {
        return loader->refusal;
    }
    *kept = filter;
    *after = kept;
    return BF_OK;
}

static BfStatus add(BfPipeline* pipeline, const BfSelection* channels, BfPending filter)
{
    const BfPending* before = NULL;
    const BfPending* after = NULL;
    for (uint32_t c = 0; c < pipeline->width; ++c) {
        if (channels->has[c] && pending_on(pipeline, c) != before) {
            before = pending_on(pipeline, c);
            BF_TRY(follow(pipeline->loader, before, filter, &after));
        }
        pipeline->pending[c] = channels->has[c] ? after : pipeline->pending[c];
    }
    return BF_OK;
}

BfStatus bf_pipeline_gain(BfPipeline* pipeline, const BfSelection* channels, double gain,
                          double frames)
{
    return add(pipeline, channels, (BfPending){.gain = gain, .frames = frames});
}

BfStatus bf_pipeline_section(BfPipeline* pipeline, const BfSelection* channels, BfSection section)
{
    return add(pipeline, channels, (BfPending){.section = section, .gain = 1, .sections = 1});
}

BfStatus bf_pipeline_band(BfPipeline* pipeline, const BfSelection* channels, BfEqBand band)
{
    BfSection section;
    BF_TRY(bf_section_of_band(&band, working_rate(pipeline), &section, pipeline->loader->error));
    return bf_pipeline_section(pipeline, channels, section);
}

BfStatus bf_pipeline_recursion(BfPipeline* pipeline, const BfSelection* channels,
                               const BfCoefficients* filter, uint32_t rate)
{
    BfError* error = pipeline->loader->error;
    BF_TRY(bf_check_stable(filter, error));
    if (filter->order <= 2 && rate == working_rate(pipeline)) {
        return bf_pipeline_section(pipeline, channels, bf_section_of_biquad(filter));
    }
    BfResponse* design = NULL;
    BF_TRY(bf_response_new(rate, 1, 1, &design, error));
    return bf_pipeline_design(pipeline, channels, bf_design_recursion(filter, design, error),
                              design);
}

BfStatus bf_pipeline_taps(BfPipeline* pipeline, const BfSelection* channels, BfTerm term)
{
    return add(pipeline, channels, (BfPending){.term = term, .gain = 1, .terms = 1});
}

// Frees `design`.
static BfStatus take_term(BfLoader* loader, BfStatus status, BfResponse* design, BfTerm* term)
{
    const BfTerm* terms = status != BF_OK ? NULL : bf_terms_of_filters(loader, design);
    bf_response_free(design);
    *term = terms ? *terms : (BfTerm){0};
    return status != BF_OK || terms ? status : loader->refusal;
}

BfStatus bf_pipeline_design(BfPipeline* pipeline, const BfSelection* channels, BfStatus status,
                            BfResponse* design)
{
    BfTerm term;
    BF_TRY(take_term(pipeline->loader, status, design, &term));
    return bf_pipeline_taps(pipeline, channels, term);
}

// --- From what is pending to steps of the series.

static BfStatus add_step(BfPipeline* pipeline, const BfMatrix* matrix)
{
    BfResponse* step = NULL;
    const BfStatus status = bf_mix(pipeline->loader, matrix, bf_pipeline_rate(pipeline), &step);
    return bf_series_add(pipeline->loader, &pipeline->series, status, step);
}

// All of a channel's biquads, gains and delays.
static BfStatus first_term(BfPipeline* pipeline, const BfPending* newest, BfTerm* term)
{
    BfLoader* loader = pipeline->loader;
    *term = bf_term_dirac(1, 0);
    if (newest->sections) {
        BfSection* sections = bf_loader_take(loader, newest->sections, sizeof *sections);
        if (!sections) {
            return loader->refusal;
        }
        for (const BfPending* filter = newest; filter->sections; filter = filter->before) {
            sections[filter->sections - 1] = filter->section; // the oldest of each count has it
        }
        BfResponse* design = NULL;
        BF_TRY(bf_response_new(working_rate(pipeline), 1, 1, &design, loader->error));
        BF_TRY(take_term(loader,
                         bf_design_sections(sections, newest->sections, design, loader->error),
                         design, term));
    }
    const bool is_factor = !newest->sections && newest->frames == 0; // the same at any rate
    term->rate = is_factor ? bf_pipeline_rate(pipeline) : working_rate(pipeline);
    term->gain = newest->gain;
    term->delay = (uint32_t)newest->frames;
    return BF_OK;
}

static BfStatus add_first_terms(BfPipeline* pipeline)
{
    BfMatrix matrix = {pipeline->width, .outputs = pipeline->width};
    for (uint32_t c = 0; c < pipeline->width; ++c) {
        uint32_t twin = 0;
        while (pending_on(pipeline, twin) != pending_on(pipeline, c)) {
            ++twin;
        }
        BfTerm term = {.kind = BF_TERM_COPY, .from_input = twin, .from_output = twin};
        BF_TRY(twin == c ? first_term(pipeline, pending_on(pipeline, c), &term) : BF_OK);
        BF_TRY(bf_matrix_add(pipeline->loader, &matrix, c, c, term));
    }
    return add_step(pipeline, &matrix);
}

// Takes the newest taps off each channel that has any.
static BfStatus add_newest_terms(BfPipeline* pipeline)
{
    BfMatrix matrix = {pipeline->width, .outputs = pipeline->width};
    for (uint32_t c = 0; c < pipeline->width; ++c) {
        const BfPending* filter = pending_on(pipeline, c);
        while (filter->terms && !filter->term.taps) {
            filter = filter->before;
        }
        BfTerm term = filter->terms ? filter->term : bf_term_dirac(1, 0);
        term.rate = filter->terms ? term.rate : bf_pipeline_rate(pipeline);
        pipeline->pending[c] = filter->terms ? filter->before : NULL;
        BF_TRY(bf_matrix_add(pipeline->loader, &matrix, c, c, term));
    }
    return add_step(pipeline, &matrix);
}

static BfStatus flush(BfPipeline* pipeline, bool needs_step)
{
    uint32_t terms = 0;
    bool has_first = false;
    for (uint32_t c = 0; c < pipeline->width; ++c) {
        const BfPending* newest = pending_on(pipeline, c);
        terms = newest->terms > terms ? newest->terms : terms;
        has_first |= newest->sections || newest->gain != 1 || newest->frames > 0;
    }
    BF_TRY(has_first || (needs_step && !terms) ? add_first_terms(pipeline) : BF_OK);
    for (; terms; --terms) {
        BF_TRY(add_newest_terms(pipeline));
    }
    for (uint32_t c = 0; c < pipeline->width; ++c) {
        pipeline->pending[c] = NULL;
    }
    return BF_OK;
}

BfStatus bf_pipeline_work_at(BfPipeline* pipeline, uint32_t rate)
{
    BF_TRY(rate != working_rate(pipeline) ? flush(pipeline, false) : BF_OK);
    pipeline->rate = rate;
    return BF_OK;
}

BfStatus bf_pipeline_mix(BfPipeline* pipeline, uint32_t width, const BfRoute* routes, size_t count)
{
    BF_TRY(flush(pipeline, false));
    BfMatrix matrix = {pipeline->width, .outputs = width};
    for (const BfRoute* route = routes; route < routes + count; ++route) {
        if (route->gain != 0) {
            BF_TRY(bf_matrix_add(pipeline->loader, &matrix, route->from, route->to,
                                 bf_term_dirac(route->gain, 0)));
        }
    }
    pipeline->width = width;
    return add_step(pipeline, &matrix);
}

BfStatus bf_pipeline_append(BfPipeline* pipeline, BfPipeline* later, BfStatus status)
{
    status = status != BF_OK ? status : flush(pipeline, false);
    status = status != BF_OK ? status : flush(later, false);
    for (uint32_t s = 0; s < later->series.count; ++s) {
        status = bf_series_add(pipeline->loader, &pipeline->series, status, later->series.steps[s]);
    }
    later->series = (BfSeries){0};
    pipeline->width = later->width;
    return status;
}

BfStatus bf_pipeline_finish(BfPipeline* pipeline, BfStatus status, BfResponse** response)
{
    status = status != BF_OK ? status : flush(pipeline, !pipeline->series.count);
    return bf_series_finish(pipeline->loader, &pipeline->series, status, response);
}
