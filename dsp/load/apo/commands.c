#include "dsp/load/apo/commands.h"

#include "dsp/design/taps.h"
#include "dsp/load/apo/filter.h"
#include "dsp/load/config/designs.h"

#include <math.h>

BfStatus bf_apo_finish(BfWords* words)
{
    if (!bf_words_at_end(words)) {
        bf_words_refuse(words, "'%.*s' is left over", bf_span_shown(words->rest),
                        words->rest.begin);
    }
    return words->status;
}

static BfStatus run_filter(BfApoLine* line)
{
    BfPipeline* pipeline = &line->channels->pipeline;
    const BfSelection* selected = &line->channels->selected;
    const uint32_t rate = bf_pipeline_rate(pipeline);
    BfCoefficients coefficients;
    if (bf_apo_read_recursion(&line->words, &coefficients)) {
        BF_TRY(bf_apo_finish(&line->words));
        return bf_pipeline_recursion(pipeline, selected, &coefficients, rate);
    }
    BfApoFilter filter;
    if (!bf_apo_read_filter(&line->words, rate, &filter)) {
        return line->words.status;
    }
    if (filter.may_mean_middle) {
        bf_note(line->loader,
                "%s: with a Q, LS and HS name a shelf's corner, as in Equalizer APO; if AutoEq "
                "wrote them, it meant LSC and HSC",
                line->path);
    }
    // These change nothing far below their frequency.
    const BfEqBand band = filter.band;
    if (band.hz >= rate / 2.0 && (band.kind == BF_EQ_PEAK || band.kind == BF_EQ_HIGH_SHELF ||
                                  band.kind == BF_EQ_LOWPASS || band.kind == BF_EQ_NOTCH)) {
        bf_warn(line->loader, "%s: left out, since %g Hz is not under half the sample rate",
                line->place, band.hz);
        return BF_OK;
    }
    return bf_pipeline_band(pipeline, selected, band);
}

static BfStatus run_preamp(BfApoLine* line)
{
    const double db = bf_apo_read_number(&line->words, "Preamp", -10000, 60, "dB");
    BF_TRY(bf_apo_finish(&line->words));
    return bf_pipeline_gain(&line->channels->pipeline, &line->channels->selected, pow(10, db / 20),
                            0);
}

static BfStatus run_delay(BfApoLine* line)
{
    BfPipeline* pipeline = &line->channels->pipeline;
    double frames = bf_apo_read_number(&line->words, "Delay", 0, 1e7, "");
    if (bf_apo_take(&line->words, "ms")) {
        frames = bf_ms_to_frames(frames, bf_pipeline_rate(pipeline));
    } else if (!bf_apo_take(&line->words, "samples")) {
        bf_words_refuse(&line->words, "the delay must be in ms or in samples");
    }
    BF_TRY(bf_apo_finish(&line->words));
    return bf_pipeline_gain(pipeline, &line->channels->selected, 1, round(frames));
}

static BfStatus run_channel(BfApoLine* line)
{
    const BfSpan unknown = bf_apo_select(line->channels, &line->words);
    if (unknown.begin < unknown.end) {
        bf_warn(line->loader, "%s: there is no channel '%.*s' among the %u", line->place,
                bf_span_shown(unknown), unknown.begin, line->channels->pipeline.width);
    }
    return BF_OK;
}

static BfStatus run_copy(BfApoLine* line)
{
    return bf_apo_copy(line->channels, &line->words);
}

static BfStatus run_graphic_eq(BfApoLine* line)
{
    BfPipeline* pipeline = &line->channels->pipeline;
    const BfDesignTarget target = {bf_pipeline_rate(pipeline), 1, 1, .finder = line->finder};
    const BfSpan points = line->words.rest;
    const char* whole =
        bf_loader_print(line->loader, "GraphicEQ: %.*s", (int)bf_span_length(points), points.begin);
    if (!whole) {
        return line->loader->refusal;
    }
    BfDesigned designed;
    const BfStatus status =
        bf_design_command(bf_span_of(whole), target, &designed, line->words.error);
    if (status == BF_OK && *designed.warning.message) {
        bf_warn(line->loader, "%s: %s", line->place, designed.warning.message);
    }
    return bf_pipeline_design(pipeline, &line->channels->selected, status, designed.response);
}

// Equalizer APO plays only the files of its device's rate, so configs list some for each.
static bool is_for_this_rate(BfApoDevice* device, uint32_t rate, uint32_t engine_rate)
{
    const uint32_t nearest = device->nearest_rate;
    device->has_several_rates |= rate && nearest && rate != nearest;
    if (rate && (!nearest || fabs(log((double)rate / engine_rate)) <
                                 fabs(log((double)nearest / engine_rate)))) {
        device->nearest_rate = rate;
    }
    return !rate || !device->only_rate || rate == device->only_rate;
}

// The selected channels take the file's in turn.
static BfStatus run_convolution(BfApoLine* line)
{
    if (bf_words_at_end(&line->words)) { // as the editor leaves it until a file is chosen
        return BF_OK;
    }
    BfName name;
    bf_words_name(&line->words, "the file name", true, &name);
    const BfSound* sound = NULL;
    BF_TRY(bf_apo_finish(&line->words));
    BF_TRY(bf_finder_get(line->finder, &name, &sound));
    BF_TRY(bf_check_length((double)sound->frames, line->words.error));
    if (!is_for_this_rate(line->channels->device, sound->rate, bf_loader_rate(line->loader))) {
        return BF_OK;
    }
    BfPipeline* pipeline = &line->channels->pipeline;
    for (uint32_t take = 0; take < sound->channels; ++take) {
        BfSelection takers = {0};
        for (uint32_t c = 0, count = 0; c < pipeline->width; ++c) {
            takers.has[c] = line->channels->selected.has[c] && count++ % sound->channels == take;
        }
        const BfTerm term = {.rate = sound->rate,
                             .length = (uint32_t)sound->frames,
                             .gain = 1,
                             .taps = sound->taps[take]};
        BF_TRY(bf_pipeline_taps(pipeline, &takers, term));
    }
    return BF_OK;
}

static BfStatus refuse_plugin(BfApoLine* line)
{
    return BF_FAIL(line->words.error, BF_BAD_FILE,
                   "'VSTPlugin:' runs another program, which binfold cannot; remove the line");
}

static BfStatus refuse_loudness(BfApoLine* line)
{
    return BF_FAIL(line->words.error, BF_BAD_FILE,
                   "'LoudnessCorrection:' follows Windows' volume, and is no fixed filter; remove "
                   "the line");
}

BfApoCommand* bf_apo_command(BfSpan name)
{
    static const struct {
        const char* name;
        BfApoCommand* run;
    } commands[] = {
        {"Filter", run_filter},
        {"Preamp", run_preamp},
        {"Delay", run_delay},
        {"Channel", run_channel},
        {"Copy", run_copy},
        {"GraphicEQ", run_graphic_eq},
        {"Convolution", run_convolution},
        {"VSTPlugin", refuse_plugin},
        {"LoudnessCorrection", refuse_loudness},
    };
    for (size_t c = 0; c < sizeof commands / sizeof *commands; ++c) {
        if (bf_span_is(name, commands[c].name)) {
            return commands[c].run;
        }
    }
    return NULL;
}
