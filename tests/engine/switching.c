#include "tests/engine/switching.h"

#include "dsp/filter/direct.h"
#include "dsp/plan/runs.h"
#include "tests/support/suite.h"

#include <math.h>
#include <stdlib.h>

enum {
    SWITCHES = 14,
    CHECKED_FRAMES = 1200,
    MOST_REPLACED = 4,
};

// Filter 0 is the one that the engine starts with.
typedef struct {
    BfPlan plan;
    uint32_t stagger;
    BfResponse* filters[SWITCHES + 1];
    size_t at[SWITCHES + 1]; // frames played before each switch
    uint32_t fade_frames[SWITCHES + 1];
    Signal input;
    Signal output;
} Story;

static void change_taps(BfResponse* response, Random* random, uint32_t reach)
{
    const uint32_t first = random_below(random, reach);
    const bool silences = random_below(random, 2);
    for (uint32_t f = 0; f < response->fir_count; ++f) {
        const uint32_t end = f == 1 ? first + reach / 8 : reach; // so that silences differ
        for (uint32_t t = first; t < end && t < response->firs[f].length; ++t) {
            response->firs[f].taps[t] *= silences ? 0 : random_sample(random);
        }
    }
}

// Some pairs of channels, each through any of the filters.
static void change_paths(BfResponse* response, Random* random)
{
    response->path_count = 0;
    for (uint32_t pair = 0; pair < response->inputs * response->outputs; ++pair) {
        const BfPath path = {pair / response->outputs, pair % response->outputs,
                             random_below(random, response->fir_count)};
        if (pair == 0 || random_below(random, 3)) {
            ck_assert_int_eq(bf_response_add_path(response, path, NULL), BF_OK);
        }
    }
}

// Another filter, or this one with other late taps, with other paths, or as it is.
static BfResponse* next_filter(const BfResponse* last, Random* random, uint32_t reach)
{
    const uint32_t kind = random_below(random, 7);
    if (kind < 2) {
        const uint32_t length = kind ? reach : 1 + random_below(random, reach);
        return dense_response(random, last->inputs, last->outputs, length);
    }
    BfResponse* next = NULL;
    ck_assert_int_eq(bf_response_copy(last, &next, NULL), BF_OK);
    if (kind < 4) {
        change_taps(next, random, reach);
    } else if (kind < 6) {
        change_paths(next, random);
    }
    return next;
}

// Planned with no latency, with some, and offline; and by hand, for every tier and for several
// steps.
static BfPlan varied_plan(const Subject* subject, const BfResponse* response, int index,
                          uint32_t reach, Random* random)
{
    static const uint32_t blocks[] = {16, 64, 100, 128, 256, 1024};
    const uint32_t block = blocks[random_below(random, sizeof blocks / sizeof *blocks)];
    const uint32_t latency = index % 6 == 1 ? random_below(random, 3000) : 0;
    if (index % 6 < 4) {
        return movable_plan_for(subject, response, index % 6 == 2 ? 0 : block, latency, reach);
    }
    const bool has_tiers = index % 6 == 4;
    const bool has_bursts = has_tiers && index / 6 % 2; // a tier with more steps than tiles
    const uint32_t partition = has_bursts ? 64 : 256;
    const BfStage stage = {partition,
                           (reach + partition - 1) / partition,
                           has_tiers ? 1 : 4,
                           0,
                           subject->device ? BF_PLACE_DEVICE : BF_PLACE_THREADS,
                           has_bursts  ? 4 + 16
                           : has_tiers ? 2 + 4 + 8
                                       : 0,
                           .is_movable = true};
    return (BfPlan){48000, block, 2048, 1, 1, {stage}, .reach = reach};
}

