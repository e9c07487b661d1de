// What may come after filters that turn with the head.
#include "dsp/base/limits.h"
#include "dsp/design/taps.h"
#include "dsp/load/directions/directions.h"

static BfStatus follow_ear(BfLoader* loader, BfResponse* set, uint32_t ear, const BfFilter* kernel)
{
    const size_t count = set->filter_count / 2;
    BfFilter* filters = bf_loader_take(loader, count, sizeof *filters);
    if (!filters) {
        return loader->refusal;
    }
    BfStatus status = bf_loader_reserve(loader, count * kernel->length * sizeof(float));
    for (size_t f = 0; f < count; ++f) {
        filters[f] = set->filters[2 * f + ear];
    }
    BfResponse* side = BF_BORROW(set->rate, filters, (uint32_t)count);
    status = status != BF_OK ? status : bf_convolve_filters(side, kernel, loader->error);
    for (size_t f = 0; f < count; ++f) {
        set->filters[2 * f + ear] = filters[f];
    }
    return status;
}

static bool keeps_ears_apart(const BfResponse* step)
{
    return step->outputs == 2 && step->path_count == 2 &&
           step->paths[0].input == step->paths[0].output &&
           step->paths[1].input == step->paths[1].output;
}

BfStatus bf_follow_ears(BfLoader* loader, BfSeries* series)
{
    BfResponse* set = series->steps[0];
    BfStatus status = BF_OK;
    while (series->count > 1 && status == BF_OK) {
        // Filters of one ear may go in any order.
        BfResponse* step = series->steps[--series->count];
        if (!keeps_ears_apart(step)) {
            status = BF_FAIL(loader->error, BF_BAD_ARGUMENT,
                             "while the head can turn, what follows a set of directions must be "
                             "one filter for each ear");
        }
        for (uint32_t p = 0; p < step->path_count && status == BF_OK; ++p) {
            const BfPath path = step->paths[p];
            status = follow_ear(loader, set, path.output, &step->filters[path.filter]);
        }
        set->latency += step->latency;
        bf_response_free(step);
    }
    return status;
}

// With other Speakers than it was made for, a file may be read as one channel for each ear.
static void warn_of_unheard_speaker(BfLoader* loader)
{
    const BfResponse* response = loader->loaded->response;
    bool is_heard[BF_MAX_CHANNELS] = {0};
    for (uint32_t p = 0; p < response->path_count; ++p) {
        is_heard[response->paths[p].input] = true;
    }
    for (uint32_t i = 0; i < loader->request->inputs; ++i) {
        if (!is_heard[i]) {
            bf_advise(loader, true, BF_REMEDY_SPEAKERS,
                      "the filter does not suit %s, whose input %u is not heard",
                      loader->request->rig, i + 1);
            return;
        }
    }
}

// A plugin has its speakers and its head whatever it plays.
BfStatus bf_check_scene(BfLoader* loader)
{
    const BfLoadRequest* request = loader->request;
    const BfHead head = request->head;
    if (!loader->loaded->scene && !request->outputs &&
        (request->rig || head.yaw != 0 || head.pitch != 0 || head.roll != 0)) {
        return BF_REFUSE(
            loader, BF_REMEDY_CIRCLE,
            "speakers and a head are for a set of directions, and the filter has none");
    }
    if (!loader->loaded->scene && request->rig && request->step_count) {
        warn_of_unheard_speaker(loader);
    }
    return BF_OK;
}
