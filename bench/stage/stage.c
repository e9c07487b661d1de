// What the live stage adds to a 10 s stereo filter, still and moving, as ratios to the player with
// it off, and the time that the correction of `normalize` takes to make. Prints a Markdown table.
//
//   bench-stage BLOCK
#include "bench/workload.h"
#include "tests/support/player.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define ROUNDS 5 // the fastest counts

typedef struct {
    const char* name;
    BfLiveSettings settings;
    bool is_normalized;
} Case;

static const Case cases[] = {
    {.name = "off"},
    {"pre-delay", {.predelay_ms = 30}, false},
    {"low cut, 120 dB", {.cuts.low_hz = 80}, false},
    {"both cuts, 120 dB", {.cuts = {80, 8000, 120}}, false},
    {"both cuts, 120 dB, normalised", {.cuts = {80, 8000, 120}}, true},
    {"both cuts, 12 dB", {.cuts = {80, 8000, 12}}, false},
    {"shelves and width", {.tone = {{3, 200}, {-3, 4000}, 0.5}}, false},
};

// Every control that is on swings by a fifth, once a second, and is set anew for each call.
static BfLiveSettings swung(BfLiveSettings settings, size_t frame)
{
    const double factor = 1 + 0.2 * sin(2 * M_PI * (double)frame / BENCH_RATE);
    settings.predelay_ms *= factor;
    settings.cuts.low_hz *= factor;
    settings.cuts.high_hz *= factor;
    settings.tone.low_shelf.db *= factor;
    settings.tone.widening *= factor;
    return settings;
}

static double run(BfPlayer* player, const Workload* work, BfLiveSettings settings, bool is_moving)
{
    const Times start = times_now();
    for (size_t at = 0; at + work->block <= work->frames; at += work->block) {
        const float* inputs[] = {work->inputs[0] + at, work->inputs[1] + at};
        float* outputs[] = {work->outputs[0], work->outputs[1]};
        const BfLiveSettings now = is_moving ? swung(settings, at) : settings;
        bf_player_set_live(player, &now);
        bf_player_process(player, inputs, outputs, work->block);
    }
    return times_now().cpu - start.cpu;
}

// On one thread, so that waiting is not counted as work.
static BfPlayer* make_player(const Workload* work)
{
    const BfDimensions dimensions = bf_dimensions_of(work->response);
    const BfPlan plan = bf_plan(&dimensions, &(BfPlanRequest){.block = work->block, .threads = 1});
    BfPlayer* player = player_new(BENCH_RATE, 2, 2);
    BfEngine* engine = NULL;
    BfError error;
    bench_require(
        player &&
            bf_engine_new(work->response, &plan, &(BfEngineOptions){0}, &engine, &error) == BF_OK &&
            bf_player_offer(player, engine, work->response, (BfTreatment){0}, BF_HAND_OVER_FADE,
                            &error) == BF_OK,
        "cannot make a player");
    bf_player_set_freewheel(player, true);
    return player;
}

int main(int argc, char** argv)
{
    enum {
        COUNT = sizeof cases / sizeof *cases
    };
    bench_require(argc == 2, "usage: bench-stage BLOCK");
    Workload work = workload_new((WorkloadSize){2, 2, true, 10 * BENCH_RATE, bench_count(argv[1]),
                                                .timed_frames = BENCH_RATE});
    BfPlayer* player = make_player(&work);
    double best[COUNT][2];
    double correction = INFINITY;
    for (int turn = 0; turn < ROUNDS * COUNT; ++turn) {
        const Case* c = &cases[turn % COUNT];
        BfError error;
        const BfTreatment treatment = {.is_normalized = c->is_normalized};
        const Times start = times_now();
        bench_require(bf_player_follow(player, work.response, treatment, &error) == BF_OK,
                      "out of memory");
        correction = fmin(correction, c->is_normalized ? times_now().cpu - start.cpu : INFINITY);
        for (int moving = 0; moving < 2; ++moving) {
            const double seconds = run(player, &work, c->settings, moving);
            double* least = &best[turn % COUNT][moving];
            *least = turn < COUNT ? seconds : fmin(*least, seconds);
        }
    }
    printf("| Live stage | Still / off | Moving / still |\n|---|---|---|\n");
    for (int c = 1; c < COUNT; ++c) {
        printf("| %s | %.2f | %.2f |\n", cases[c].name, best[c][0] / best[0][0],
               best[c][1] / best[c][0]);
    }
    printf("\nOff takes %.3f%% of a core. The correction takes %.1f ms to make.\n",
           100 * best[0][0] * BENCH_RATE / (double)work.frames, 1000 * correction);
    player_free(player);
    workload_free(&work);
    return 0;
}