static void play_until(BfEngine* engine, Story* story, size_t* played, size_t end, Random* random)
{
    while (*played < end) {
        size_t length = random_below(random, 1U << random_below(random, 12));
        length = length < end - *played ? length : end - *played;
        const float* inputs[BF_MAX_CHANNELS];
        float* outputs[BF_MAX_CHANNELS];
        for (uint32_t i = 0; i < story->input.channels; ++i) {
            inputs[i] = story->input.data[i] + *played;
        }
        for (uint32_t o = 0; o < story->output.channels; ++o) {
            outputs[o] = story->output.data[o] + *played;
        }
        if (!bf_engine_process(engine, inputs, outputs, length)) {
            ck_abort_msg("%s", bf_engine_device_failure(engine));
        }
        *played += length;
    }
}

// A stage as the documentation tells it, one job at a time. Filters are indices into the story's.
typedef struct {
    const BfStage* stage;
    int64_t span;
    int64_t first_input;  // the frame at which job 0 begins to take input
    int64_t first_output; // and to play
    int64_t jobs;         // that have begun
    int seen;             // the last switch
    int offered;          // or -1
    int to;
    int from; // or -1
    int64_t fade_start;
    int64_t replaced[MOST_REPLACED]; // the frame until which each such set stays
} Model;

// The first frame at which a job of the stage begins to play, from `frame` on.
static int64_t next_output(const Model* model, int64_t frame)
{
    const int64_t after = frame > model->first_output ? frame - model->first_output : 0;
    return model->first_output + (after + model->span - 1) / model->span * model->span;
}

static int64_t* room_to_replace(Model* model, int64_t now)
{
    for (int64_t* until = model->replaced; until < model->replaced + MOST_REPLACED; ++until) {
        if (*until <= now) {
            return until;
        }
    }
    return NULL;
}

static void begin_job(Model* model, const Story* story)
{
    const int64_t job = model->jobs++;
    const bool is_head = model->stage->place == BF_PLACE_HEAD;
    // The frame in whose call the job is decided.
    const int64_t now = model->first_input + job * model->span + (is_head ? 0 : model->span - 1);
    const int64_t start = model->first_output + job * model->span;
    const int64_t until =
        next_output(model, start - model->span > now ? start - model->span : now + 1);
    for (; model->seen < SWITCHES && (int64_t)story->at[model->seen + 1] <= now; ++model->seen) {
        BfResponse* const* pair = story->filters + model->seen;
        if (bf_stage_change(model->stage, pair[0], pair[1]) != BF_CHANGE_NONE) {
            model->offered = model->seen + 1;
        }
    }
    if (model->from >= 0 && start - model->fade_start >= story->fade_frames[model->to]) {
        model->from = -1;
        *room_to_replace(model, now) = until;
    }
    int64_t* room = room_to_replace(model, now);
    if (model->offered >= 0 && model->from < 0 && room) {
        model->from = job ? model->to : -1;
        model->to = model->offered;
        model->offered = -1;
        model->fade_start = start;
        *room = job ? *room : until;
    }
}

// The stage's taps of one filter, at one frame of one output. Under a sanitizer this would be
// nearly all of a test's time.
__attribute__((no_sanitize("address", "thread", "undefined"))) static double
stage_sample(const Story* story, const BfStage* stage, int filter, uint32_t output, int64_t frame)
{
    const BfResponse* response = story->filters[filter];
    const int64_t at = frame - story->plan.latency;
    double sum = 0;
    for (const BfPath* path = response->paths; path < response->paths + response->path_count;
         ++path) {
        const BfFir taps = response->firs[path->fir];
        const int64_t end = stage->first_tap + (int64_t)stage->partitions * stage->block;
        for (int64_t t = stage->first_tap > 0 ? stage->first_tap : 0;
             path->output == output && t < end && t < taps.length && t <= at; ++t) {
            sum += (double)taps.taps[t] * story->input.data[path->input][at - t];
        }
    }
    return sum;
}

