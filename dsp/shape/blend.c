#include "dsp/shape/blend.h"

#include "dsp/base/memory.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_PARTS = 2,
};

typedef struct {
    const BfFilter* filter; // null where a part has no such path
    float gain;
} Addend;

typedef struct {
    BfResponse* response;
    // For each output, for each input, each part's.
    Addend* addends;
    const Addend* last_summed;
    uint64_t taps;
} Blender;

static BfStatus count_outputs(const BfBlendPart* parts, size_t count, uint32_t* outputs,
                              BfError* error)
{
    const BfResponse* first = parts[0].response;
    const BfResponse* last = parts[count - 1].response;
    if (first->inputs != last->inputs ||
        (first->outputs != last->outputs && first->outputs > 1 && last->outputs > 1)) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "the first filter is %u in, %u out and the second %u in, %u out, so they "
                       "cannot be blended",
                       first->inputs, first->outputs, last->inputs, last->outputs);
    }
    *outputs = first->outputs > last->outputs ? first->outputs : last->outputs;
    if (parts[0].pan == 0 && parts[count - 1].pan == 0) {
        return BF_OK;
    }
    if (*outputs > 2) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "a filter with %u outputs has no left and right to pan between", *outputs);
    }
    *outputs = 2;
    return BF_OK;
}

static void place(Blender* blender, const BfBlendPart* part, size_t index, double gain)
{
    const BfResponse* from = part->response;
    const BfResponse* to = blender->response;
    for (uint32_t p = 0; p < from->path_count; ++p) {
        const BfPath path = from->paths[p];
        const uint32_t end = from->outputs == 1 ? to->outputs : path.output + 1;
        for (uint32_t o = path.output; o < end; ++o) {
            const double away = fmax(0, o ? -part->pan : part->pan);
            blender->addends[((size_t)o * to->inputs + path.input) * MOST_PARTS + index] =
                (Addend){&from->filters[path.filter], (float)(gain * sin(M_PI / 2 * (1 - away)))};
        }
    }
}

// Leaves the sum as the response's last filter. Neighbours with the same addends share one.
static BfStatus sum(Blender* blender, const Addend* addends, size_t count, uint32_t length,
                    BfError* error)
{
    bool is_same = blender->last_summed;
    for (size_t a = 0; is_same && a < count; ++a) {
        is_same = addends[a].filter == blender->last_summed[a].filter &&
                  addends[a].gain == blender->last_summed[a].gain;
    }
    if (is_same) {
        return BF_OK;
    }
    blender->last_summed = addends;
    blender->taps += length;
    BfResponse* response = blender->response;
    BfStatus status = bf_memory_check(blender->taps * sizeof(float), "the blend", error);
    status = status != BF_OK ? status : bf_response_add_filter(response, length, error);
    for (size_t a = 0; status == BF_OK && a < count; ++a) {
        float* restrict taps = response->filters[response->filter_count - 1].taps;
        const BfFilter filter = addends[a].filter ? *addends[a].filter : (BfFilter){0};
        for (uint32_t t = 0; t < filter.length; ++t) {
            taps[t] += addends[a].gain * filter.taps[t];
        }
    }
    return status;
}

// One filter for the paths to `output` from `count` inputs.
static BfStatus add_paths(Blender* blender, uint32_t output, uint32_t first, uint32_t count,
                          BfError* error)
{
    BfResponse* response = blender->response;
    const Addend* addends =
        blender->addends + ((size_t)output * response->inputs + first) * MOST_PARTS;
    const size_t addend_count = (size_t)count * MOST_PARTS;
    uint32_t length = 0;
    for (size_t a = 0; a < addend_count; ++a) {
        if (addends[a].filter && addends[a].filter->length > length) {
            length = addends[a].filter->length;
        }
    }
    BfStatus status = length ? sum(blender, addends, addend_count, length, error) : BF_OK;
    for (uint32_t i = first; status == BF_OK && length && i < first + count; ++i) {
        status =
            bf_response_add_path(response, (BfPath){i, output, response->filter_count - 1}, error);
    }
    return status;
}

BfStatus bf_blend(const BfBlendPart* parts, size_t count, bool sums_inputs, BfResponse** blend,
                  BfError* error)
{
    *blend = NULL;
    const uint32_t inputs = parts->response->inputs;
    uint32_t outputs = 0;
    Blender blender = {0};
    BfStatus status = count_outputs(parts, count, &outputs, error);
    if (status == BF_OK) {
        status = bf_response_new(parts->response->rate, inputs, outputs, &blender.response, error);
    }
    if (status != BF_OK) {
        return status;
    }
    blender.response->latency =
        (uint32_t)fmax(parts->response->latency, parts[count - 1].response->latency);
    blender.addends = calloc((size_t)inputs * outputs * MOST_PARTS, sizeof *blender.addends);
    status = blender.addends ? BF_OK : (BfStatus)BF_FAIL_MEMORY(error);
    const uint32_t together = sums_inputs ? inputs : 1;
    for (size_t p = 0; status == BF_OK && p < count; ++p) {
        place(&blender, &parts[p], p, parts[p].gain / together);
    }
    for (uint32_t o = 0; o < outputs; ++o) {
        for (uint32_t i = 0; status == BF_OK && i < inputs; i += together) {
            status = add_paths(&blender, o, i, together, error);
        }
    }
    free(blender.addends);
    if (status != BF_OK) {
        bf_response_free(blender.response);
        return status;
    }
    *blend = blender.response;
    return BF_OK;
}