// For frames that rise from call to call.
static double modelled_sample(Model* model, const Story* story, uint32_t output, int64_t frame)
{
    while (model->first_output + model->jobs * model->span <= frame) {
        begin_job(model, story);
    }
    const double to = stage_sample(story, model->stage, model->to, output, frame);
    if (model->from < 0) {
        return to;
    }
    const double x =
        fmin(1, (double)(frame - model->fade_start + 1) / story->fade_frames[model->to]);
    const double weight = x * x * (3 - 2 * x);
    return weight * to +
           (1 - weight) * stage_sample(story, model->stage, model->from, output, frame);
}

static double residual_against_model(const Story* story, size_t frames, Random* random)
{
    const BfPlan* plan = &story->plan;
    Model models[BF_MAX_STAGES];
    for (uint32_t s = 0; s < plan->stage_count; ++s) {
        const BfStage* stage = &plan->stages[s];
        const int64_t first = -(int64_t)bf_plan_head_start(plan, s, story->stagger);
        models[s] = (Model){stage,         (int64_t)stage->steps * stage->block,
                            first,         first + stage->first_tap + plan->latency,
                            .offered = -1, .from = -1};
    }
    double error = 0;
    double energy = 0;
    const uint32_t stride = (uint32_t)(2 * frames / CHECKED_FRAMES) + 1;
    for (size_t frame = 0; frame < frames; frame += 1 + random_below(random, stride)) {
        const uint32_t output = random_below(random, story->output.channels);
        double exact = 0;
        for (uint32_t s = 0; s < plan->stage_count; ++s) {
            exact += modelled_sample(&models[s], story, output, (int64_t)frame);
        }
        error += pow(story->output.data[output][frame] - exact, 2);
        energy += exact * exact;
    }
    return 10 * log10(error / energy);
}

static double residual_at_the_end(const Story* story)
{
    double error = 0;
    double energy = 0;
    for (size_t frame = story->output.frames - 64; frame < story->output.frames; ++frame) {
        const double exact =
            bf_direct_sample(story->filters[SWITCHES], (const float* const*)story->input.data,
                             story->input.frames, 0, (int64_t)frame - story->plan.latency);
        error += pow(story->output.data[0][frame] - exact, 2);
        energy += exact * exact;
    }
    return 10 * log10(error / energy);
}

// Returns the frames after the last switch by which every stage has turned.
static size_t write_story(Story* story, const Subject* subject, int index, Random* random)
{
    const uint32_t reach = index % 6 == 3 ? 30000 : 2100 + random_below(random, 6000);
    const uint32_t inputs = 1 + random_below(random, 3);
    const uint32_t outputs = 1 + random_below(random, 3);
    story->filters[0] = dense_response(random, inputs, outputs, 1 + random_below(random, reach));
    story->plan = varied_plan(subject, story->filters[0], index, reach, random);
    story->stagger = story->filters[0]->path_count;
    const BfStage* last = &story->plan.stages[story->plan.stage_count - 1];
    const uint32_t span = last->steps * last->block;
    for (uint32_t s = 1; s <= SWITCHES; ++s) {
        story->filters[s] = s < SWITCHES ? next_filter(story->filters[s - 1], random, reach)
                                         : dense_response(random, inputs, outputs, reach);
        story->filters[s]->is_routed = index % 5 < 2; // the CPU lays such spectra out by filter
        const uint32_t pause = random_below(random, 3) ? 2 * span + 1000 : 100;
        story->at[s] = story->at[s - 1] + random_below(random, pause);
        story->fade_frames[s] = 1 + random_below(random, 1U << (4 + random_below(random, 8)));
    }
    return 2 * (story->plan.latency + (size_t)last->first_tap + 2048) + 3 * span;
}

BfEngineStats check_switching(const Subject* subject, int index, void (*in_mid_fade)(void))
{
    Random random = random_new((uint64_t)index);
    Story story = {0};
    const size_t settling = write_story(&story, subject, index, &random);
    const size_t frames = story.at[SWITCHES] + settling;
    story.input = signal_noise(&random, story.filters[0]->inputs, frames);
    if (story.input.channels > 1) { // one of which the stages may skip for a while
        memset(story.input.data[1] + frames / 16, 0, frames / 2 * sizeof(float));
    }
    story.output = signal_silent(story.filters[0]->outputs, frames);

    BfEngine* engine = engine_for(subject, story.filters[0], &story.plan);
    bf_engine_set_freewheel(engine, true);
    size_t played = 0;
    for (uint32_t s = 1; s <= SWITCHES; ++s) {
        play_until(engine, &story, &played, story.at[s], &random);
        BfError error;
        assert_ok(bf_engine_switch(engine, story.filters[s - 1], story.filters[s],
                                   story.fade_frames[s], &error),
                  error);
        if (in_mid_fade && s == SWITCHES / 2) {
            play_until(engine, &story, &played, (story.at[s] + story.at[s + 1]) / 2, &random);
            in_mid_fade();
        }
    }
    play_until(engine, &story, &played, frames, &random);

    const double residual = residual_against_model(&story, frames, &random);
    ck_assert_msg(residual <= EXACT_DB, "case %d: %.1f dB", index, residual);
    ck_assert_double_le(residual_at_the_end(&story), EXACT_DB);
    const BfEngineStats stats = bf_engine_stats(engine);
    bf_engine_free(engine);
    for (uint32_t s = 0; s <= SWITCHES; ++s) {
        bf_response_free(story.filters[s]);
    }
    signal_free(&story.input);
    signal_free(&story.output);
    return stats;
}

void check_moving(const Subject* subject, int index)
{
    enum {
        REACH = 12000,
        BURST = 40,
        FADE = 960,
    };
    Random random = random_new((uint64_t)index);
    Story story = {.input = signal_noise(&random, 1, 4 * (size_t)REACH),
                   .output = signal_silent(1, 4 * (size_t)REACH)};
    Signal sounds[2];
    for (int f = 0; f < 2; ++f) {
        const uint32_t first = (f + index) % 2 ? 0 : REACH - BURST;
        story.filters[f] = empty_response(1, 1);
        float* taps = add_silent_path(story.filters[f], 0, 0, REACH);
        sounds[f] = signal_silent(1, story.input.frames);
        for (uint32_t t = first; t < first + BURST; ++t) {
            taps[t] = random_sample(&random);
            for (size_t n = t; n < story.input.frames; ++n) {
                sounds[f].data[0][n] += taps[t] * story.input.data[0][n - t];
            }
        }
    }
    story.plan = movable_plan_for(subject, story.filters[0], 64U << index / 2 % 3, 0, REACH);
    BfEngine* engine = engine_for(subject, story.filters[0], &story.plan);
    bf_engine_set_freewheel(engine, true);
    size_t played = 0;
    play_until(engine, &story, &played, REACH + random_below(&random, 5000), &random);
    BfError error;
    assert_ok(bf_engine_move(engine, story.filters[0], story.filters[1], FADE, &error), error);
    size_t start = played;
    play_until(engine, &story, &played, story.input.frames, &random);

    // The fade's first frames differ too little to be seen.
    const float* output = story.output.data[0];
    while (start < played && fabsf(output[start] - sounds[0].data[0][start]) < 1e-4F) {
        ++start;
    }
    ck_assert_uint_lt(start, played - FADE);
    double least = INFINITY;
    for (size_t begin = start - 32; begin <= start; ++begin) {
        double worst = 0;
        for (size_t n = 0; n < played; ++n) {
            const double x = fmin(fmax(((double)n - (double)begin + 1) / FADE, 0), 1);
            const double weight = x * x * (3 - 2 * x);
            worst = fmax(worst, fabs(output[n] - weight * sounds[1].data[0][n] -
                                     (1 - weight) * sounds[0].data[0][n]));
        }
        least = fmin(least, worst);
    }
    ck_assert_double_lt(least, 1e-4);
    bf_engine_free(engine);
    for (int f = 0; f < 2; ++f) {
        bf_response_free(story.filters[f]);
        signal_free(&sounds[f]);
    }
    signal_free(&story.input);
    signal_free(&story.output);
}
